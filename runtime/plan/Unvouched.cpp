#include "plan/Unvouched.h"

#include "plan/PlanBuilder.h"

namespace hpdl {
namespace {

using Group = std::vector<const Use *>;

bool isTemporary(const Access &access) {
  return access.verb == Verb::Scratch || access.verb == Verb::Private || access.verb == Verb::With;
}

bool isCombined(const Access &access) { return access.verb == Verb::Update || access.verb == Verb::Reduce; }

/// Whether it does not matter in which order the two change an element.
bool commute(const Footprint &footprint, const Access &a, const Access &b) {
  return (isCombined(a) && isCombined(b)) ||
         (a.sameValue && b.sameValue && isSame(footprint, a.pointer, footprint, b.pointer));
}

/// An access without bounds is also planned in the variable that ends where its pointer is, but hardly is
/// there. A `read` that alters loads only marks a variable, and is no access of the code's.
bool isAfterthought(const Use &use, const Uses &uses) {
  return (use.pattern.unbounded() && use.origin == uses.blocks()[use.block].size) ||
         (use.access->verb == Verb::Read && use.access->altersLoads);
}

bool overlap(const Use &a, const Use &b) {
  const Run common = a.pattern.hull() & b.pattern.hull();
  return !common.empty() && a.pattern.region(common).overlaps(b.pattern.region(common));
}

/// A read has no Use in memory whose extent is not known, so only its hull shows where it goes.
bool mayBeReadElsewhere(Evaluator &evaluator, const Access &write, const Block &block,
                        const Iterations &all) {
  const Footprint &footprint = evaluator.footprint();
  for (const Access &read : footprint.accesses) {
    const bool isOwn =
        isSame(footprint, read.pointer, footprint, write.pointer) &&
        (isTemporary(write) || (!write.mayMeet && isSame(footprint, read.offset, footprint, write.offset)));
    if (read.verb != Verb::Read || isOwn) continue;
    for (const Reach &reach : evaluator.reach(read, all))
      for (const Address pointer : reach.pointers.addresses)
        if (!evaluator.find(pointer) &&
            !(hullOf(pointer, reach.offsets, read.width) & block.addresses()).empty())
          return true;
  }
  return false;
}

Group those(const Group &uses, const auto &wanted) {
  Group some;
  std::ranges::copy_if(uses, std::back_inserter(some), [&](const Use *use) { return wanted(*use->access); });
  return some;
}

} // namespace

Unvouched::Unvouched(Evaluator &evaluator, const Uses &uses, const Counts &counts)
    : footprint_(evaluator.footprint()),
      coversAll_(footprint_.team != noExpr && evaluator.integers(footprint_.team).single() <= 1) {
  if (std::ranges::none_of(footprint_.accesses, [&](const Access &access) { return covers(access); })) return;
  std::vector<Group> byBlock(uses.blocks().size());
  for (const Use &use : uses.all())
    if (!isAfterthought(use, uses)) byBlock[use.block].push_back(&use);
  for (const Use &use : uses.all()) {
    if (!covers(*use.access) || (resizes(*use.access) && use.access->uniform) || isAfterthought(use, uses))
      continue;
    const Block &block = uses.blocks()[use.block];
    if (block.storage != Storage::Object &&
        (footprint_.anything || uses.unplaced().overlaps(block.addresses())))
      suspect_ = hopeless_ = use.access;
    if (block.storage == Storage::Unknown &&
        mayBeReadElsewhere(evaluator, *use.access, block, allIterations(counts)))
      suspect_ = hopeless_ = use.access;
    // A footprint leaves out what looks only at the size of a container.
    if (resizes(*use.access)) suspect_ = hopeless_ = use.access;
    if (hopeless_ != nullptr) return;
    examine(byBlock[use.block], use);
  }
}

void Unvouched::examine(const Group &uses, const Use &write) {
  const Access &access = *write.access;
  if (isTemporary(access)) {
    // The compiler has seen that each iteration sets what it reads, but only through this pointer.
    const auto isAlias = [&](const Use *other) {
      const Expr pointer = other->access->pointer;
      return (footprint_.nodes[pointer].sources | footprint_.nodes[access.pointer].sources) == 0 &&
             !isSame(footprint_, pointer, footprint_, access.pointer) && overlap(write, *other);
    };
    if (std::ranges::any_of(uses, isAlias)) suspect_ = hopeless_ = &access;
    return;
  }
  // To compare all pairs would take longer than to look at each rank.
  constexpr std::size_t many = 32;
  const auto mayMeet = [&](const Use *other) {
    if (commute(footprint_, access, *other->access)) return false;
    const bool isSameElement = other->origin == write.origin && other->access->width <= access.width &&
                               isSame(footprint_, access.pointer, footprint_, other->access->pointer) &&
                               isSame(footprint_, access.offset, footprint_, other->access->offset);
    return isSameElement ? access.mayMeet : overlap(write, *other);
  };
  if (blocks_.contains(write.block) || (uses.size() <= many && std::ranges::none_of(uses, mayMeet))) return;
  blocks_.insert(write.block);
  suspect_ = &access;
}

void Unvouched::checkRanks(PlanBuilder &builder) const {
  if (hopeless_ != nullptr) return builder.refuse(*hopeless_, Reason::Unvouched);
  std::set<const Access *> wanted;
  for (const int block : blocks_)
    for (const Use *use : builder.blocks[block].uses) wanted.insert(use->access);

  // What the ranks so far touch. Accesses whose order does not matter make one class.
  struct Class {
    const Access *first;
    Region bytes;
  };
  const auto conflict = [&](const Access &a, const Access &b) {
    return ((covers(a) && !isTemporary(a)) || (covers(b) && !isTemporary(b))) && !commute(footprint_, a, b);
  };
  const auto areAlike = [&](const Access &a, const Access &b) {
    return a.verb == b.verb && covers(a) == covers(b) &&
           (a.sameValue || b.sameValue ? commute(footprint_, a, b) : true);
  };
  std::map<int, std::vector<Class>> earlier;
  for (int rank = 0; rank < builder.ranks.size && !blocks_.empty(); ++rank) {
    const std::vector<Use> uses = builder.uses.of(builder.plan.schedule->iterationsOf(rank),
                                                  [&](const Access &one) { return wanted.contains(&one); });
    std::map<int, Group> byBlock;
    for (const Use &use : uses)
      if (blocks_.contains(use.block) && !isAfterthought(use, builder.uses))
        byBlock[use.block].push_back(&use);
    for (auto &[block, left] : byBlock) {
      std::vector<Class> mine, &others = earlier[block];
      while (!left.empty()) {
        const Access &first = *left[0]->access;
        mine.push_back(
            {&first, regionOf(those(left, [&](const Access &one) { return areAlike(first, one); }))});
        std::erase_if(left, [&](const Use *use) { return areAlike(first, *use->access); });
      }
      for (const Class &one : mine)
        for (const Class &other : others)
          if (conflict(*one.first, *other.first) && one.bytes.overlaps(other.bytes))
            return builder.refuse(covers(*one.first) ? *one.first : *other.first, Reason::Unvouched);
      for (Class &one : mine) {
        const auto known = std::ranges::find_if(
            others, [&](const Class &other) { return areAlike(*one.first, *other.first); });
        if (known == others.end())
          others.push_back(std::move(one));
        else
          known->bytes |= one.bytes;
      }
    }
  }
}

} // namespace hpdl
