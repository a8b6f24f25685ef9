#include "dependence/Condense.h"

#include <llvm/ADT/STLExtras.h>

namespace hpdlc {
namespace {

/// All that an access says, but for its offset, the value that it stores and its place in the source.
auto kindOf(const Access &one) {
  return std::tuple(one.base, one.kind, one.width, one.type, one.rule, one.takesNan, one.partial, one.alike,
                    one.field, one.amidPointers, one.cannotTravel, one.sharesBytes, one.written, one.folds,
                    one.declared, one.path);
}
using Kind = decltype(kindOf(Access()));

bool isOrdinary(const Access &access) { return !access.resize && !access.extreme; }

} // namespace

void dropRepetitions(std::vector<Access> &accesses) {
  std::set<std::tuple<Sym, std::optional<Sym>, Kind>> seen;
  std::erase_if(accesses, [&](const Access &access) {
    // How often an extreme is updated matters, and so does what is read between two writes that data places.
    const bool counts = access.kind != Access::Read && ((access.kind == Access::Update && access.isCell()) ||
                                                        access.address().has(Sym::Uncertain));
    return isOrdinary(access) && !counts &&
           !seen.emplace(access.offset, access.stored, kindOf(access)).second;
  });
}

void rollUp(std::vector<Access> &accesses, const std::vector<Iterations> &loops) {
  constexpr std::size_t shortestRun = 32;
  if (accesses.size() < shortestRun) return;
  std::map<std::pair<Sym, Kind>, std::map<std::int64_t, Access *>> families;
  for (Access &access : accesses) {
    const auto moves = [&](const Iterations &loop) {
      return withoutWraps(access.offset).coefficientOf(loop.index) != 0;
    };
    if (isOrdinary(access) && !access.address().has(Sym::Uncertain) && llvm::any_of(loops, moves))
      families[{access.offset.variablePart(), kindOf(access)}].emplace(access.offset.constantPart(), &access);
  }
  std::vector<bool> gone(accesses.size());
  for (const auto &[kind, byOffset] : families) {
    const std::vector<std::pair<std::int64_t, Access *>> members(byOffset.begin(), byOffset.end());
    for (std::size_t first = 0, end = 0; first + 1 < members.size(); first = end - 1) {
      const std::int64_t stride = members[first + 1].first - members[first].first;
      for (end = first + 2; end < members.size() && members[end].first - members[end - 1].first == stride;)
        end++;
      if (end - first < shortestRun) continue;
      const auto slice = llvm::ArrayRef(members).slice(first, end - first);
      const auto run = llvm::make_second_range(slice);
      Access *kept = *std::min_element(run.begin(), run.end());
      for (const Access *member : run) gone[member - accesses.data()] = member != kept;
      kept->offset = kind.first + members[first].first +
                     Sym::range(0, static_cast<std::int64_t>(end - first - 1), 1, INT_MIN) * stride;
      if (kept->stored) kept->stored = Sym::unknown();
      end++;
    }
  }
  std::erase_if(accesses, [&](const Access &access) { return gone[&access - accesses.data()]; });
}

} // namespace hpdlc
