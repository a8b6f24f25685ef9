// The contents of a letter: plain values and counted byte strings, in an order that both ends know.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace hpdl {

class Writer {
public:
  template <class T> void put(const T &value) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  }
  /// In as few bytes as its size allows: seven bits in each, with the sign lowest.
  void putSmall(std::int64_t value) {
    std::uint64_t bits = static_cast<std::uint64_t>(value) << 1U ^ (value < 0 ? ~std::uint64_t{0} : 0);
    for (; bits >= 0x80; bits >>= 7U) bytes += static_cast<char>(bits | 0x80U);
    bytes += static_cast<char>(bits);
  }
  void putBytes(std::string_view text) {
    put(text.size());
    bytes += text;
  }

  std::string bytes;
};

class Reader {
public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool atEnd() const { return rest_.empty(); }
  template <class T> T get() {
    T value{};
    take(sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
  }
  std::int64_t getSmall() {
    std::uint64_t bits = 0, byte = 0x80;
    for (unsigned shift = 0; byte >= 0x80; shift += 7) {
      byte = get<std::uint8_t>();
      bits |= (byte & 0x7fU) << shift;
    }
    return static_cast<std::int64_t>(bits >> 1U ^ -(bits & 1U));
  }
  std::string_view getBytes() { return take(get<std::size_t>()); }

private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

} // namespace hpdl
