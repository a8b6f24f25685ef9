#include "coupled/Lodging.h"

#include "coupled/Catalogue.h"
#include "coupled/Containers.h"
#include "evaluate/Scalar.h"
#include "execute/Arrivals.h"
#include "execute/Program.h"
#include "memory/BlockTable.h"
#include "memory/Extents.h"
#include "memory/Faults.h"

#include <malloc.h>

namespace hpdl::coupled {
namespace {

/// A room costs a page at least. So an argument with more blocks than this has one room for them all.
constexpr std::size_t mostRooms = 256;
/// The short buffers of written containers cannot share one, since the function may keep or delete each.
constexpr Int mostShortRooms = 4096;

const Lodging *self = nullptr;

Address allocate(Int size, bool withNew) {
  constexpr std::size_t alignment = 64;
  const ContextScope scope(Context::Replicated);
  void *start = withNew ? ::operator new(size, std::nothrow) : memalign(alignment, size);
  if (start == nullptr) fail(program().place(), "there is no memory for the parameters of a served function");
  return addressOf(start);
}

bool exitHandlersKeep() { return catalogue().traits.has("borrows") && catalogue().traits.has("handlers"); }

bool keepsPointers(const Traits &function) {
  return function.has("borrows") || ((function.has("fails") || function.has("quits")) && exitHandlersKeep());
}

} // namespace

Lodging::Lodging() {
  self = this;
  arrivals::checkRelease = [](const void *start) { self->checkRelease(addressOf(start)); };
  memory::checkAccess = [](const void *address) { self->checkAccess(addressOf(address)); };
}

void Lodging::checkRelease(Address start) const {
  for (const Room &room : rooms_)
    if (std::ranges::binary_search(room.starts, start))
      fail(program().place(), "a served function frees or reallocates '" + room.name +
                                  "', which belongs to its caller; let the caller do that, or pass a vector");
}

void Lodging::checkAccess(Address address) const {
  const void *pointer = bytesAt(address);
  if (!memory::table::isHidden(pointer) && (!idle_.mayHaveHeld(address) || memory::findExtent(pointer)))
    return;
  const ContextScope scope(Context::Runtime);
  const std::string *name = idle_.nameAt(address);
  fail(program().place(),
       "a served program uses " +
           (name != nullptr ? "'" + *name + "' of an earlier call" : "its caller's memory") +
           ", which the call at hand does not pass; name the same section in each call that uses it, or keep "
           "a copy");
}

void Lodging::vacate(std::span<const Address> addresses) {
  const Outline &outline = frame_.outline;
  const bool hasKept = std::exchange(keeps_, exitHandlersKeep());
  if (outline.arguments.empty()) return;
  Usage &usage = usages_[function_] = {};
  for (Room &room : std::exchange(rooms_, {})) {
    usage.add(room);
    idle_.put(std::move(room));
  }
  for (std::size_t k = 0; k < std::min(handedOver_.size(), addresses.size()); k++)
    if (const Buffer &buffer = handedOver_[k]; buffer.capacity > 0) {
      Room room{.origins = {{addresses[k], addresses[k] + buffer.capacity}},
                .starts = {buffer.address},
                .name = outline.names[buffer.name],
                .isFresh = memory::isAmongFresh(bytesAt(buffer.address)),
                .isFromNew = true,
                .isExposed = hasKept || exposed_.contains(buffer.address)};
      usage.add(room);
      idle_.putBuffer(std::move(room));
    }
  handedOver_.clear();
  exposed_.clear();
  for (const Outline::Container &container : outline.containers)
    if (outline.useOf(container) == Buffer::Given)
      resize(frame_.addressOf(container.at), membersOf(container.shape)[0], {});
  for (std::size_t k = 0; k < outline.spans.size(); k++) {
    const ContextScope scope(Context::Replicated);
    if (outline.spans[k].address == 0) std::free(bytesAt(frame_.starts[k] - outline.spans[k].lead));
  }
  frame_ = {};
}

void Lodging::lodge(const std::vector<Wish> &wishes, const std::string &name) {
  const std::size_t step = wishes.size() > mostRooms ? wishes.size() : 1;
  for (std::size_t first = 0; first < wishes.size(); first += step) {
    std::vector<Run> origins(step);
    for (std::size_t k = 0; k < step; k++) origins[k] = wishes[first + k].origin;
    const Room &room = rooms_.emplace_back(idle_.take(std::move(origins), name, Rooms::Use::Plain, keeps_));
    for (std::size_t k = 0; k < step; k++) *wishes[first + k].start += room.starts[k];
  }
}

/// Returns where each of the cargo's buffers lies.
std::vector<Address> Lodging::lodgeAll(const Cargo &cargo) {
  const Outline &outline = frame_.outline;
  std::vector<std::vector<Wish>> byName(outline.names.size());
  frame_.starts.resize(outline.spans.size());
  for (std::size_t k = 0; const Outline::Span &span : outline.spans) {
    Address &start = frame_.starts[k++] = span.lead;
    if (span.address == 0)
      start += allocate(span.lead + span.size, false);
    else
      byName[span.name].push_back({{span.address - span.lead, span.address + span.size}, &start});
  }
  std::vector<Address> starts(cargo.buffers.size());
  Int shortRooms = 0;
  for (std::size_t k = 0; const Buffer &buffer : cargo.buffers) {
    Address &start = starts[k++];
    const Run origin{buffer.address, buffer.address + buffer.capacity};
    if (origin.empty()) continue;
    if (buffer.use == Buffer::Read) {
      byName[buffer.name].push_back({origin, &start});
    } else if (buffer.use == Buffer::Given) {
      start = allocate(buffer.capacity, true);
    } else {
      const bool isCrowded =
          std::cmp_less(buffer.capacity, memory::largeSize) && ++shortRooms > mostShortRooms;
      const Rooms::Use use = isCrowded ? Rooms::Use::Crowded : Rooms::Use::Deletable;
      const Room room = idle_.take({origin}, outline.names[buffer.name], use, keeps_);
      start = room.starts[0];
      if (room.isExposed && !keeps_) exposed_.insert(start);
    }
  }
  for (std::size_t name = 0; name < byName.size(); name++) lodge(byName[name], outline.names[name]);
  return starts;
}

Bulk Lodging::furnish(int function, Outline outline, const Cargo &cargo) {
  function_ = function;
  frame_.outline = std::move(outline);
  keeps_ = keepsPointers(catalogue().functions[function].traits);
  // Any block that the function allocates may end up in a container that it writes.
  memory::table::wantsLoneBlocks =
      keeps_ && std::ranges::any_of(frame_.outline.containers, &Outline::Container::isWritten);
  const std::vector<Address> starts = lodgeAll(cargo);
  // A write to a table of rows, even of the same values, would cost the plans that have scanned it.
  for (const Outline::Pointer &pointer : frame_.outline.pointers)
    if (std::byte *place = bytesAt(frame_.addressOf(pointer.at));
        loadAs<Address>(place) != frame_.pointerTo(pointer.target))
      storeAs(place, frame_.pointerTo(pointer.target));
  auto start = starts.begin();
  return frame_.unpack(Frame::Contents::All, cargo,
                       [&](Address container, const Member &member, const Buffer &buffer) {
                         setBuffer(container, member, buffer, *start++);
                       });
}

void Lodging::sealRest() {
  Usage all;
  for (const auto &[function, usage] : usages_) all = {all.bytes + usage.bytes, all.blocks + usage.blocks};
  idle_.seal(all);
  if (const std::string *name = keeps_ ? idle_.findUnguarded() : nullptr)
    fail(program().place(), "a served program may have kept a pointer into '" + *name +
                                "' of an earlier call, which the call at hand does not pass, and a use of it "
                                "could not be noticed; pass an array in place of that container");
}

void Lodging::handOver(const std::vector<Buffer> &buffers) {
  handedOver_ = buffers;
  memory::table::wantsLoneBlocks = false;
}

std::vector<void *> Lodging::arguments() const {
  std::vector<void *> addresses;
  addresses.reserve(frame_.outline.arguments.size());
  for (const Outline::Place place : frame_.outline.arguments)
    addresses.push_back(bytesAt(frame_.pointerTo(place)));
  return addresses;
}

} // namespace hpdl::coupled
