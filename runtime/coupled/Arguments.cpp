#include "coupled/Arguments.h"

#include "coupled/Containers.h"
#include "coupled/Handover.h"
#include "evaluate/Scalar.h"
#include "execute/Program.h"
#include "memory/Pages.h"

#include <numeric>

namespace hpdl::coupled {
namespace {

using Section = Arguments::Section;

/// The served program leaves this much room, at most, between a pointer and the first byte that it may use.
constexpr Int longestLead = Int{1} << 30;

Address pointerAt(Address address) {
  if (Array *array = program().arrays.recorded(address)) array->unprotect();
  return loadAs<Address>(bytesAt(address));
}

class Builder {
public:
  explicit Builder(std::span<const Section> sections) : sections_(sections) {}

  Frame build() {
    joinSpans();
    std::map<std::pair<Int, Int>, Outline::Container> containers;
    std::vector<std::vector<Run>> written(frame_.starts.size());
    for (std::size_t k = 0; k < sections_.size(); k++) {
      const Section &section = sections_[k];
      const Outline::Place at = placeIn(spanOf_[k], section.bytes.begin);
      if (section.pointer == 0) outline_.arguments.push_back(at);
      if (section.pointer != 0) addPointer(section, spanOf_[k]);
      if (section.bytes.empty()) continue;
      if (section.writes) written[at.span].push_back({at.offset, at.offset + section.bytes.size()});
      for (const Member &member : membersOf(section.shape))
        for (Int offset = at.offset + member.offset;
             member.kind != Member::Text && offset < at.offset + section.bytes.size(); offset += section.size)
          containers.try_emplace({at.span, offset}, Outline::Container{{at.span, offset}, member.shape})
              .first->second.isWritten |= section.writes;
    }
    for (auto &[place, container] : containers) outline_.containers.push_back(std::move(container));
    for (Int span = 0; span < std::ssize(written); span++)
      for (const Run run : Region(std::move(written[span])).runs())
        outline_.written.push_back({{span, run.begin}, run.size()});
    finishPointers();
    return std::move(frame_);
  }

private:
  Outline::Place placeIn(Int span, Address address) const {
    return span < 0 ? Outline::Place{Outline::Place::nowhere, 0}
                    : Outline::Place{span, address - frame_.starts[span]};
  }

  /// Rows that lie side by side may be used as one array.
  static bool joins(Run span, Run next) {
    if (next.begin != span.end) return next.begin < span.end;
    const Array *array = program().arrays.find(span.begin);
    return array != nullptr && array->block.addresses().holds(next.begin);
  }

  /// Spans are numbered as the sections name them, since the order of addresses may differ between ranks.
  void joinSpans() {
    std::vector<std::size_t> order(sections_.size()), hullOf(sections_.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t k) { return sections_[k].bytes.empty(); });
    std::ranges::sort(order, {}, [&](std::size_t k) { return sections_[k].bytes.begin; });
    for (const std::size_t k : order) {
      const Run bytes = sections_[k].bytes;
      if (hulls_.empty() || !joins(hulls_.back().bytes, bytes)) hulls_.push_back({bytes});
      hulls_.back().bytes = hulls_.back().bytes.joined(bytes);
      hullOf[k] = hulls_.size() - 1;
    }
    std::map<const char *, Int> names;
    for (std::size_t k = 0; k < sections_.size(); k++) {
      const Section &section = sections_[k];
      spanOf_.push_back(-1);
      if (section.bytes.empty()) continue;
      auto &[bytes, span] = hulls_[hullOf[k]];
      if (span < 0) {
        span = std::ssize(frame_.starts);
        if (names.try_emplace(section.name, names.size()).second) outline_.names.emplace_back(section.name);
        frame_.starts.push_back(bytes.begin);
        outline_.spans.push_back(
            {bytes.size(), 0, section.stride, names[section.name], section.pointer == 0 ? 0 : bytes.begin});
      } else if (Outline::Span &known = outline_.spans[span]; known.stride != 0) {
        const bool isRow = outline_.names[known.name] == section.name && section.bytes != bytes;
        if (isRow || section.stride == 0) known.stride = section.stride == 0 ? 0 : section.bytes.size();
      }
      spanOf_.back() = span;
    }
  }

