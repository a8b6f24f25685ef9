#include "sites/Explain.h"

#include "basic/Types.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {
namespace {

struct Need {
  enum Kind { Nothing, Halo, Apart, Indexed, Common, Transpose, Everything } kind = Nothing;
  std::int64_t width = 0;
  /// The halo's width is known only at run time, or it wraps or is clamped.
  bool bends = false;
  const Expr *source = nullptr;
  /// The rows by which it is off in every iteration, as far as those are not a constant.
  Sym shift = 0;
};

/// The part of the address that picks the row: for a table of rows, the place in the table.
Sym rowPart(const Access &access) {
  const bool byRow = access.base.kind() == Sym::Load && access.base.has(Sym::Iterated | Sym::Inner);
  return withoutWraps(byRow ? access.base.operands()[1] : access.offset);
}

/// Whether an inner loop takes longer steps through the array than the shared loop does.
bool walksColumns(const Access &access, Sym index) {
  const Sym offset = rowPart(access), rate = offset.coefficientOf(index);
  if (rate == 0) return withoutWraps(access.offset).coefficientOf(index) != 0 && offset.has(Sym::Inner);
  bool longer = false;
  offset.forEachAtom([&](Sym atom) {
    const auto ratio = atom.kind() == Sym::Range ? quotient(offset.coefficientOf(atom), rate) : std::nullopt;
    const bool vla = atom.kind() == Sym::Range && rate.constant() && offset.coefficientOf(atom) != 0 &&
                     !offset.coefficientOf(atom).constant();
    longer |= vla || (ratio && std::abs(ratio->constant().value_or(2)) > 1);
  });
  return longer;
}

/// Whether only index arrays leave the offset open, so that the runtime can bound it by scanning them.
bool isIndexed(const Access &access, Sym index, const std::set<Sym> &altered) {
  bool known = access.offset.mentions(index) && !access.base.mentions(index);
  access.offset.forEachAtom([&](Sym atom) {
    known &= atom.kind() != Sym::Unknown &&
             !(atom.kind() == Sym::Load && (atom.operands()[0].mentions(index) ||
                                            (!atom.invariant() && altered.contains(atom.operands()[0]))));
  });
  return known;
}

Need needOf(const Access &read, const Access *anchor, Sym index, const std::set<Sym> &altered) {
  const Sym offset = rowPart(read);
  if (isUnbounded(offset) && !(offset.coefficientOf(index) != 0 && !isUnbounded(offset.rewrite([](Sym atom) {
                                 return atom.is(Fn::Max) ? Sym(0) : atom;
                               }))))
    return {isIndexed(read, index, altered) ? Need::Indexed : Need::Everything, 0, false, read.source};
  if (!read.address().mentions(index)) return {Need::Common, 0, false, read.source};
  if (anchor && walksColumns(read, index) != walksColumns(*anchor, index))
    return {Need::Transpose, 0, false, read.source};
  const Sym rate = offset.coefficientOf(index);
  if (rate == 0) return {offset.mentions(index) ? Need::Halo : Need::Nothing, 0, true, read.source};
  if (!rate.terms().empty() && rate.terms()[0].coefficient < 0)
    return {Need::Transpose, 0, false, read.source};

  // The rows by which the subscript strays from the iteration's own, at either end of its inner loops.
  Need need;
  for (int end : {0, 1}) {
    const Sym stray = (offset - rate * index).rewrite([&](Sym atom) {
      const bool table = atom.is(Fn::Max) && atom.operands()[0].constant() &&
                         atom.operands()[1].is(Fn::Min) && atom.has(Sym::Uncertain);
      if (table && !isUnbounded(atom)) return end ? atom.operands()[1].operands()[1] : atom.operands()[0];
      if (atom.kind() != Sym::Range) return atom;
      return quotient(offset.coefficientOf(atom), rate) || offset.coefficientOf(atom) == 0
                 ? atom.operands()[end]
                 : Sym(0);
    });
    for (const Sym::Term &term : stray.terms()) {
      Sym product = term.coefficient;
      for (Sym factor : term.factors) product = product * factor;
      if (rate.constant() && product.constant()) {
        const std::int64_t bytes = *product.constant(), row = *rate.constant();
        // Within a row of numbers, a few elements to the left are still that row.
        const std::int64_t rows = offset.has(Sym::Inner) ? (bytes + (bytes < 0 ? -row : row) / 2) / row
                                                         : (bytes < 0 ? bytes - row + 1 : bytes) / row;
        need.width = std::max(need.width, std::abs(rows));
      } else if (const auto rows = quotient(product, rate)) {
        need.width = std::max(need.width, std::abs(rows->constant().value_or(0)));
        need.bends |= !rows->constant() && rows->has(Sym::Inner | Sym::Iterated);
        if (!rows->constant() && end == 0) need.shift = need.shift + *rows;
      }
    }
  }
  need.kind = need.width || need.bends ? Need::Halo : Need::Nothing;
  need.source = read.source;
  return need;
}

std::string describe(const Need &need, const Scope &scope) {
  switch (need.kind) {
  case Need::Nothing: return "moves only if it is not split as the loop is";
  case Need::Halo:
    return (need.bends ? "needs a halo, as far as " + scope.quote(need.source) + " reaches"
                       : "needs a halo of width " + std::to_string(need.width)) +
           ", and more if it is not split as the loop is";
  case Need::Apart:
    return "is used at places that may lie far apart, such as " + scope.quote(need.source) +
           ", and moves unless one rank has them all";
  case Need::Indexed: return "needs the range that this rank's indices cover in " + scope.quote(need.source);
  case Need::Common: return "is needed on every rank, as far as " + scope.quote(need.source) + " reaches";
  case Need::Transpose:
    return "needs a transpose for " + scope.quote(need.source) + ", unless it is split that way";
  default: return "needs everything, because nothing bounds " + scope.quote(need.source);
  }
}

/// For a write or an update whose elements other ranks may change too.
std::string describeMerge(const Role &role, Sym index, const std::set<Sym> &altered, const Scope &scope) {
  const Access &write = role.access;
  const bool updates = role.kind == Role::Update, unbounded = isUnbounded(write.offset);
  const std::string rule = updates ? " (" + std::string(ir::nameOf(*write.rule)) + ")" : "",
                    place = scope.quote(write.source);
  if (unbounded && isIndexed(write, index, altered))
    return " is merged" + rule + " over the ranges that each rank's indices cover in " + place;
  if (unbounded && !updates && !write.base.mentions(index) && write.offset.coefficientOf(index) != 0)
    return " is guessed to stay in the iteration's own row in " + place +
           ", and is merged from all ranks if it does not, or if the loop reads it";
  if (unbounded) return " is merged from all ranks" + rule + ", because nothing bounds " + place;
  if (!updates) return "";
  return write.address().mentions(index)
             ? " is merged" + rule + " where ranks change the same elements"
             : " is merged from all ranks" + rule + ", as far as " + place + " reaches";
}

std::string describe(const Role &role, const std::string &name, Sym index, const std::set<Sym> &altered,
                     const Scope &scope) {
  const std::string what = role.access.isCell() && role.access.field ? scope.quote(role.access.source) : name;
  switch (role.kind) {
  case Role::Write:
  case Role::Update: {
    const std::string merge = describeMerge(role, index, altered, scope);
    return merge.empty() ? "" : name + merge;
  }
  case Role::Reduce:
    if (role.access.rule == ir::Rule::Running) return what + " is a running index";
    return what + " is a reduction (" + std::string(ir::nameOf(*role.access.rule)) + ")";
  case Role::With: return what + " goes with the reduction";
  case Role::Scratch: return what + " is a temporary, and keeps the last iteration's value";
  default:
    return what + (role.readModifyWrite
                       ? " is taken to be restored by each iteration; if it is not, the loop is undone"
                       : " is a temporary");
  }
}

} // namespace

