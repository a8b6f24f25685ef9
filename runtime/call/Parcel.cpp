#include "call/Parcel.h"

#include "comm/Packing.h"
#include "io/CoveredCall.h"

#include <algorithm>
#include <set>

namespace hpdl::call {
namespace {

Span spanOf(const hpdl_part &part) {
  const auto begin = reinterpret_cast<std::uintptr_t>(part.hpdl_begin);
  return {begin, std::max(begin, reinterpret_cast<std::uintptr_t>(part.hpdl_end))};
}

bool isPointer(int kind) { return kind == HPDL_STRING || kind == HPDL_BUFFER; }

void reach(Span &hull, Span more) {
  hull = hull.size() == 0 ? more : Span{std::min(hull.begin, more.begin), std::max(hull.end, more.end)};
}

void *keepResult(const Function &function, bool isNull, std::string_view bytes) {
  struct alignas(mostAlignment) Line {
    char bytes[mostAlignment];
  };
  const ContextScope scope(Context::Runtime);
  static auto *const strings = new std::set<std::string>;
  static auto *const room = new std::vector<Line>;
  static const char *text = nullptr;
  if (function.resultKind == HPDL_STRING) {
    text = isNull ? nullptr : strings->emplace(bytes).first->c_str();
    return static_cast<void *>(&text);
  }
  room->resize(bytes.size() / sizeof(Line) + 1);
  return std::memcpy(room->data(), bytes.data(), bytes.size());
}

} // namespace

Parcel::Parcel(const hpdl_part *part) {
  for (; part->hpdl_kind < HPDL_READS; part++) {
    Parameter &parameter = parameters_.emplace_back(part->hpdl_kind, spanOf(*part));
    if (!isPointer(parameter.kind)) continue;
    parameter.target = Reader(parameter.value.bytes()).get<std::uintptr_t>();
    if (parameter.kind == HPDL_STRING && parameter.target != 0)
      parameter.reached = {parameter.target,
                           parameter.target + std::strlen(reinterpret_cast<char *>(parameter.target)) + 1};
  }
  for (; part->hpdl_kind != HPDL_LAST_PART; part++) {
    Parameter &parameter = parameters_[part->hpdl_parameter];
    const Span section = spanOf(*part);
    if (parameter.target == 0 || section.size() == 0) continue;
    reach(parameter.reached, section);
    if (part->hpdl_kind == HPDL_WRITES) written_.push_back({section, parameter.target});
  }
  for (const Parameter &parameter : parameters_)
    io::fetch(parameter.reached.start(), parameter.reached.size());
  joinSpans();
}

/// Arguments that overlap here must overlap in their copies.
void Parcel::joinSpans() {
  std::vector<Span> all;
  for (const Parameter &parameter : parameters_)
    if (parameter.reached.size() > 0) all.push_back(parameter.reached);
  std::ranges::sort(all, {}, &Span::begin);
  for (const Span span : all) {
    if (spans_.empty() || span.begin >= spans_.back().end) spans_.push_back(span);
    spans_.back().end = std::max(spans_.back().end, span.end);
  }
  // The order of addresses may differ from one run to the next.
  std::vector<Span> ordered;
  for (const Parameter &parameter : parameters_)
    if (const int index = spanAround(parameter.reached);
        index >= 0 && std::ranges::count(ordered, spans_[index].begin, &Span::begin) == 0)
      ordered.push_back(spans_[index]);
  spans_ = std::move(ordered);
}

int Parcel::spanAround(Span inner) const {
  if (inner.size() == 0) return -1;
  const auto holds = [&](Span span) { return span.begin <= inner.begin && inner.begin < span.end; };
  return static_cast<int>(std::ranges::find_if(spans_, holds) - spans_.begin());
}

std::string Parcel::pack(std::size_t alignment) const {
  Writer out;
  const auto putPlace = [&](Span inner, std::uintptr_t address) {
    const int index = spanAround(inner);
    out.putSmall(index);
    out.putSmall(index < 0 ? address != 0 : static_cast<std::int64_t>(address - spans_[index].begin));
  };
  out.putSmall(std::ssize(spans_));
  for (int index = 0; const Span span : spans_) {
    const Parameter &first = *std::ranges::find(
        parameters_, index++, [&](const Parameter &one) { return spanAround(one.reached); });
    // Nothing relies on the alignment of a string, which depends on its neighbours.
    const std::size_t remainder = first.kind == HPDL_STRING && first.reached.size() == span.size()
                                      ? 0
                                      : (span.begin - first.target + first.target % alignment);
    out.putSmall(static_cast<std::int64_t>(remainder % mostAlignment));
    out.putBytes(span.bytes());
  }
  out.putSmall(std::ssize(parameters_));
  for (const Parameter &parameter : parameters_) {
    out.putSmall(parameter.kind);
    if (isPointer(parameter.kind))
      putPlace(parameter.reached, parameter.target);
    else
      out.putBytes(parameter.value.bytes());
  }
  for (const auto &[section, target] : written_) {
    putPlace(section, section.begin);
    out.put(section.size());
  }
  return std::move(out.bytes);
}

void *Parcel::unpack(const Function &function, std::string_view results) const {
  Reader in(results);
  const bool isNull = in.get<bool>();
  void *result = keepResult(function, isNull, in.getBytes());
  for (const auto &[section, target] : written_) {
    // An array in read-only memory may be named by a clause, and left alone by this call.
    const std::string_view bytes = in.getBytes();
    if (bytes != section.bytes()) bytes.copy(section.start(), bytes.size());
  }
  return result;
}

} // namespace hpdl::call
