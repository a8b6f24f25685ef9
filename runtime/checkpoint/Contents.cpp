#include "checkpoint/Contents.h"

#include "checkpoint/Common.h"
#include "evaluate/Scalar.h"
#include "fftw/Plans.h"
#include "memory/Extents.h"
#include "memory/Pages.h"

#include <cstring>
#include <ostream>

namespace hpdl::checkpoint {
namespace {

/// Each element that holds pointers costs about 100 bytes in a walk.
constexpr Int mostInputElements = Int{1} << 18;

template <class T> T &at(Address address) { return *reinterpret_cast<T *>(address); }

/// The three pointers of a std::vector.
struct VectorHead {
  Address begin, end, limit;
};

/// The elements are plain data and other vectors, so they may be moved as bytes, and zeros are a valid one.
void resize(VectorHead &vector, Int bytes) {
  const Int kept = std::min(bytes, vector.end - vector.begin);
  if (bytes > vector.limit - vector.begin) {
    const ContextScope scope(Context::Replicated);
    const Address moved = addressOf(::operator new(bytes));
    if (kept > 0) std::memcpy(bytesAt(moved), bytesAt(vector.begin), kept);
    ::operator delete(bytesAt(vector.begin));
    vector = {moved, moved, moved + bytes};
  }
  vector.end = vector.begin + bytes;
  if (bytes > kept) std::memset(bytesAt(vector.begin + kept), 0, bytes - kept);
}

/// Addresses that already belong to something.
class Claims {
public:
  /// Returns the parts that were free.
  std::vector<Run> claim(Run run) {
    std::vector<Run> free;
    auto next = ends_.upper_bound(run.begin);
    if (next != ends_.begin()) --next;
    for (; next != ends_.end() && next->first < run.end; ++next) {
      if (run.begin < next->first) free.push_back({run.begin, next->first});
      run.begin = std::max(run.begin, next->second);
    }
    if (!run.empty()) free.push_back(run);
    for (Run part : free) ends_[part.begin] = part.end;
    return free;
  }

  bool holds(Address address) const {
    const auto next = ends_.upper_bound(address);
    return next != ends_.begin() && address < std::prev(next)->second;
  }

private:
  std::map<Address, Address> ends_;
};

class Walk {
public:
  /// With no origins it only looks. With them it writes links, or else sets what `given` links say.
  Walk(Arrays &arrays, const Roots &description, const std::vector<Origins::Target> *origins,
       const std::vector<Int> *given)
      : arrays_(arrays), description_(description), origins_(origins), given_(given) {
    for (std::size_t k = 0; origins && k < origins->size(); ++k)
      byStart_.emplace((*origins)[k].extent.begin, k);
    visitRoots();
    for (const auto &[start, name] : resizable_)
      if (followed.contains(start))
        throw Refusal("a pointer leads into '" + *name + "', which the loop may move; use an index instead");
    for (const auto &[extent, part] : wholes_)
      if (holdsOtherPointers(extent, *part))
        throw Refusal("'" + part->name + "' points into an object that also holds pointers" + advice(*part));
    gatherItems();
  }

  /// Finds what the loop reads, other than the `saved` items. A pointer that only some steps use may lead
  /// nowhere, so it passes over whatever it cannot follow.
  Walk(Arrays &arrays, const Roots &inputs, const std::vector<Item> &saved)
      : arrays_(arrays), description_(inputs), origins_(nullptr), given_(nullptr), isForInputs_(true) {
    visitRoots();
    for (const auto &[extent, part] : wholes_)
      if (itemOf_.contains(part) && holdsOtherPointers(extent, *part))
        contents.items[itemOf_[part]].mayHaveLeftovers = true;
    for (const Item &item : saved)
      for (const Run run : item.runs) claims_.claim(run);
    gatherItems();
  }

  Contents contents;
  std::vector<Origins::Target> targets;
  std::set<Address> followed, reached;

private:
  void visitRoots() {
    for (std::size_t k = 0; k < description_.roots.size(); ++k) {
      const Run &argument = description_.arguments[k];
      const Address slot = addressOf(&argument.begin);
      const bool value = description_.roots[k].kind == Part::Value;
      if (!value) targets.push_back({argument.begin, argument});
      if (!value) reached.insert(argument.begin);
      slot_ = slot;
      for (const Part &part : description_.roots[k].parts)
        visit(part, value ? Run{slot, slot + pointerSize} : argument);
    }
  }

  bool isReadable(Run area) const {
    if (area.empty()) return true;
    if (const auto extent = extentOf(area.begin)) return area.end <= extent->end;
    char byte = 0;
    return area.size() <= static_cast<Int>(memory::pageSize()) &&
           memory::tryLoad(bytesAt(area.begin), &byte, 1) && memory::tryLoad(bytesAt(area.end - 1), &byte, 1);
  }