void explain(Scope &scope, const Interpreter &interpreter, const Effects &effects, const Directive &directive,
             const std::vector<Role> &roles, const std::vector<Iterations> &loops,
             const std::map<int, std::int64_t> &limits, const Stmt *readsAnything) {
  if (!scope.request.explain) return;
  const Sym index = loops[0].index;
  auto nameOf = [&](const Access &access) {
    const std::string label = interpreter.names().labelOf(access.base);
    return label == "first" || label == "this" ? scope.quote(access.source) : "'" + label + "'";
  };
  auto follows = [&](const Access &access) {
    return access.address().mentions(index) && !isUnbounded(rowPart(access));
  };
  const Access *anchor = nullptr;
  std::set<Sym> temporaries;
  for (const Role &role : roles) {
    if (!anchor && role.kind == Role::Write && follows(role.access)) anchor = &role.access;
    if (role.kind != Role::Write && !role.access.field) temporaries.insert(role.access.base);
  }
  for (const Access &access : effects.accesses)
    if (!anchor && access.kind == Access::Read && follows(access)) anchor = &access;

  std::string split = directive.schedule == Directive::Cyclic    ? "dealt out in turn"
                      : directive.schedule == Directive::Dynamic ? "handed out on demand"
                      : directive.schedule == Directive::Static || !anchor
                          ? "cut into blocks"
                          : "split as " + nameOf(*anchor) + " is, by " + scope.quote(anchor->source);
  if (loops.size() > 1) split += ", over " + std::to_string(loops.size()) + " collapsed loops";
  if (loops.size() < directive.collapse)
    split += " (the other loops are not a rectangle, or their order matters)";
  std::vector<std::string> lines{"the loop over '" + index.name() + "' is " + split};
  for (const auto &[depth, limit] : limits)
    lines.push_back("it runs serially if '" + loops[depth].index.name() + "' takes more than " +
                    std::to_string(limit) + " values, since iterations would then meet");

  std::vector<const LambdaExpr *> unused;
  const FootprintBuilder builder(interpreter, effects.accesses, unused);
  llvm::MapVector<std::string, Need, std::map<std::string, unsigned>> needs;
  std::set<Sym> altered;
  for (const Access &access : effects.accesses)
    if (access.altersLoads()) altered.insert(access.base);
  std::map<std::string, Sym> shifts;
  for (const Access &access : effects.accesses) {
    if (temporaries.contains(access.base) || builder.isAlwaysCurrent(access.base) || access.isCell())
      continue;
    Need need = needOf(access, anchor, index, altered);
    if (need.kind <= Need::Halo && !need.bends &&
        shifts.try_emplace(nameOf(access), need.shift).first->second != need.shift)
      need.kind = Need::Apart;
    else if (access.kind != Access::Read)
      continue;
    Need &most = needs[nameOf(access)];
    if (std::tie(need.kind, need.bends, need.width) > std::tie(most.kind, most.bends, most.width))
      most = need;
  }
  for (const auto &[name, need] : needs) lines.push_back(name + " " + describe(need, scope));
  for (const Role &role : roles)
    if (std::string line = describe(role, nameOf(role.access), index, altered, scope);
        !line.empty() && !llvm::is_contained(lines, line))
      lines.push_back(line);
  if (readsAnything)
    lines.push_back("all spread data is gathered on every rank, because " + scope.quote(readsAnything) +
                    " may read anything" +
                    (directive.writes && !directive.reads ? "; a 'reads' clause would help" : ""));
  if (effects.external()) lines.emplace_back("its output, files and exits are put in order at its end");
  scope.remark(directive.location, llvm::join(lines, "\n  "));
}

} // namespace hpdlc
