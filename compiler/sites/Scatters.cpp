#include "sites/Scatters.h"

namespace hpdlc {
namespace {

/// Other subscripts are known so well that their addresses show whether they move.
bool isPicked(const Access &write, const std::vector<Iterations> &loops) {
  const Sym offset = withoutWraps(write.offset);
  const auto moves = [&](const Iterations &loop) { return offset.coefficientOf(loop.index) != 0; };
  // As in `i - i % n`, another term may take back what the index adds.
  bool isLinear = true;
  offset.forEachAtom([&](Sym atom) {
    isLinear &= atom.kind() == Sym::Index || atom.kind() == Sym::Range || !atom.has(Sym::Distinct);
  });
  // The rows of a table may be one, or overlap.
  if (hasOwnRow(write, loops)) return offset.has(Sym::Distinct | Sym::Uncertain);
  return !staysApart(write, loops) &&
         (write.address().has(Sym::Uncertain) || !isLinear || llvm::none_of(loops, moves));
}

Sym timesOf(const Access &write) {
  std::set<Sym> unspelled;
  write.offset.forEachAtom([&](Sym atom) {
    if (atom.kind() == Sym::Range && atom.tag() < 0) unspelled.insert(atom);
  });
  Sym times = Sym::apply(Fn::Max, {0, write.rounds});
  for (const Sym range : unspelled)
    times = times * Sym::apply(Fn::Max, {0, range.operands()[1] - range.operands()[0] + 1});
  return times;
}

/// The rows that different statements take from one table may be the same.
Sym tableOf(Sym base) {
  return base.invariant() || base.kind() != Sym::Load ? base : tableOf(base.operands()[0]);
}

} // namespace

std::map<Sym, Sym> findScatters(llvm::ArrayRef<Access> accesses, const LoopNest &nest,
                                const FootprintBuilder &builder) {
  std::map<Sym, std::vector<const Access *>> byTable;
  for (const Access &access : accesses)
    if (access.kind != Access::Read) byTable[tableOf(access.base)].push_back(&access);
  std::map<Sym, Sym> scatters;
  for (const auto &[table, writes] : byTable) {
    const auto storesTheSame = [&, first = writes[0]->stored](const Access *write) {
      return first && first->invariant() && write->stored == first;
    };
    if (llvm::none_of(writes, [&](const Access *write) { return isPicked(*write, nest.loops); })) continue;
    // The changes that other writes make would be counted too.
    const auto goesWithFirst = [first = writes[0]](const Access *write) {
      return write->base == first->base && first->offset.gapTo(write->offset);
    };
    Sym times = 0;
    for (const Access *write : writes) times = times + builder.computable(timesOf(*write));
    times = times.rewrite([&](Sym atom) {
      const auto loop = std::ranges::find(nest.loops, atom, &Iterations::index);
      return loop == nest.loops.end() ? atom : nest.starts[loop - nest.loops.begin()];
    });
    if (!llvm::all_of(writes, goesWithFirst)) times = -1;
    if (llvm::all_of(writes, storesTheSame)) times = 0;
    for (const Access *write : writes) scatters[write->base] = times;
  }
  return scatters;
}

} // namespace hpdlc
