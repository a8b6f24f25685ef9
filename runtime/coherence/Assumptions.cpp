#include "coherence/Assumptions.h"

#include "fftw/Plans.h"
#include "memory/Extents.h"
#include "memory/Pages.h"
#include "platform/Machine.h"

namespace hpdl {
namespace {

std::optional<std::uint64_t> serialOf(const fftw::Plan *plan) {
  return plan == nullptr ? std::nullopt : std::optional(plan->serial);
}

/// If the homes scanned such a table, each would have a finding for every few entries.
bool isFinelySplit(const Piece::Axis &axis) {
  constexpr Int shortestRun = 256;
  const Distribution &distribution = axis.distribution;
  return distribution.cycle > 0 &&
         distribution.cycle * distribution.divisor * axis.stride < shortestRun * std::abs(distribution.scale);
}

/// The variable or member that a pointer starts from. The compiler numbers its abbreviations, as in `a.1`.
std::string_view variableOf(const Footprint &footprint, Expr pointer) {
  for (; pointer != noExpr; pointer = footprint.nodes[pointer].a) {
    const auto known = footprint.names.find(pointer);
    if (known == footprint.names.end()) continue;
    const std::string_view name = known->second;
    const std::size_t last = name.find_last_not_of("0123456789");
    return name[last] == '.' ? name.substr(0, last) : name;
  }
  return "?";
}

} // namespace

Array *Assumptions::arrayAt(Address address) {
  if (latest_ != nullptr && latest_->block.addresses().holds(address)) return latest_;
  Array *array = arrays_.find(address);
  if (array == nullptr) {
    misses_.push_back(address);
    return nullptr;
  }
  if (slotAt_.try_emplace(array->block.start, slots_.size()).second)
    slots_.push_back({array->block, array, nullptr});
  array->unprotect();
  return latest_ = array;
}

std::optional<Block> Assumptions::find(Address address) {
  const Array *array = arrayAt(address);
  return array == nullptr ? std::nullopt : std::optional(array->block);
}

std::optional<Block> Assumptions::findIsolated(Address address) {
  const std::optional<memory::Extent> extent = memory::findIsolated(bytesAt(address));
  if (!extent && memory::isInHeap(bytesAt(address))) notIsolated_.push_back(address);
  return extent ? find(addressOf(extent->start)) : std::nullopt;
}

Run Assumptions::surroundings(Address pointer, Run hull) {
  // What lies far from a pointer may differ between ranks, and in a heap that is out of step, what lies near.
  constexpr Int near = Int{1} << 20;
  return hull.size() < near && !memory::isInHeap(bytesAt(pointer)) ? hull : memory::zoneOf(pointer);
}

void Assumptions::fetch(const Block &block, const Region &region) {
  if (maySpread(block)) arrays_.gather(*arrayAt(block.start), region, site_);
}

bool Assumptions::anySpreadIn(const Region &addresses) {
  const bool any = arrays_.anySpreadIn(addresses);
  (any ? somethingSpreadIn_ : nothingSpreadIn_) |= addresses;
  return any;
}

void Assumptions::fetchAllIn(const Region &addresses) {
  arrays_.gatherAll(site_, addresses);
  nothingSpreadIn_ |= addresses;
}

Run Assumptions::allocationIn(const Block &block, Run window) {
  const auto extent = window.size() < block.slot ? memory::findExtent(bytesAt(window.begin)) : std::nullopt;
  return extent ? Run{window.begin, window.begin + extent->size} : window;
}

bool Assumptions::load(Address address, void *to, Int size) {
  const Array *array = arrayAt(address);
  const Run addresses{address, address + size};
  if (array != nullptr && (addresses.end > array->block.addresses().end ||
                           array->state->stale.overlaps(Run{addresses.begin - array->block.start,
                                                            addresses.end - array->block.start})))
    return false;
  const bool wild = array == nullptr, succeeded = memory::tryLoad(bytesAt(address), to, size);
  if (!wild && succeeded && !loads_.empty() && !loads_.back().wild && loads_.back().addresses.end == address)
    loads_.back().addresses.end = addresses.end;
  else
    loads_.push_back({addresses, loaded_.size(), wild || !succeeded, succeeded});
  if (succeeded)
    loaded_.insert(loaded_.end(), static_cast<std::byte *>(to), static_cast<std::byte *>(to) + size);
  return succeeded;
}

bool Assumptions::isWritable(Address address) { return platform::isWritable(bytesAt(address)); }

Int Assumptions::fencePageSize(const Block &block) {
  const Array *array = arrays_.recorded(block.start);
  return array != nullptr && array->ownPages && memory::canProtect() ? memory::pageSize() : 0;
}

const fftw::Plan *Assumptions::fftPlan(Address handle) {
  const fftw::Plan *plan = fftw::findPlan(bytesAt(handle));
  fftSerials_[handle] = serialOf(plan);
  return plan;
}

const State &Assumptions::state(const Block &block) { return *arrayAt(block.start)->state; }

const IndexRanges *Assumptions::scan(const Column &column) {
  if (scanner_ == nullptr || !maySpread(column.block)) return nullptr;
  Array &array = *arrayAt(column.block.start);
  const std::shared_ptr<const Layout> layout = array.state->layout;
  for (const Piece &piece : layout->pieces())
    if (std::ranges::any_of(piece.axes, isFinelySplit)) fetch(column.block, Region(piece.bytes));
  const auto ranges = scanner_->scan(array, column, site_);
  scans_.emplace_back(ranges);
  return ranges.get();
}

void Assumptions::seal() {
  for (Slot &slot : slots_) slot.state = slot.array->state;
  generation_ = arrays_.generation();
  latest_ = nullptr; // It may have been freed by the time a dynamic loop is planned again.
  for (std::vector<Address> *list : {&misses_, &notIsolated_}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }

  // Tables of rows are read once for each access and each set of iterations.
  std::ranges::sort(loads_, [](const Load &a, const Load &b) {
    return std::pair(a.addresses.begin, b.addresses.end) < std::pair(b.addresses.begin, a.addresses.end);
  });
  std::vector<Load> distinct;
  std::vector<std::byte> bytes;
  for (const Load &load : loads_) {
    if (!distinct.empty() && distinct.back().succeeded && load.succeeded &&
        load.addresses.end <= distinct.back().addresses.end)
      continue;
    distinct.emplace_back(load).offset = bytes.size();
    if (load.succeeded)
      bytes.insert(bytes.end(), &loaded_[load.offset], &loaded_[load.offset] + load.addresses.size());
  }
  loads_ = std::move(distinct);
  loaded_ = std::move(bytes);
}

bool Assumptions::loadsHold() const {
  return std::ranges::all_of(loads_, [&](const Load &load) {
    const std::byte *now = bytesAt(load.addresses.begin);
    std::array<std::byte, sizeof(Int)> copy{};
    if (load.wild) {
      if (memory::tryLoad(now, copy.data(), load.addresses.size()) != load.succeeded) return false;
      now = copy.data();
    }
    return !load.succeeded || memory::areEqual(now, &loaded_[load.offset], load.addresses.size());
  });
}

bool Assumptions::hold() {
  if (!nothingSpreadIn_.empty() && arrays_.anySpreadIn(nothingSpreadIn_)) return false;
  if (!somethingSpreadIn_.empty() && !arrays_.anySpreadIn(somethingSpreadIn_)) return false;
  if (generation_ != arrays_.generation()) {
    for (Slot &slot : slots_) {
      slot.array = arrays_.find(slot.block.start);
      if (slot.array == nullptr || slot.array->block != slot.block) return false;
    }
    generation_ = arrays_.generation();
  }
  for (const Slot &slot : slots_)
    if (slot.array->state != slot.state) return false;
  for (const auto &scan : scans_)
    if (scan.expired()) return false;
  for (Address address : misses_)
    if (arrays_.find(address) != nullptr) return false;
  for (Address address : notIsolated_)
    if (memory::findIsolated(bytesAt(address))) return false;
  for (const auto &[handle, serial] : fftSerials_)
    if (serialOf(fftw::findPlan(bytesAt(handle))) != serial) return false;
  for (const Slot &slot : slots_) slot.array->unprotect();
  return loadsHold();
}

std::size_t Assumptions::weight() const {
  std::size_t runs = loads_.size();
  for (const Slot &slot : slots_) runs += slot.state->weight();
  return runs;
}

Int Assumptions::bytes() const {
  Int total = 0;
  for (const Slot &slot : slots_) total += slot.block.size;
  return total;
}

void Assumptions::reached(const Block &block, Expr pointer) {
  if (!observe::active()) return;
  if (const auto at = slotAt_.find(block.start); at != slotAt_.end() && slots_[at->second].pointer == noExpr)
    slots_[at->second].pointer = pointer;
}

void Assumptions::findNames(const Footprint &footprint) {
  std::map<Expr, const std::string *> texts;
  std::map<const std::string *, Int> sizes;
  for (Slot &slot : slots_) {
    if (slot.pointer == noExpr) continue;
    const std::string *&text = texts[slot.pointer];
    if (text == nullptr) text = observe::intern(variableOf(footprint, slot.pointer));
    slot.name.text = text;
    sizes[text] += slot.block.size;
  }
  for (Slot &slot : slots_) slot.name.size = sizes[slot.name.text];
  giveNames();
}

void Assumptions::giveNames() const {
  for (const Slot &slot : slots_)
    if (slot.name.text != nullptr) slot.array->name = slot.name;
}

} // namespace hpdl
