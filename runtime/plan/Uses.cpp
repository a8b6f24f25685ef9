#include "plan/Uses.h"

#include "plan/Plan.h"

namespace hpdl {
Uses::Uses(Evaluator &evaluator, const Iterations &all) : evaluator_(evaluator), iterations_(all) {
  const std::vector<Access> &accesses = evaluator.footprint().accesses;
  targets_.resize(accesses.size());
  std::vector<std::vector<Reach>> reaches;
  std::vector<Run> unplaced;
  for (const Access &access : accesses)
    resolve(access, reaches.emplace_back(evaluator.reach(access, all)), unplaced);
  unplaced_ = Region(std::move(unplaced));
  groupUnknownBlocks();
  for (std::size_t k = 0; k < accesses.size(); ++k) append(accesses[k], reaches[k], false, all_);
}

int Uses::indexOf(const Block &block) {
  const auto [at, added] = blockAt_.try_emplace(block.start, static_cast<int>(blocks_.size()));
  if (added) blocks_.push_back(block);
  return at->second;
}

void Uses::resolve(const Access &access, const std::vector<Reach> &reaches, std::vector<Run> &unplaced) {
  auto &targets = targets_[&access - evaluator_.footprint().accesses.data()];
  const bool matters =
      (access.verb != Verb::Read && access.verb != Verb::Private && access.verb != Verb::Release) ||
      isRestored(access);
  Values offsets;
  bool exact = access.must || access.verb == Verb::Reduce || access.verb == Verb::With || resizes(access);
  for (const Reach &reach : reaches) {
    offsets.unite(reach.offsets);
    exact = exact && reach.offsets.exact;
  }
  for (const Reach &reach : reaches) {
    if (reach.pointers.unknown) {
      writesAnywhere_ |= matters;
      std::ranges::copy(evaluator_.surroundingsOf(access.pointer), std::back_inserter(unplaced));
    }
    for (Address pointer : reach.pointers.addresses) {
      if (pointer == 0 || targets.contains(pointer)) continue;
      const auto [block, before] = evaluator_.targetOf(access.pointer, pointer, offsets, access.width);
      const Run hull = hullOf(pointer, offsets, access.width);
      // A reduction is combined even if the code never gets to it, as it may not if it is given a constant.
      const bool isDoubtful = matters && exact && !access.must &&
                              (!block || (block->storage == Storage::Static && block->size < smallestSpread));
      if (isDoubtful && !evaluator_.memory().isWritable(hull.begin)) {
        writesAnywhere_ = true;
      } else if (block) {
        targets[pointer] = indexOf(*block);
        overruns_ |= access.must && exact && (hull & block->addresses()) != hull;
        if (before && !exact) before_.emplace(std::pair{&access, pointer}, indexOf(*before));
      } else if (!exact) {
        const bool stray =
            evaluator_.find(pointer) || evaluator_.find(hull.begin) || evaluator_.find(hull.end - 1);
        hasStrayPointer_ |= stray;
        writesAnywhere_ |= matters || (stray && access.verb == Verb::Private);
        if (stray || hull.size() > smallestSpread)
          unplaced.push_back(evaluator_.memory().surroundings(pointer, hull));
      } else if (matters) {
        // Only bytes that the program is known to touch may be touched here.
        targets[pointer] = static_cast<int>(blocks_.size());
        blocks_.push_back({hull.begin, hull.size(), Storage::Unknown});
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

void Uses::append(const Access &access, const std::vector<Reach> &reaches, bool keepsGaps,
                  std::vector<Use> &uses) const {
  const auto add = [&](const Reach &reach, Address pointer, int block) {
    const bool mayWiden =
        access.verb == Verb::Read || (access.verb == Verb::Write && !access.amidPointers && !access.must &&
                                      blocks_[block].storage != Storage::Unknown);
    const Block &holder = blocks_[block];
    const Run window = reach.spansRows || evaluator_.footprint().nodes[access.pointer].op == Op::Variable
                           ? holder.addresses()
                           : holder.windowOf(pointer, hullOf(pointer, reach.offsets, access.width));
    Pattern pattern(reach.offsets, pointer - window.begin, access.width, window.size(),
                    mayWiden && !keepsGaps);
    pattern.shift(window.begin - holder.start);
    if (!pattern.hull().empty()) uses.push_back({&access, block, pointer - holder.start, std::move(pattern)});
  };
  for (const Reach &reach : reaches)
    for (Address pointer : reach.pointers.addresses) {
      if (const auto found = target(access, pointer)) add(reach, pointer, found->first);
      if (const auto other = before_.find({&access, pointer}); other != before_.end())
        add(reach, pointer, other->second);
    }
}

/// The pointers of some iterations may be too many to list though those of all are not, since boxes can
/// overlap.
std::vector<Reach> Uses::reachOfPart(const Access &access, const Iterations &some) const {
  std::vector<Reach> reaches = evaluator_.reach(access, some);
  if (std::ranges::none_of(reaches, &Pointers::unknown, &Reach::pointers)) return reaches;
  reaches = evaluator_.reach(access, iterations_);
  for (Reach &reach : reaches) reach.offsets.exact = false;
  return reaches;
}

std::vector<Use> Uses::of(std::span<const Iterations> iterations,
                          const std::function<bool(const Access &)> &wanted) const {
  // What lies between iterations that are dealt out in turn belongs to other ranks.
  const auto hasGaps = [](const Box &box) { return box.depth > 1 || box.lattice() > 1; };
  std::vector<Use> uses;
  for (const Access &access : evaluator_.footprint().accesses) {
    if (!wanted(access)) continue;
    // Each of many sets of iterations would give the same bytes again.
    constexpr std::size_t many = 8;
    const auto whole = std::ranges::equal_range(all_, &access, {}, &Use::access);
    if (iterations.size() > many && std::ranges::any_of(whole, &Pattern::unbounded, &Use::pattern))
      uses.insert(uses.end(), whole.begin(), whole.end());
    else
      for (const Iterations &some : iterations)
        append(access, reachOfPart(access, some), std::ranges::any_of(some, hasGaps), uses);
  }
  return uses;
}

bool Uses::altersOwnLoads() const {
  const std::vector<Access> &accesses = evaluator_.footprint().accesses;
  if (std::ranges::none_of(accesses, &Access::altersLoads)) return false;
  const Region all = evaluator_.loaded(), indirect = evaluator_.loadedIndirectly();
  // Replicated code may write memory that the runtime does not know, such as the members of a local object.
  for (const Access &access : accesses) {
    if (!access.altersLoads || all.empty() || std::ranges::binary_search(all_, &access, {}, &Use::access))
      continue;
    for (const Reach &reach : evaluator_.reach(access, {}))
      for (const Address pointer : reach.pointers.addresses)
        if (const Run hull = hullOf(pointer, reach.offsets, access.width);
            hull.size() <= smallestSpread && indirect.overlaps(hull))
          return true;
  }
  return std::ranges::any_of(all_, [&](const Use &use) {
    const Block &block = blocks_[use.block];
    const Region &loaded = use.access->verb == Verb::Read ? indirect : all;
    if (!use.access->altersLoads || !loaded.overlaps(block.addresses())) return false;
    return use.pattern.region().shifted(block.start).overlaps(loaded);
  });
}

Region hullsOf(std::span<const Use *const> uses) {
  std::vector<Run> hulls;
  hulls.reserve(uses.size());
  for (const Use *use : uses) hulls.push_back(use->pattern.hull());
  return Region(std::move(hulls));
}

Region regionOf(std::span<const Use *const> uses, Run window) {
  if (uses.size() <= 1) return uses.empty() ? Region() : uses[0]->pattern.region(window);
  return regionOf(uses.first(uses.size() / 2), window) | regionOf(uses.subspan(uses.size() / 2), window);
}

} // namespace hpdl
