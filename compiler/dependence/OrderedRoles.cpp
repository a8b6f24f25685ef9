#include "dependence/OrderedRoles.h"

#include "basic/Types.h"
#include "dependence/Hints.h"
#include "dependence/NestDistances.h"

namespace hpdlc {
namespace {

std::set<Sym> rangesIn(Sym offset) {
  std::set<Sym> ranges;
  offset.forEachAtom([&](Sym atom) {
    if (atom.kind() == Sym::Range) ranges.insert(atom);
  });
  return ranges;
}

/// Every byte that it covers, if those are few and do not vary.
std::optional<std::set<std::int64_t>> bytesOf(const Access &access) {
  constexpr std::size_t most = 1 << 14;
  if (access.width > std::int64_t{most}) return std::nullopt;
  Sym rest = withoutWraps(access.offset);
  std::set<std::int64_t> bytes;
  for (std::int64_t at = 0; at < access.width; at++) bytes.insert(rest.constantPart() + at);
  for (const Sym range : rangesIn(rest)) {
    const auto rate = rest.coefficientOf(range).constant(), first = range.operands()[0].constant(),
               last = range.operands()[1].constant(), step = range.operands()[2].constant();
    if (!rate || !first || !last || step.value_or(0) == 0 || std::abs(*last - *first) > std::int64_t{most})
      return std::nullopt;
    std::set<std::int64_t> all;
    for (std::int64_t value = *first; *step > 0 ? value <= *last : value >= *last; value += *step) {
      for (const std::int64_t byte : bytes) all.insert(byte + *rate * value);
      if (all.size() > most) return std::nullopt;
    }
    bytes = std::move(all);
    rest = rest - range * *rate;
  }
  return rest.constant() ? std::optional(bytes) : std::nullopt;
}

/// Whether the write fills one stretch, in which the read lies.
bool spans(const Access &write, const Access &read) {
  const Sym offset = withoutWraps(write.offset);
  const std::set<Sym> ranges = rangesIn(offset);
  if (ranges.size() != 1) return false;
  const Sym range = *ranges.begin();
  const auto stride = (offset.coefficientOf(range) * range.operands()[2]).constant();
  const auto filled = extentOf(offset, write.width), wanted = extentOf(withoutWraps(read.offset), read.width);
  // If the loop over that stretch does not run, there is nothing in it to read.
  Access unlooped = write;
  std::erase_if(unlooped.path, [&](Sym condition) {
    return condition.kind() == Sym::Runs && withoutWraps(condition.operands()[1]).mentions(range);
  });
  return stride && std::abs(*stride) == write.width && filled && wanted && happensWith(unlooped, read) &&
         filled->first.gapTo(wanted->first) >= 0 && wanted->second.gapTo(filled->second) >= 0;
}

/// Whether the same iteration is sure to have set all that this access, which is one of `accesses`, reads.
bool isSetFirst(const Access &read, const std::vector<Access> &accesses) {
  if (read.isCell() && read.written == Written::Yes) return true;
  std::optional<std::set<std::int64_t>> missing = bytesOf(read);
  for (const Access &write : llvm::ArrayRef(accesses.data(), &read)) {
    if (write.kind != Access::Write || write.base != read.base || write.partial) continue;
    if (write.offset == read.offset && write.width >= read.width && happensWith(write, read)) return true;
    const auto isUnfinished = [&](Sym range) {
      return range.tag() > 0 && static_cast<std::size_t>(range.tag()) <= sharedLoops(write, read);
    };
    if (llvm::any_of(rangesIn(write.offset), isUnfinished)) continue;
    if (spans(write, read)) return true;
    if (const auto bytes = missing && happensWith(write, read) ? bytesOf(write) : std::nullopt)
      for (const std::int64_t byte : *bytes) missing->erase(byte);
  }
  return missing && missing->empty();
}

class OrderedRoles {
public:
  OrderedRoles(const Interpreter &interpreter, std::vector<Access> &accesses, const Directive &directive,
               const Clauses &clauses, const std::vector<Iterations> &loops)
      : interpreter_(interpreter), accesses_(accesses), directive_(directive), clauses_(clauses),
        loops_(loops) {}

  std::variant<std::vector<Role>, Refusal> run() {
    // Once an update has become a write, so do the other updates of its array.
    const auto isLeft = [&](const Access &one) { return one.kind == Access::Update && isElement(one); };
    std::vector<Role> roles = takeElements();
    while (llvm::any_of(accesses_, isLeft)) roles = takeElements();
    std::vector<Access> others;
    llvm::copy_if(accesses_, std::back_inserter(others), [&](const Access &access) {
      return access.kind != Access::Read ? !isElement(access) : llvm::none_of(roles, [&](const Role &role) {
        return mayShareElements(role.access, access);
      });
    });
    auto assigned = assignRoles(interpreter_, std::move(others), directive_, clauses_, loops_);
    if (const auto *refusal = std::get_if<Refusal>(&assigned)) return *refusal;
    for (Role &role : std::get<Roles>(assigned).all) {
      if (auto refusal = prove(role)) return *refusal;
      // Each rank has its own extreme so far, and would make the write too often.
      for (const Role &element : roles)
        if (element.kind == Role::Write && element.access.extreme == role.access.address())
          return Refusal{
              {Reason::CarriedValue, textOf(role.access)}, role.access.source, element.access.source};
      role.readModifyWrite = role.inPlace = false;
      roles.push_back(role);
    }
    for (const Role &role : roles)
      if (auto refusal = role.kind == Role::Write ? checkDistances(role.access) : std::nullopt)
        return *refusal;
    return roles;
  }

private:
  std::string textOf(const Access &access) const {
    return excerpt(access.source, interpreter_.program().context);
  }

