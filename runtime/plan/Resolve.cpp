// Resolves a construct's accesses to bytes, and inspects index arrays where that narrows them.
#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

std::set<Address> changedBy(const Uses &uses) {
  std::set<Address> starts;
  for (const Use &use : uses.all())
    if (use.access->verb != Verb::Read) starts.insert(uses.blocks()[use.block].start);
  return starts;
}

/// For each access that is not exact: the bytes that might travel for it if nothing bounded that.
std::map<const Access *, Int> bytesAtStake(const Uses &uses, Store &store) {
  std::map<const Access *, Int> bytes;
  for (const Use &use : uses.all()) {
    const Block &block = uses.blocks()[use.block];
    if (!use.pattern.exact() && maySpread(block) && mayBeBlurred(*use.access))
      bytes[use.access] += isWrite(*use.access) ? block.size : store.state(block).stale.bytes();
  }
  std::erase_if(bytes, [](const auto &entry) { return entry.second == 0; });
  return bytes;
}

/// A few probes such as `a[7 * p % n][3 * p % n]` seem, taken together, to reach far more than they do.
bool isSparseSample(const Uses &uses, const Access &access, const Counts &counts) {
  constexpr Int few = 4096, sparse = 16;
  if (counts[0] > few || counts[0] == 1) return false;
  const auto bytesIn = [&](const std::vector<Use> &some) {
    Int bytes = 0;
    for (const Use &use : some) bytes += use.access == &access ? use.pattern.region().bytes() : 0;
    return bytes;
  };
  const Iterations middle = iterationsIn({counts[0] / 2, counts[0] / 2 + 1}, counts);
  const Int ofOne = bytesIn(uses.of({&middle, 1}, [&](const Access &one) { return &one == &access; }));
  return ofOne > 0 && sparse * counts[0] * ofOne < bytesIn(uses.all());
}

/// Records that are only read need not be known one by one, if nothing among them is spread or written.
bool needsRecords(const Footprint &footprint, const Uses &uses, Store &store) {
  const auto matters = [&](const Use &use) {
    if (use.access->verb == Verb::Read)
      return use.pattern.unbounded() && measuresRows(footprint, use.access->offset);
    return use.pattern.unbounded() || uses.unplaced().overlaps(uses.blocks()[use.block].addresses());
  };
  return uses.writesAnywhere() || store.anySpreadIn(uses.unplaced()) ||
         std::ranges::any_of(uses.all(), matters);
}

} // namespace

std::vector<Address> streamsOf(Evaluator &evaluator) {
  std::vector<Address> streams;
  for (const OutputStream &stream : evaluator.footprint().streams)
    for (const Address start : evaluator.pointers(stream.pointer).addresses)
      if (const auto offset = evaluator.integers(stream.offset).single(); offset && start != 0)
        streams.push_back(start + *offset);
  return streams;
}

ResolvedAccesses::ResolvedAccesses(const Footprint &written, std::span<const Int> arguments,
                                   const Counts &counts, Ranks ranks, Store &store, bool mayGuess)
    : flat(flattenRows(written, arguments, counts, store)),
      evaluator(flat ? flat->evaluator(store) : Evaluator(written, arguments, store)) {
  const Footprint &footprint = evaluator.footprint();
  const bool independent = footprint.kind == Footprint::Kind::Independent;
  if (independent) evaluator.scanRows();
  // A table that no iteration writes, as long as all tables keep their values, does keep its values.
  const auto resolve = [&] {
    do uses = std::make_unique<Uses>(evaluator, allIterations(counts));
    while (evaluator.distrust(changedBy(*uses)));
  };
  if (independent ? !footprint.ordered : footprint.kind == Footprint::Kind::Plain)
    evaluator.limitRecords(Evaluator::fewRecords);
  resolve();
  if (!independent) return;
  if (evaluator.hasUnreadTables() && needsRecords(footprint, *uses, store)) {
    evaluator.limitRecords(Evaluator::manyRecords);
    resolve();
  }
  // Its indices may show which allocation an access is in, where its pointer does not.
  if (uses->writesAnywhere() || uses->hasStrayPointer()) {
    for (const Access &access : footprint.accesses)
      if (!std::ranges::binary_search(uses->all(), &access, {}, &Use::access))
        evaluator.inspect(access.offset, Int{1} << 40);
    resolve();
  }
  crowded = findCrowdedUpdate(footprint, *uses, counts);

  // A scan must cost less than the traffic that it saves, in case the indices change before every loop.
  constexpr Int entriesPerByte = 8;
  bool narrowed = false;
  for (const auto &[access, bytes] : bytesAtStake(*uses, store)) {
    if (loadsIndex(footprint, access->offset) || loadsIndex(footprint, access->pointer)) {
      for (const Expr expr : {access->pointer, access->offset})
        evaluator.inspect(expr, entriesPerByte * bytes * ranks.size);
    } else if (footprint.nodes[access->pointer].loops == 0 && isSparseSample(*uses, *access, counts)) {
      evaluator.enumerate(*access);
    } else {
      continue;
    }
    narrowed = true;
  }
  if (narrowed) resolve();
  if (mayGuess && guessBounds(evaluator, *uses, counts))
    uses = std::make_unique<Uses>(evaluator, allIterations(counts));
}

} // namespace hpdl
