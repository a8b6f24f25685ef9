#include "coherence/Arrays.h"

#include "memory/Extents.h"
#include "memory/Pages.h"
#include "platform/Process.h"

namespace hpdl {

void Array::unprotect() {
  if (guarded.empty()) return;
  for (Run run : guarded.runs()) memory::unprotect(bytesAt(block.start + run.begin), run.size());
  guarded = {};
}

Array *Arrays::recorded(Address address) {
  const auto after = byAddress_.upper_bound(address);
  if (after == byAddress_.begin()) return nullptr;
  Array &array = std::prev(after)->second;
  return array.block.addresses().holds(address) ? &array : nullptr;
}

std::vector<Array *> Arrays::recordedIn(Run addresses) {
  std::vector<Array *> some;
  for (auto at = byAddress_.lower_bound(addresses.begin);
       at != byAddress_.end() && addresses.holds(at->first); ++at)
    some.push_back(&at->second);
  return some;
}

Array &Arrays::add(const Block &block, bool ownPages) {
  Array &array = byAddress_[block.start];
  array.block = block;
  array.ownPages = ownPages;
  array.state = intern(State::initial(block));
  return array;
}

Array *Arrays::find(Address address) {
  if (Array *array = recorded(address)) return array;
  // Cached plans ask about the callers' variables at every run, and the search for statics is slow.
  if (platform::isInACallersFrame(bytesAt(address))) return nullptr;
  const auto extent = memory::findExtent(bytesAt(address));
  if (!extent || recorded(addressOf(extent->start)) != nullptr) return nullptr;
  if (extent->heap) memory::watch(extent->start);
  return &add({addressOf(extent->start), extent->size, extent->heap ? Storage::Heap : Storage::Static},
              extent->ownPages);
}

void Arrays::declare(const Block &variable) {
  if (variable.size <= 0) return;
  const Array *known = find(variable.start);
  if (known != nullptr && (known->block == variable || known->block.storage != Storage::Stack ||
                           (known->block.addresses() & variable.addresses()) == variable.addresses()))
    return;
  // What overlaps it is left from a frame that ended without its cleanups.
  if (Array *before = recorded(variable.start)) drop(*before);
  for (Array *inside : recordedIn(variable.addresses())) drop(*inside);
  add(variable, false);
}

void Arrays::drop(Array &array) {
  array.unprotect();
  array.watch.reset();
  for (const Address row : array.freedRows) memory::releaseSlot(bytesAt(row));
  spread_.erase(array.spreadOrder);
  byAddress_.erase(Address{array.block.start});
  ++generation_;
}

void Arrays::dropAll() {
  while (!byAddress_.empty()) drop(byAddress_.begin()->second);
}

void Arrays::setState(Array &array, const SharedState &state) {
  HPDL_ASSERT(state->stale.hull().end <= array.block.size &&
              (state->stale.empty() || maySpread(array.block)));
  array.state = state;
  if (!state->scanned) array.watch.reset();
  if (array.layoutOrder == 0 && !state->layout->pieces().empty()) array.layoutOrder = ++layoutSerials_;
  if (state->stale.empty() == (array.spreadOrder == 0)) return;
  if (array.spreadOrder == 0)
    spread_[array.spreadOrder = ++spreadSerials_] = &array;
  else
    spread_.erase(std::exchange(array.spreadOrder, 0));
}

bool Arrays::anySpreadIn(const Region &addresses) const {
  return std::ranges::any_of(
      spread_, [&](const auto &one) { return addresses.overlaps(one.second->block.addresses()); });
}

std::vector<Array *> Arrays::spread() const {
  std::vector<Array *> all;
  all.reserve(spread_.size());
  for (const auto &[spreadOrder, array] : spread_) all.push_back(array);
  return all;
}

std::vector<Array *> Arrays::laidOut() {
  std::vector<Array *> all;
  for (auto &[start, array] : byAddress_)
    if (array.layoutOrder != 0) all.push_back(&array);
  std::ranges::sort(all, {}, &Array::layoutOrder);
  return all;
}

observe::Name Arrays::nameAt(Address address) {
  const Array *array = recorded(address);
  return array == nullptr ? observe::Name() : array->name;
}

Exchange Arrays::exchange(const Transfers &transfers) {
  return {comm_, transfers, [this](Address start) { return nameAt(start); }};
}

void Arrays::gather(std::span<const std::pair<Array *, Region>> wanted, const observe::Site &site) {
  Transfers transfers;
  Int bytes = 0;
  for (const auto &[array, region] : wanted) {
    const Region stale = region & array->state->stale;
    if (stale.empty()) continue;
    bytes += stale.bytes();
    State state = *array->state;
    hpdl::gather(array->block, state, stale, ranks(), transfers);
    setState(*array, intern(std::move(state)));
  }
  if (bytes == 0) return;
  const observe::Span span(site);
  comm_.step(site.place, bytes);
  transfers.mayBeAllgather = true;
  observe::tell(&observe::Observer::received, site, exchange(transfers).run());
}

void Arrays::gather(Array &array, const Region &region, const observe::Site &site) {
  array.unprotect();
  const std::pair wanted{&array, region};
  gather({&wanted, 1}, site);
}

void Arrays::gatherAll(const observe::Site &site, const Region &addresses) {
  std::vector<std::pair<Array *, Region>> wanted;
  for (Array *array : spread()) {
    if (!addresses.overlaps(array->block.addresses())) continue;
    array->unprotect();
    wanted.emplace_back(array, array->state->stale);
  }
  gather(wanted, site);
}

} // namespace hpdl
