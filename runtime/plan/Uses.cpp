#include "plan/Uses.h"

#include "plan/Plan.h"

namespace hpdl {
namespace {

/// Not every local array is known. A pointer that counts from 1 in such an array may lie in the last element
/// of one that is, and the end of such an array may be its start.
bool mayMeanAnotherLocal(Address pointer, const Values &offsets, const Block &block) {
  const Int room = block.start + block.size - pointer;
  if (block.storage == Storage::Heap || offsets.empty() || pointer < block.start || room <= 0) return false;
  if (pointer == block.start) return offsets.high() < 0;
  return offsets.low() >= room || (offsets.high() >= room && room <= std::min<Int>(offsets.lattice(), 64));
}

} // namespace

Uses::Uses(Evaluator &evaluator, const Iterations &all) : evaluator_(evaluator) {
  const std::vector<Access> &accesses = evaluator.footprint().accesses;
  targets_.resize(accesses.size());
  std::vector<std::vector<Reach>> reaches;
  for (const Access &access : accesses) resolve(access, reaches.emplace_back(evaluator.reach(access, all)));
  groupUnknownBlocks();
  for (std::size_t k = 0; k < accesses.size(); ++k) append(accesses[k], reaches[k], all_);
}

int Uses::indexOf(const Block &block) {
  const auto [at, added] = blockAt_.try_emplace(block.start, static_cast<int>(blocks_.size()));
  if (added) blocks_.push_back(block);
  return at->second;
}

void Uses::resolve(const Access &access, const std::vector<Reach> &reaches) {
  auto &targets = targets_[&access - evaluator_.footprint().accesses.data()];
  const bool matters =
      access.verb != Verb::Read && access.verb != Verb::Private && access.verb != Verb::Release;
  Values offsets;
  bool exact = access.must || access.verb == Verb::Reduce || access.verb == Verb::With || resizes(access);
  for (const Reach &reach : reaches) {
    offsets.unite(reach.offsets);
    exact = exact && reach.offsets.exact;
  }
  for (const Reach &reach : reaches) {
    if (reach.pointers.unknown) (matters ? writesAnywhere_ : readsAnything_) = true;
    for (Address pointer : reach.pointers.addresses) {
      if (pointer == 0 || targets.contains(pointer)) continue;
      const bool sure = access.must && exact;
      std::optional<Block> block = evaluator_.blockOf(access.pointer, pointer, offsets, sure);
      if (!sure && (access.verb == Verb::Read || isWrite(access)))
        for (const Block &other :
             evaluator_.alternatives(access.pointer, pointer, offsets, block, matters ? 1 : smallestSpread)) {
          if (block)
            alternatives_.emplace(std::pair{&access, pointer}, indexOf(other));
          else
            block = other;
        }
      if (block && !sure && isWrite(access) &&
          evaluator_.footprint().nodes[access.pointer].op != Op::Variable &&
          !alternatives_.contains({&access, pointer}) && mayMeanAnotherLocal(pointer, offsets, *block))
        writesAnywhere_ = true;
      if (block) {
        targets[pointer] = indexOf(*block);
      } else if (matters && exact) {
        // Only bytes that the program is known to touch may be touched here.
        targets[pointer] = static_cast<int>(blocks_.size());
        blocks_.push_back(
            {pointer + offsets.low(), offsets.high() - offsets.low() + access.width, Storage::Unknown});
      } else if (matters) {
        writesAnywhere_ = true;
      } else if (!sure && evaluator_.mayReachHeap(pointer, offsets)) {
        readsAnything_ = true;
      }
    }
  }
}

/// Aliases of memory whose extent is not known become one block: the one that appeared first.
void Uses::groupUnknownBlocks() {
  std::vector<int> unknown;
  for (int k = 0; k < std::ssize(blocks_); ++k)
    if (blocks_[k].storage == Storage::Unknown) unknown.push_back(k);
  std::ranges::sort(unknown, {}, [&](int k) { return blocks_[k].start; });
  std::unordered_map<int, int> representatives;
  for (auto first = unknown.begin(), last = first; first != unknown.end(); first = last) {
    Run hull = blocks_[*first].addresses();
    for (++last; last != unknown.end() && blocks_[*last].start < hull.end; ++last)
      hull = hull.joined(blocks_[*last].addresses());
    const int representative = *std::min_element(first, last);
    for (auto member = first; member != last; ++member) representatives[*member] = representative;
    blocks_[representative] = {hull.begin, hull.size(), Storage::Unknown};
  }
  if (representatives.empty()) return;
  for (auto &targets : targets_)
    for (auto &[pointer, block] : targets)
      if (representatives.contains(block)) block = representatives[block];
}

std::optional<std::pair<int, Int>> Uses::target(const Access &access, Address pointer) const {
  const auto &targets = targets_[&access - evaluator_.footprint().accesses.data()];
  const auto at = targets.find(pointer);
  if (at == targets.end()) return std::nullopt;
  return std::pair{at->second, pointer - blocks_[at->second].start};
}

void Uses::append(const Access &access, const std::vector<Reach> &reaches, std::vector<Use> &uses) const {
  const auto add = [&](const Reach &reach, Address pointer, int block) {
    const bool mayWiden = access.verb == Verb::Read ||
                          (access.verb == Verb::Write && !access.amidPointers &&
                           (widensSureWrites_ || !access.must) && blocks_[block].storage != Storage::Unknown);
    const Int origin = pointer - blocks_[block].start;
    Pattern pattern(reach.offsets, origin, access.width, blocks_[block].size, mayWiden);
    if (!pattern.hull().empty()) uses.push_back({&access, block, origin, std::move(pattern)});
  };
  for (const Reach &reach : reaches)
    for (Address pointer : reach.pointers.addresses) {
      if (const auto found = target(access, pointer)) add(reach, pointer, found->first);
      for (auto [other, end] = alternatives_.equal_range({&access, pointer}); other != end; ++other)
        add(reach, pointer, other->second);
    }
}

std::vector<Use> Uses::of(std::span<const Iterations> iterations,
                          const std::function<bool(const Access &)> &wanted) const {
  std::vector<Use> uses;
  for (const Access &access : evaluator_.footprint().accesses) {
    if (!wanted(access)) continue;
    // Each of many sets of iterations would give the same bytes again.
    constexpr std::size_t many = 8;
    const auto whole = std::ranges::equal_range(all_, &access, {}, &Use::access);
    if (iterations.size() > many && std::ranges::any_of(whole, &Pattern::unbounded, &Use::pattern))
      uses.insert(uses.end(), whole.begin(), whole.end());
    else
      for (const Iterations &some : iterations) append(access, evaluator_.reach(access, some), uses);
  }
  return uses;
}

bool Uses::altersOwnLoads() const {
  if (std::ranges::none_of(all_, [](const Use &use) { return use.access->altersLoads; })) return false;
  const Region loaded = evaluator_.loaded();
  return std::ranges::any_of(all_, [&](const Use &use) {
    const Block &block = blocks_[use.block];
    if (!use.access->altersLoads || !loaded.overlaps(block.addresses())) return false;
    const Region inside = loaded & Region(block.addresses());
    std::vector<Run> hits;
    for (Run run : inside.runs())
      use.pattern.appendRuns({run.begin - block.start, run.end - block.start}, hits);
    return !hits.empty();
  });
}

Region regionOf(std::span<const Use *const> uses, Run window) {
  std::vector<Run> runs;
  for (const Use *use : uses) use->pattern.appendRuns(window, runs);
  return Region(std::move(runs));
}

} // namespace hpdl
