#include "call/Arrival.h"

#include "call/Parcel.h"
#include "memory/Heaps.h"

namespace hpdl::call {

char *Arrival::copyOf(std::string_view bytes, std::size_t remainder) {
  char *room = copies_.emplace_back(new char[bytes.size() + mostAlignment]).get();
  char *start = room + (remainder - reinterpret_cast<std::uintptr_t>(room)) % mostAlignment;
  bytes.copy(start, bytes.size());
  return start;
}

std::vector<char *> Arrival::copySpans(Reader &in, Storage storage) {
  std::vector<std::pair<std::size_t, std::string_view>> spans(in.getSmall());
  std::size_t end = 0;
  for (auto &[offset, bytes] : spans) {
    // A pointer to the end of one span does not lead to the next.
    offset = memory::roundUp(end + 1, mostAlignment) + static_cast<std::size_t>(in.getSmall());
    bytes = in.getBytes();
    end = offset + bytes.size();
  }
  if (storage == Storage::PassingPages) pages_.emplace(end);
  std::vector<char *> starts;
  for (const auto &[offset, bytes] : spans) {
    starts.push_back(pages_ ? pages_->start() + offset : copyOf(bytes, offset % mostAlignment));
    if (pages_) bytes.copy(starts.back(), bytes.size());
  }
  return starts;
}

Arrival::Arrival(const Function &function, std::string_view arguments, Storage storage)
    : function_(function) {
  Reader in(arguments);
  const std::vector<char *> spans = copySpans(in, storage);
  const auto getPlace = [&]() -> char * {
    const std::int64_t span = in.getSmall(), offset = in.getSmall();
    if (span < 0) return offset == 0 ? nullptr : copyOf("");
    // A pointer may lie outside the sections that it leads to.
    return reinterpret_cast<char *>(reinterpret_cast<std::uintptr_t>(spans[span]) + offset);
  };
  for (int position = 0, count = static_cast<int>(in.getSmall()); position < count; position++) {
    const std::int64_t kind = in.getSmall();
    if (kind == HPDL_STRING || kind == HPDL_BUFFER) {
      const char *pointer = getPlace();
      addresses_.push_back(copyOf({reinterpret_cast<const char *>(&pointer), sizeof pointer}));
      continue;
    }
    const std::string_view value = in.getBytes();
    addresses_.push_back(copyOf(value));
    if (kind == HPDL_HANDLE) handles_.emplace_back(position, Reader(value).get<void *>());
  }
  addresses_.push_back(copyOf(std::string(function.resultSize, '\0')));
  while (!in.atEnd()) {
    const char *start = getPlace();
    written_.emplace_back(start, in.get<std::size_t>());
  }
}

std::string Arrival::results() const {
  const bool isString = function_.resultKind == HPDL_STRING;
  const char *text = isString ? Reader(result()).get<const char *>() : nullptr;
  Writer out;
  out.put(isString && text == nullptr);
  out.putBytes(!isString ? result() : text != nullptr ? text : "");
  for (const std::string_view section : written_) out.putBytes(section);
  return std::move(out.bytes);
}

} // namespace hpdl::call