  void addPointer(const Section &section, Int span) {
    const Address pointer = section.pointer;
    const auto hull =
        std::ranges::upper_bound(hulls_, pointer, {}, [](const Hull &one) { return one.bytes.end; });
    HPDL_ASSERT(hull != hulls_.end() && hull->bytes.holds(pointer));
    const Outline::Place at = placeIn(hull->span, pointer);
    const Address value = pointerAt(pointer);
    const Outline::Place target = value == 0 ? Outline::Place{} : placeIn(span, value);
    Outline::Pointer &known = pointers_.try_emplace({at.span, at.offset}, at, target).first->second;
    if (span >= 0) known.target = target;
    known.isText |= section.isText;
  }

  void finishPointers() {
    std::vector<int> counts(frame_.starts.size());
    for (const auto &[at, pointer] : pointers_) {
      const Outline::Place target = outline_.pointers.emplace_back(pointer).target;
      if (target.span < 0) continue;
      Int &lead = outline_.spans[target.span].lead;
      lead = std::clamp(-target.offset, lead, longestLead);
      counts[target.span]++;
    }
    // Where several pointers lead into a span, the first need not be aligned for the others.
    for (std::size_t k = 0; k < counts.size(); k++)
      if (Int &lead = outline_.spans[k].lead; counts[k] > 1) lead += floorMod(frame_.starts[k] - lead, 16);
  }

  struct Hull {
    Run bytes;
    Int span = -1;
  };

  std::span<const Section> sections_;
  Frame frame_;
  Outline &outline_ = frame_.outline;
  /// By address.
  std::vector<Hull> hulls_;
  /// By section; negative for an empty one.
  std::vector<Int> spanOf_;
  std::map<std::pair<Int, Int>, Outline::Pointer> pointers_;
};

} // namespace

std::string_view currentText(const char *text) {
  if (Array *array = program().arrays.recorded(addressOf(text)))
    fetch(std::array{Run{addressOf(text), array->block.addresses().end}});
  return {text, std::strlen(text) + 1};
}

void Arguments::add(const Section &section) {
  sections_.push_back(section);
  if (section.pointer == 0 && section.writes) return;
  for (const Member &member : membersOf(section.shape))
    for (Address pointer = section.bytes.begin + member.offset;
         member.kind == Member::Text && pointer < section.bytes.end; pointer += section.size) {
      const Address text = pointerAt(pointer);
      // An object that the function is to fill in may have no value yet.
      char first = 0;
      const bool isSet =
          program().arrays.recorded(text) != nullptr || memory::tryLoad(bytesAt(text), &first, 1);
      const Int size = isSet ? std::ssize(currentText(reinterpret_cast<char *>(bytesAt(text)))) : 0;
      sections_.push_back({section.name, false, pointer, {text, text + size}, 0, 1, "", true});
    }
}

bool Arguments::anyIsWritten() const {
  return std::ranges::any_of(sections_, [](const Section &one) { return one.writes && !one.bytes.empty(); });
}

Frame Arguments::frame() const {
  // All that one pointer leads to must lie in one span, so the bytes between its sections travel too.
  std::vector<Section> all = sections_;
  std::unordered_map<Address, std::size_t> firsts;
  for (std::size_t k = 0; k < sections_.size(); k++) {
    if (sections_[k].pointer == 0 || sections_[k].bytes.empty()) continue;
    const auto [first, isNew] = firsts.try_emplace(sections_[k].pointer, k);
    if (isNew) continue;
    Section between = sections_[first->second];
    between.bytes = between.bytes.joined(sections_[k].bytes);
    between.writes = false;
    between.shape = "";
    all.push_back(between);
  }
  return Builder(all).build();
}

} // namespace hpdl::coupled