  static bool isNamedBy(const std::vector<Access> &clauses, const Access &access) {
    return llvm::any_of(clauses, [&](const Access &clause) { return clause.mayOverlap(access); });
  }

  /// Whether it changes an array at a place that goes with the iteration, and is no part of a reduction.
  bool isElement(const Access &access) const {
    const auto moves = [&](const Iterations &loop) { return access.address().mentions(loop.index); };
    if (llvm::none_of(loops_, moves) || isNamedBy(clauses_.privates, access) ||
        isNamedBy(clauses_.reductions, access))
      return false;
    return access.kind == Access::Write ||
           (llvm::all_of(loops_, moves) && !access.address().has(Sym::Uncertain) &&
            haveBoundedDistance(access, access, loops_)) ||
           llvm::any_of(accesses_, [&](const Access &other) {
             return other.extreme == access.address() ||
                    (other.kind != Access::Update && mayShareElements(access, other));
           });
  }

  std::vector<Role> takeElements() {
    std::vector<Role> roles;
    std::vector<Access> split;
    for (Access access : accesses_) {
      if (access.kind != Access::Read && isElement(access)) {
        if (access.kind == Access::Update) split.emplace_back(access).kind = Access::Read;
        // An update such as `if (e > m) m = e` need not write.
        access.partial |= access.kind == Access::Update;
        access.kind = Access::Write;
        roles.push_back({Role::Write, access});
      }
      split.push_back(std::move(access));
    }
    accesses_ = std::move(split);
    return roles;
  }

  /// A read of what the role changes must not see another iteration's work.
  std::optional<Refusal> prove(const Role &role) const {
    const Access &write = role.access;
    if (isNamedBy(clauses_.privates, write)) return std::nullopt;
    const bool combined = role.kind == Role::Reduce || role.kind == Role::Update;
    // The strips of a pipeline are not in the order that decides between zeros of both signs.
    if (role.kind == Role::Update && loops_.size() > 1 && write.type.isFloating() &&
        write.rule != ir::Rule::Sum)
      return Refusal{{Reason::OrderedResult, textOf(write)}, write.source};
    if (role.kind == Role::Reduce && (!directive_.openMp || directive_.openMp->asserted) &&
        isNamedBy(clauses_.reductions, write))
      return std::nullopt;
    for (const Access &read : accesses_) {
      const bool isOwnUpdate = read.kind == Access::Update && (combined || role.kind == Role::Write);
      if (read.kind == Access::Write || isOwnUpdate || !mayShareElements(write, read) ||
          (!combined && isSetFirst(read, accesses_)))
        continue;
      return Refusal{{Reason::CarriedValue, textOf(read)},
                     read.source,
                     write.source,
                     combined || role.kind == Role::Write || read.isCell()
                         ? Hint()
                         : suggestPrivate(interpreter_, directive_, write)};
    }
    return std::nullopt;
  }

  std::optional<Refusal> checkDistances(const Access &write) const {
    if (write.cannotTravel || write.sharesBytes)
      return Refusal{{Reason::CannotTravel, textOf(write)}, write.source};
    for (const Access &other : accesses_) {
      if (!mayShareElements(write, other)) continue;
      if (!haveBoundedDistance(write, other, loops_))
        return Refusal{{Reason::UnboundedDistance, textOf(other)}, other.source, write.source};
      if (const auto distance = loops_.size() == 1 ? distanceBetween(write, other, loops_) : std::nullopt;
          distance && (*distance)[0] != 0)
        return Refusal{
            {Reason::NoInnerLoop, loops_[0].index.name(), textOf(other)}, other.source, write.source};
    }
    return std::nullopt;
  }

  const Interpreter &interpreter_;
  std::vector<Access> &accesses_;
  const Directive &directive_;
  const Clauses &clauses_;
  const std::vector<Iterations> &loops_;
};

} // namespace

std::variant<std::vector<Role>, Refusal>
assignOrderedRoles(const Interpreter &interpreter, std::vector<Access> &accesses, const Directive &directive,
                   const Clauses &clauses, const std::vector<Iterations> &loops) {
  return OrderedRoles(interpreter, accesses, directive, clauses, loops).run();
}

std::size_t sharedLoops(const Access &a, const Access &b) {
  return std::ranges::mismatch(a.loops, b.loops).in1 - a.loops.begin();
}

bool happensWith(const Access &sure, const Access &access) {
  return llvm::all_of(sure.path, [&](Sym condition) { return llvm::is_contained(access.path, condition); });
}

std::optional<std::pair<Sym, Sym>> extentOf(Sym offset, std::int64_t width) {
  std::pair<Sym, Sym> extent{offset, offset + width};
  for (const Sym range : rangesIn(offset)) {
    const auto rate = offset.coefficientOf(range).constant(), step = range.operands()[2].constant();
    if (rate.value_or(0) == 0 || !step) return std::nullopt;
    const bool rises = (*rate > 0) == (*step > 0);
    extent.first = extent.first + (range.operands()[rises ? 0 : 1] - range) * *rate;
    extent.second = extent.second + (range.operands()[rises ? 1 : 0] - range) * *rate;
  }
  if (!rangesIn(extent.first).empty() || !rangesIn(extent.second).empty()) return std::nullopt;
  return extent;
}

} // namespace hpdlc