  /// Records a number, or replaces it by the saved one.
  Int link(Int value) {
    if (given_ != nullptr) value = given_->at(contents.links.size());
    contents.links.push_back(value);
    return value;
  }

  std::optional<Run> argumentHolding(Address address, Part::Kind kind) const {
    for (std::size_t k = 0; k < description_.roots.size(); ++k)
      if (description_.roots[k].kind == kind && description_.arguments[k].holds(address))
        return description_.arguments[k];
    return std::nullopt;
  }

  std::optional<Run> extentOf(Address address) const {
    if (const auto section = argumentHolding(address, Part::Section)) return section;
    if (const auto extent = memory::findExtent(bytesAt(address)))
      return Run{addressOf(extent->start), addressOf(extent->start) + extent->size};
    if (const auto variable = argumentHolding(address, Part::Variable)) return variable;
    const Array *array = arrays_.recorded(address);
    return array ? std::optional(array->block.addresses()) : std::nullopt;
  }

  Run requireExtent(Address address, const Part &part) const {
    // A pointer that moves through an array may end up just past it.
    for (const Address inside : {address, address - 1})
      if (const auto extent = extentOf(inside)) return *extent;
    throw Refusal("the size of what '" + part.name + "' points to is not known" + advice(part));
  }

  static std::string advice(const Part &part) {
    return "; give its length with 'keep(" + part.name + "[0:LENGTH])'";
  }

  /// Restoring such an allocation would bring back the addresses of the run that saved it. The type of a
  /// variable settles the question. Elsewhere, a word near either end that is a valid address does.
  bool holdsOtherPointers(Run extent, const Part &part) const {
    for (std::size_t k = 0; k < description_.roots.size(); ++k)
      if (const Part &root = description_.roots[k]; description_.arguments[k] == extent)
        return root.kind == Part::Variable && root.type.empty();
    const bool mayLookLikeAddresses = part.type == "i64" || part.type == "u64" || part.type == "bytes";
    if (mayLookLikeAddresses || !memory::findExtent(bytesAt(extent.begin))) return false;
    constexpr Int reach = 1024, lowestHeap = Int{1} << 46, highest = Int{1} << 48;
    const Region ends(
        {Run{extent.begin, extent.begin + reach} & extent, Run{extent.end - reach, extent.end} & extent});
    char byte = 0;
    for (Run run : ends.runs())
      for (Address word = ceilDiv(run.begin, pointerSize) * pointerSize; word + pointerSize <= run.end;
           word += pointerSize)
        if (Run{lowestHeap, highest}.holds(at<Address>(word)) && !claims_.holds(word) &&
            memory::tryLoad(bytesAt(at<Address>(word)), &byte, 1))
          return true;
    return false;
  }

  Int originOf(Address pointer, const Part &part) const {
    if (pointer == 0) return -1;
    for (auto next = byStart_.upper_bound(pointer); next != byStart_.begin();)
      if (const Int index = (--next)->second; pointer <= (*origins_)[index].extent.end) return index;
    throw Refusal("'" + part.name + "' points to something that it could not reach when the loop began");
  }

  void move(Address &pointer, const Part &part) {
    const Int origin = link(given_ ? 0 : originOf(pointer, part));
    const Address base = origin < 0 ? 0 : origins_->at(origin).pointer;
    const Int distance = link(pointer - base);
    if (given_ != nullptr && pointer != base + distance) pointer = base + distance;
  }

  void follow(const Part &part, Address slot) {
    auto &pointer = at<Address>(slot);
    claims_.claim({slot, slot + pointerSize});
    if (part.kind == Part::Moving && origins_ != nullptr) move(pointer, part);
    const bool enters = pointer != 0 && (!part.type.empty() || !part.parts.empty());
    if (isForInputs_ && (part.size > 0 ? !isReadable({pointer, pointer + part.size}) : !extentOf(pointer)))
      return;
    const Run extent = !enters         ? extentOf(pointer).value_or(Run{pointer, pointer})
                       : part.size > 0 ? Run{pointer, pointer + part.size}
                                       : requireExtent(pointer, part);
    targets.push_back({pointer, extent});
    if (!enters) return;
    if (origins_ == nullptr && !part.type.empty() && part.size == 0) wholes_.emplace_back(extent, &part);
    followed.insert(extent.begin);
    reached.insert(extent.begin);
    elements(part, {part.type.empty() ? extent.begin + (pointer - extent.begin) % part.stride : extent.begin,
                    extent.end});
  }

  void elements(const Part &part, Run area) {
    if (!part.type.empty()) return data(part, area);
    const bool table =
        part.stride == pointerSize && part.parts.size() == 1 && part.parts[0].kind != Part::Data;
    for (Address element = area.begin; element + part.stride <= area.end; element += part.stride) {
      if (isForInputs_ && ++elementsVisited_ > mostInputElements) return;
      for (const Part &inner : part.parts) visit(inner, {element, element + part.stride});
      // The rows may follow their table in one allocation.
      if (table && Run{element + 1, area.end}.holds(at<Address>(element))) area.end = at<Address>(element);
    }
  }

