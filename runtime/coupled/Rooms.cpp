#include "coupled/Rooms.h"

#include "coupled/Handover.h"
#include "execute/Program.h"
#include "memory/BlockTable.h"
#include "memory/Extents.h"
#include "memory/Pages.h"

#include <malloc.h>

namespace hpdl::coupled {
namespace {

constexpr Usage spare{Int{32} << 20, 4096};
constexpr std::size_t alignment = 64;

/// Not if the program has its own operator delete, or another allocator.
bool mayDeleteFreshPages() {
  static const bool may = [] {
    const ContextScope scope(Context::Replicated);
    void *volatile probe = ::operator new(1);
    const std::optional<memory::Extent> extent = memory::findExtent(probe);
    const bool isOurs = extent && extent->start == probe && extent->size == 1;
    ::operator delete(probe);
    return isOurs;
  }();
  return may;
}

bool isFresh(const Room &room) { return memory::isAmongFresh(bytesAt(room.starts[0])); }

/// Returns false if there are no such pages, as under a sanitizer.
bool makeOnFreshPages(Room &room) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const Run origin : room.origins) {
    const auto size = static_cast<std::size_t>(origin.size());
    const std::size_t unit = size < memory::largeSize ? alignment : memory::pageSize();
    offsets.push_back(memory::roundUp(end, unit));
    // The byte after a block belongs to no other.
    end = offsets.back() + memory::roundUp(size + 1, unit);
  }
  const bool isTable = offsets.size() > 1;
  const memory::PageRun pages = memory::takeFreshPages(end, isTable);
  if (pages.start == nullptr) return false;
  if (isTable) room.shared = pages;
  for (std::size_t k = 0; k < offsets.size(); k++) {
    memory::table::add(pages.start + offsets[k], room.origins[k].size(), isTable ? memory::PageRun() : pages);
    room.starts.push_back(addressOf(pages.start + offsets[k]));
  }
  return true;
}

void makeInHeap(Room &room) {
  for (const Run origin : room.origins) {
    void *start = nullptr;
    {
      const ContextScope scope(Context::Replicated);
      start =
          room.isFromNew ? ::operator new(origin.size(), std::nothrow) : memalign(alignment, origin.size());
    }
    if (start == nullptr) fail(program().place(), "there is no memory for '" + room.name + "'");
    room.starts.push_back(addressOf(start));
  }
}

/// Empty if other data may lie in them.
Run pagesOf(const Room &room) {
  const Address start = room.starts[0];
  const std::optional<memory::Extent> extent = memory::findExtent(bytesAt(start));
  const bool isAlone =
      room.starts.size() == 1 && extent && extent->ownPages && addressOf(extent->start) == start;
  if (!isFresh(room) && !isAlone) return {};
  const Address end = room.starts.back() + room.origins.back().size();
  return {start, end + floorMod(-end, memory::pageSize())};
}

/// The runtime then knows nothing of its blocks either, so no cached plan looks at them.
void sealRoom(Room &room) {
  Arrays &arrays = program().arrays;
  room.sealed = pagesOf(room);
  if (room.sealed.empty()) {
    for (std::size_t k = 0; k < room.starts.size(); k++) {
      overwrite(std::array{Run{room.starts[k], room.starts[k] + room.origins[k].size()}});
      // All that is left is to make it hold NaNs.
      std::memset(bytesAt(room.starts[k]), -1, room.origins[k].size());
    }
    return;
  }
  memory::WriteWatch::allowWrites(bytesAt(room.sealed.begin), room.sealed.size());
  for (const Address start : room.starts) {
    Array *array = arrays.recorded(start);
    room.layouts.push_back(array != nullptr ? array->state->layout : nullptr);
    if (array != nullptr) arrays.drop(*array);
    memory::table::hide(bytesAt(start), true);
  }
  memory::protect(bytesAt(room.sealed.begin), room.sealed.size());
}

void unprotectRoom(const Room &room) {
  if (room.sealed.empty()) return;
  memory::unprotect(bytesAt(room.sealed.begin), room.sealed.size());
  for (const Address start : room.starts) memory::table::hide(bytesAt(start), false);
}

