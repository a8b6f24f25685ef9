#include "local/Ownership.h"

namespace hpdl::local {
namespace {

bool hasOwners(const Piece &piece) { return !piece.inferred && !piece.holdsPointers; }

Region ownedBytes(const Array &array) {
  Region bytes;
  for (const Piece &piece : array.state->layout->pieces())
    if (hasOwners(piece)) bytes.append(piece.bytes);
  return bytes;
}

} // namespace

Ownership::Ownership(Arrays &arrays, const observe::Site &site) : arrays_(arrays), site_(site) {
  memory::WriteWatch::allowWrites(nullptr, SIZE_MAX);
  std::vector<std::pair<Array *, Region>> wanted;
  for (Array *array : arrays.spread()) {
    array->unprotect();
    wanted.emplace_back(array, array->state->stale - ownedBytes(*array));
  }
  arrays.gather(wanted, site);
}

Run Ownership::Blocked::partOf(int rank, int ranks) const {
  const auto start = [&](Int part) { return part * (count / ranks) + std::min(part, count % ranks); };
  return {start(rank), start(rank + 1)};
}

const std::vector<long> &Ownership::owned(Address first, Int count, Int elementSize) {
  bounds_.clear();
  if (count <= 0) return bounds_;
  const Array *array = arrays_.recorded(first);
  const Int offset = array ? first - array->block.start : 0;
  const Region asked(Run{offset, offset + count * elementSize});
  if (const Piece *piece = array ? array->state->layout->pieceAt(offset) : nullptr;
      piece && piece->holdsPointers)
    fail(site_.place, "'owned' is given elements that hold pointers, which cannot travel");

  if (array == nullptr || !ownedBytes(*array).overlaps(asked)) {
    const Blocked blocked{first, count, elementSize};
    if (std::ranges::count(blocked_, blocked) == 0) blocked_.push_back(blocked);
    if (const Run mine = blocked.partOf(arrays_.comm().rank(), arrays_.comm().size()); !mine.empty())
      bounds_ = {mine.begin, mine.end};
    return bounds_;
  }
  if (!ownedBytes(*array).covers(asked))
    fail(site_.place, "'owned' is given more elements than 'decompose' has laid out");
  const Region mine = array->state->layout->mine() & asked;
  for (const Run run : mine.runs())
    for (const Int edge : {run.begin - offset, run.end - offset}) {
      if (edge % elementSize != 0)
        fail(site_.place, "'owned' is given rows that 'decompose' has cut; ask about single elements");
      bounds_.push_back(edge / elementSize);
    }
  return bounds_;
}

void Ownership::finish() {
  std::uint64_t digest = 0;
  for (const Blocked &blocked : blocked_) digest = mixHash(digest, blocked.count, blocked.elementSize);
  if ((arrays_.comm().unite(digest) & arrays_.comm().unite(~digest)) != 0)
    fail(site_.place, "every rank must call 'owned' alike for an array that is small or not decomposed");
  Transfers transfers;
  for (const Blocked &blocked : blocked_)
    for (int owner = 0; owner < arrays_.comm().size(); owner++) {
      const Run part = blocked.partOf(owner, arrays_.comm().size());
      transfers.broadcast(owner, arrays_.ranks(), blocked.first,
                          Region(Run{part.begin * blocked.elementSize, part.end * blocked.elementSize}));
    }
  observe::tell(&observe::Observer::received, site_, arrays_.exchange(transfers).run());

  for (Array *array : arrays_.laidOut()) {
    const Region bytes = ownedBytes(*array);
    State state = *array->state;
    state.stale |= bytes;
    state.indeterminate -= bytes;
    state.dropCopies(bytes);
    arrays_.setState(*array, arrays_.intern(std::move(state)));
  }
}

} // namespace hpdl::local
