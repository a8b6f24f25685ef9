// The contents of a letter: plain values and counted byte strings, in an order that both ends know.
#pragma once

#include <cstring>
#include <string>

namespace hpdl {

class Writer {
public:
  template <class T> void put(const T &value) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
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