void openRoom(Room &room) {
  Arrays &arrays = program().arrays;
  unprotectRoom(room);
  room.sealed = {};
  for (std::size_t k = 0; const std::shared_ptr<const Layout> &layout : std::exchange(room.layouts, {})) {
    const Address start = room.starts[k++];
    // Rank 0 may have gone on alone since.
    if (layout == nullptr || layout->pieces().empty() || arrays.comm().size() == 1) continue;
    Array &array = *arrays.find(start);
    State state = *array.state;
    state.layout = layout;
    arrays.setState(array, arrays.intern(std::move(state)));
  }
  for (const Address start : room.starts)
    if (Array *array = arrays.recorded(start)) array->unprotect();
}

void release(const Room &room) {
  unprotectRoom(room);
  for (const Address start : room.starts) {
    if (isFresh(room)) {
      if (Array *array = program().arrays.recorded(start)) program().arrays.drop(*array);
      memory::table::remove(bytesAt(start), memory::Disposal::Reuse);
      continue;
    }
    const ContextScope scope(Context::Replicated);
    room.isFromNew ? ::operator delete(bytesAt(start)) : std::free(bytesAt(start));
  }
  if (room.shared.start != nullptr) memory::returnPages(room.shared);
}

} // namespace

void Usage::add(const Room &room, Int sign) {
  for (const Run origin : room.origins) bytes += sign * origin.size();
  blocks += sign * std::ssize(room.origins);
}

void Rooms::add(Stage &stage, Room room) {
  const Run origin = room.origins[0];
  stage.usage.add(room);
  index_[origin] = {&stage, stage.rooms.insert(stage.rooms.end(), std::move(room))};
}

Room Rooms::remove(Run origin) {
  const auto [stage, at] = index_.extract(origin).mapped();
  Room room = std::move(*at);
  stage->rooms.erase(at);
  stage->usage.add(room, -1);
  return room;
}

Room Rooms::take(std::vector<Run> origins, const std::string &name, Use use) {
  const bool suitsFreshPages = use == Use::Plain || mayDeleteFreshPages();
  if (const auto found = index_.find(origins[0]); found != index_.end()) {
    const Room &known = *found->second.second;
    if (known.origins == origins && (suitsFreshPages || (known.isFromNew && !isFresh(known)))) {
      Room room = remove(origins[0]);
      openRoom(room);
      room.name = name;
      return room;
    }
  }
  Room room{.origins = std::move(origins), .name = name, .isFromNew = use != Use::Plain};
  if (use == Use::Crowded || !suitsFreshPages || !makeOnFreshPages(room)) makeInHeap(room);
  // So that the runtime hears of it if the function frees one.
  for (const Address start : room.starts) memory::watch(bytesAt(start));
  return room;
}

void Rooms::put(Room room) {
  if (index_.contains(room.origins[0])) release(remove(room.origins[0]));
  add(open_, std::move(room));
}

void Rooms::seal(Usage wanted) {
  const auto oldestOf = [&](const Stage &stage) { return remove(stage.rooms.front().origins[0]); };
  while (!open_.rooms.empty()) {
    Room room = oldestOf(open_);
    sealRoom(room);
    add(sealed_, std::move(room));
  }
  while (sealed_.usage.bytes > wanted.bytes + spare.bytes) {
    Room room = oldestOf(sealed_);
    if (room.sealed.empty()) {
      release(room);
      continue;
    }
    // Locked pages have to be written.
    memory::unprotect(bytesAt(room.sealed.begin), room.sealed.size());
    memory::discard(bytesAt(room.sealed.begin), room.sealed.size());
    memory::protect(bytesAt(room.sealed.begin), room.sealed.size());
    add(emptied_, std::move(room));
  }
  while (sealed_.usage.blocks + emptied_.usage.blocks > wanted.blocks + spare.blocks)
    release(oldestOf(emptied_.rooms.empty() ? sealed_ : emptied_));
}

const std::string *Rooms::nameAt(Address address) const {
  for (const Stage *stage : {&sealed_, &emptied_})
    for (const Room &room : stage->rooms)
      if (room.sealed.holds(address)) return &room.name;
  return nullptr;
}

} // namespace hpdl::coupled