  void data(const Part &part, Run area) {
    const auto [entry, isNew] = itemOf_.emplace(&part, contents.items.size());
    if (isNew) contents.items.push_back({part.name, part.type, {}, 0});
    Item &item = contents.items[entry->second];
    item.runs.push_back(area);
    // The heap and static variables start as zeros.
    if (origins_ == nullptr && !item.mayHaveLeftovers && !area.empty() && area.begin != slot_)
      item.mayHaveLeftovers = !memory::findExtent(bytesAt(area.begin));
  }

  void container(const Part &part, Address head) {
    Run area;
    if (part.kind == Part::String) {
      auto &text = at<std::string>(head);
      const Int length = link(std::ssize(text));
      const ContextScope scope(Context::Replicated);
      if (given_ != nullptr) text.resize(length);
      area = {addressOf(text.data()), addressOf(text.data()) + length};
    } else {
      auto &vector = at<VectorHead>(head);
      if (part.kind == Part::Resized) link(vector.end - vector.begin);
      if (part.kind == Part::Resized && given_ != nullptr) resize(vector, contents.links.back());
      area = {vector.begin, vector.end};
    }
    if (isForInputs_ && !isReadable(area)) return;
    if (part.kind == Part::Vector) {
      targets.push_back({area.begin, area});
      reached.insert(area.begin);
    } else if (!area.empty()) {
      resizable_.emplace_back(area.begin, &part.name);
    }
    elements(part, area);
  }

  void transform(const Part &part, Address slot) {
    const fftw::Plan *plan = fftw::findPlan(at<void *>(slot));
    if (plan == nullptr) throw Refusal("the arrays of the plan '" + part.name + "' are not known");
    for (const void *array : {plan->target, plan->source}) data(part, requireExtent(addressOf(array), part));
  }

  void format(std::ostream &stream) {
    stream.flags(static_cast<std::ios::fmtflags>(link(stream.flags())));
    stream.precision(link(stream.precision()));
    stream.fill(static_cast<char>(link(stream.fill())));
  }

  void visit(const Part &part, Run object) {
    const Address start = object.begin + part.offset;
    switch (part.kind) {
    case Part::Pointer:
    case Part::Moving: return follow(part, start);
    case Part::Vector:
    case Part::Resized:
    case Part::String: return container(part, start);
    case Part::Plan: return transform(part, start);
    case Part::Stream: return format(at<std::ostream>(start));
    default: return elements(part, {start, part.size > 0 ? start + part.size : object.end});
    }
  }

  /// Bytes that several names lead to go with the first, and pointers among them with none.
  void gatherItems() {
    std::map<std::string, int> uses;
    for (Item &item : contents.items) {
      for (Run run : std::exchange(item.runs, {}))
        for (Run part : claims_.claim(run)) {
          item.runs.push_back(part);
          item.bytes += part.size();
        }
      if (item.bytes > 0 && ++uses[item.name] > 1) item.name += '#' + std::to_string(uses[item.name]);
    }
    std::erase_if(contents.items, [](const Item &item) { return item.bytes == 0; });
  }

  Arrays &arrays_;
  const Roots &description_;
  const std::vector<Origins::Target> *origins_;
  const std::vector<Int> *given_;
  std::multimap<Address, Int> byStart_;
  std::map<const Part *, std::size_t> itemOf_;
  std::vector<std::pair<Address, const std::string *>> resizable_;
  /// Allocations that are taken to be plain data throughout.
  std::vector<std::pair<Run, const Part *>> wholes_;
  Claims claims_;
  bool isForInputs_ = false;
  Int elementsVisited_ = 0;
  /// Where the value of the current root is, if it is passed by value.
  Address slot_ = 0;
};

} // namespace

Origins::Origins(Arrays &arrays, const Description &description) : arrays_(arrays) {
  Walk walk(arrays_, description, nullptr, nullptr);
  targets_ = std::move(walk.targets);
  followed_ = std::move(walk.followed);
  for (const Item &item : walk.contents.items) sizes_.emplace_back(item.name, item.bytes);
  starting_ = Walk(arrays_, description.inputs, walk.contents.items).contents.items;
  std::ranges::move(walk.contents.items, std::back_inserter(starting_));
}

Contents Origins::collect(const Description &description) const {
  Walk walk(arrays_, description, &targets_, nullptr);
  if (!std::ranges::includes(walk.reached, followed_))
    throw Refusal("the loop has let go of an array that it could change; name that array in 'keep'");
  return std::move(walk.contents);
}

std::vector<Item> Origins::relink(const Description &description, const std::vector<Int> &links) const {
  return Walk(arrays_, description, &targets_, &links).contents.items;
}

} // namespace hpdl::checkpoint
