#include "entry/Aliases.h"

#include "execute/Program.h"
#include "tiles/Grids.h"

namespace hpdl {
namespace {

bool isUnvouchedWrite(const Access &access) {
  return access.unvouched && (access.verb == Verb::Write || access.verb == Verb::Update);
}

Region hullsOf(Evaluator &evaluator, const Access &access, const Counts &counts) {
  std::vector<Run> runs;
  for (const Reach &reach : evaluator.reach(access, allIterations(counts))) {
    if (reach.pointers.unknown) return Region(allAddresses);
    for (const Address pointer : reach.pointers.addresses) {
      Run hull = hullOf(pointer, reach.offsets, access.width);
      if (const auto block = evaluator.targetOf(access.pointer, pointer, reach.offsets, access.width).only())
        hull = hull & block->addresses();
      if (!hull.empty()) runs.push_back(hull);
    }
  }
  return Region(std::move(runs));
}

} // namespace

bool mayMeetThroughAliases(const char *text, const Counts &counts, std::va_list list) {
  const RuntimeCall call;
  const Statement &statement = call->statementOf(text);
  const Footprint &footprint = statement.footprint();
  const std::vector<Access> &accesses = footprint.accesses;
  if (std::ranges::none_of(accesses, isUnvouchedWrite)) return false;
  // In an iteration, what the footprint loads may be out of date.
  if (call.caller() == Context::Apart && runningTimeLoop == nullptr) return true;

  const std::vector<Int> arguments = readArguments(footprint, list);
  tiles::Grids memory(call->comm.size() > 1 ? &call->arrays : nullptr, statement.site());
  Evaluator evaluator(footprint, arguments, memory);
  // Other ranks may have no threads, and so not get here.
  evaluator.stopFetching();
  std::vector<Region> hulls;
  hulls.reserve(accesses.size());
  for (const Access &access : accesses) hulls.push_back(hullsOf(evaluator, access, counts));
  const auto mayBeAliases = [&](Expr a, Expr b) {
    return !isSame(footprint, a, footprint, b) &&
           (footprint.nodes[a].op != Op::Variable || footprint.nodes[b].op != Op::Variable);
  };
  for (std::size_t write = 0; write < accesses.size(); ++write)
    for (std::size_t other = 0; isUnvouchedWrite(accesses[write]) && other < accesses.size(); ++other)
      if (mayBeAliases(accesses[write].pointer, accesses[other].pointer) &&
          hulls[write].overlaps(hulls[other]))
        return true;
  return false;
}

} // namespace hpdl
