#include "sites/FootprintBuilder.h"

#include "basic/Types.h"
#include "sites/Clauses.h"
#include "sites/Fields.h"
#include "sites/Nans.h"
#include "sites/ShiftedPointers.h"

#include <llvm/ADT/StringExtras.h>

namespace hpdlc {
namespace {

constexpr std::size_t mostGuards = 4;

/// Whether the runtime's sets are exact for it: each varying value stands once, scaled by an invariant.
bool isExact(Sym value, std::set<Sym> &seen, std::set<std::int64_t> &loops) {
  std::set<Sym> atoms;
  for (const Sym::Term &term : value.terms()) {
    if (llvm::count_if(term.factors, [](Sym factor) { return !factor.invariant(); }) > 1) return false;
    for (Sym factor : term.factors)
      if (!factor.invariant()) atoms.insert(factor);
  }
  return llvm::all_of(atoms, [&](Sym atom) {
    if (!seen.insert(atom).second) return false;
    if (atom.kind() == Sym::Range)
      return loops.insert(atom.tag()).second &&
             llvm::all_of(atom.operands(), [](Sym end) { return end.invariant(); });
    const bool passesOn = atom.is(Fn::Wrap) || (atom.kind() == Sym::Load && atom.type().isPointer());
    return atom.kind() == Sym::Index ||
           (passesOn && llvm::all_of(atom.operands(), [&](Sym part) { return isExact(part, seen, loops); }));
  });
}

/// Turns `first[i] + range(0, end[i] - first[i])` into `range(first[i], end[i])`. The runtime does not relate
/// the two mentions, and would add the greatest start to the greatest length.
Sym withStartsInRanges(Sym offset) {
  for (const Sym::Term &term : offset.terms()) {
    if (term.factors.size() != 1 || term.factors[0].kind() != Sym::Range || term.coefficient < 0) continue;
    const Sym range = term.factors[0];
    const std::vector<Sym> &ends = range.operands();
    Sym start = 0;
    for (const Sym::Term &part : ends[1].terms())
      if (const Sym atom = part.factors.size() == 1 ? part.factors[0] : Sym(0);
          !atom.invariant() && offset.coefficientOf(atom) == Sym(part.coefficient) * -term.coefficient)
        start = start - atom * part.coefficient;
    if (start != 0 && ends[0].invariant())
      return offset + (Sym::range(start + ends[0], start + ends[1], ends[2], static_cast<int>(range.tag())) -
                       range - start) *
                          term.coefficient;
  }
  return offset;
}

} // namespace

FootprintBuilder::FootprintBuilder(const Interpreter &interpreter, llvm::ArrayRef<Access> accesses,
                                   std::vector<const clang::LambdaExpr *> &pinned)
    : interpreter_(interpreter), pinned_(pinned) {
  for (const Access &access : accesses) {
    if (!access.altersLoads()) continue;
    altered_.insert(access.base);
    if (isAlwaysCurrent(access.base)) watch(access);
  }
}

void FootprintBuilder::watch(const Access &write) {
  const clang::VarDecl *variable = interpreter_.names().variableAt(write.base);
  if (!variable || !interpreter_.program().escapes(variable)) return;
  Access whole = write;
  if (!write.isCell()) whole.offset = Sym::unknown();
  // A variable needs one line for all its elements.
  watched_.emplace(write.isCell() ? write.address() : write.base - 1, whole);
}

/// The analysis follows a variable by its name, and does not know that a pointer may lead to it.
void FootprintBuilder::addWatchedVariables() {
  const bool loadsIndirectly = llvm::any_of(footprint().nodes, [&](const ir::Node &node) {
    return (node.op == ir::Op::Load || node.op == ir::Op::LoadPointer) &&
           footprint().nodes[node.a].op != ir::Op::Variable;
  });
  for (auto &[address, write] : watched_) {
    if (!loadsIndirectly || !canName(write.base) || copies_.contains(write.base)) continue;
    write.path.clear();
    write.partial = true;
    write.amidPointers = false;
    add(ir::Verb::Read, write);
  }
}

Sym FootprintBuilder::computable(Sym value) const {
  if (const auto known = computable_.find(value); known != computable_.end()) return known->second;
  return computable_[value] = value.rewrite([&](Sym atom) {
    const bool pointer = atom.base() != 0;
    bool known = true;
    switch (atom.kind()) {
    case Sym::Input:
    case Sym::Variable: known = interpreter_.names().isNamed(atom); break;
    case Sym::Local:
    case Sym::Settled:
    case Sym::Function: known = false; break;
    // The runtime would find that the code changes what it loads, and give up on all of it.
    case Sym::Load:
      known = pointer || atom.invariant() || !altered_.contains(atom.operands()[0]);
      [[fallthrough]];
    case Sym::Apply:
      known &= !atom.is(Fn::Select) || !pointer;
      // Several powers of two are no set that the runtime can hold.
      known &= !atom.is(Fn::Shr) || atom.operands()[0] != std::int64_t{1} << 62 || atom.invariant();
      known &= llvm::none_of(atom.operands(), [](Sym part) { return part.base().kind() == Sym::Unknown; });
      if (atom.is(Fn::Wrap) && atom.type().bits() == 32)
        atom.operands()[0].forEachAtom([&](Sym part) {
          known &= part.kind() != Sym::Unknown || atom.operands()[0].coefficientOf(part) == 0;
        });
      break;
    default: break;
    }
    return known ? atom : pointer ? Sym::unknownPointer() : Sym::unknown();
  });
}

bool FootprintBuilder::canName(Sym pointer) const {
  return computable(pointer).base().kind() != Sym::Unknown;
}

bool FootprintBuilder::isAlwaysCurrent(Sym base) const {
  if (base.kind() != Sym::Variable) return false;
  const Root &root = interpreter_.names().rootOf(base);
  if (root.declaration == ir::Declaration::Object) return true;
  if (!root.variable) return false;
  const clang::QualType type = root.variable->getType();
  return !type->isReferenceType() && ((!isAggregate(type) && !type->isVectorType()) ||
                                      neverChanges(type, interpreter_.program().context));
}

std::vector<Sym> FootprintBuilder::guards(const Access &access, bool &complete) const {
  std::vector<Sym> kept;
  for (Sym condition : access.path) {
    if (condition.kind() == Sym::Runs) {
      // An empty range empties the access, if the access uses it.
      const Sym counted = condition.operands()[1];
      const bool used = llvm::any_of(counted.terms(), [&](const Sym::Term &term) {
        return term.factors.size() == 1 && term.factors[0].kind() == Sym::Range &&
               withoutWraps(access.offset).coefficientOf(withoutWraps(term.factors[0])) != 0;
      });
      if (used) continue;
      condition = condition.operands()[0] == 1 ? Sym::unknown() : condition.operands()[0];
    }
    bool usable = kept.size() < mostGuards;
    condition.forEachAtom([&](Sym atom) {
      usable &=
          atom.kind() != Sym::Runs && (atom.kind() != Sym::Load || !altered_.contains(atom.operands()[0]));
    });
    usable &= !computable(condition).has(Sym::Uncertain | Sym::Inner);
    if (usable) kept.push_back(condition);
    complete &= usable && condition.invariant();
  }
  return kept;
}

bool FootprintBuilder::isMust(const Access &access) const {
  bool complete = !access.partial;
  guards(access, complete);
  std::set<Sym> seen;
  std::set<std::int64_t> loops;
  return complete && isExact(computable(access.address()), seen, loops);
}

std::string FootprintBuilder::claim(std::string wanted) {
  const auto plain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; };
  if (wanted.empty() || !llvm::all_of(wanted, plain) || !ir::isFreeName(wanted + ".1")) wanted = "value";
  std::string name = wanted;
  for (int number = 1; !ir::isFreeName(name) || !taken_.insert(name).second; number++)
    name = wanted + "." + std::to_string(number);
  return name;
}

ir::Expr FootprintBuilder::argument(Sym atom) {
  Root root = interpreter_.names().rootOf(atom);
  HPDLC_ASSERT(root.declaration);
  if (const auto copy = copies_.find(atom); copy != copies_.end()) {
    root.argument.kind = FootprintArgument::Copy;
    root.argument.writeOnly = copy->second;
  }
  if (root.declaration == ir::Declaration::Stack) stackArrays_.push_back(root.variable);
  result_.arguments.push_back(root.argument);
  return named_[atom] = footprint().declareArgument(*root.declaration, claim(root.name));
}

ir::Expr FootprintBuilder::atom(Sym atom) {
  if (const auto known = named_.find(atom); known != named_.end()) return known->second;
  if (atom.kind() == Sym::Input || atom.kind() == Sym::Variable) return argument(atom);
  if (atom.kind() == Sym::Unknown || (atom.kind() == Sym::Runs && atom.operands()[0] == 1))
    return footprint().add({});
  if (atom.kind() == Sym::Runs) return polynomial(atom.operands()[0]);
  HPDLC_ASSERT(atom.kind() == Sym::Range || atom.kind() == Sym::Load || atom.kind() == Sym::Apply);
  ir::Node node;
  node.op = atom.kind() == Sym::Range   ? ir::Op::Range
            : atom.kind() == Sym::Apply ? atom.function()
            : atom.type().isPointer()   ? ir::Op::LoadPointer
                                        : ir::Op::Load;
  if (atom.type().isNumber()) node.type = atom.type().number();
  for (const auto &[slot, operand] : llvm::zip(std::array{&node.a, &node.b, &node.c}, atom.operands()))
    *slot = polynomial(operand);
  const ir::Expr value = footprint().add(node);
  if (atom.kind() != Sym::Load) return value;
  const clang::LambdaExpr *lambda = interpreter_.names().closureAt(atom.operands()[0] + atom.operands()[1]);
  if (lambda && !llvm::is_contained(pinned_, lambda)) pinned_.push_back(lambda);
  if (!atom.invariant()) return value;
  return named_[atom] = footprint().declareLet(claim(interpreter_.names().labelOf(atom)), value);
}

ir::Expr FootprintBuilder::polynomial(Sym value) {
  // Each varying value is written once, with all that multiplies it: the runtime does not relate two
  // mentions.
  std::vector<std::pair<std::vector<Sym>, Sym>> groups;
  for (const Sym::Term &term : value.terms()) {
    std::vector<Sym> varying;
    Sym scale = term.coefficient;
    for (Sym factor : term.factors)
      if (factor.invariant())
        scale = scale * factor;
      else
        varying.push_back(factor);
    const auto group =
        llvm::find_if(groups, [&](const auto &one) { return !varying.empty() && one.first == varying; });
    if (group == groups.end())
      groups.emplace_back(varying, scale);
    else
      group->second = group->second + scale;
  }
  const auto combine = [&](ir::Op op, ir::Expr a, ir::Expr b) {
    return a == ir::noExpr ? b : footprint().add({.op = op, .a = a, .b = b});
  };
  ir::Expr total = ir::noExpr;
  for (const auto &[varying, scale] : groups) {
    const std::vector<Sym::Term> &terms = scale.terms();
    std::vector<ir::Expr> factors;
    const bool negative = terms.size() == 1 && terms[0].coefficient < 0;
    if (terms.size() > 1) {
      factors.push_back(polynomial(scale));
    } else {
      if (terms[0].coefficient == INT64_MIN) return footprint().add({});
      const std::int64_t size = std::abs(terms[0].coefficient);
      if (size != 1 || (terms[0].factors.empty() && varying.empty()))
        factors.push_back(footprint().number(size));
      for (const Sym factor : terms[0].factors) factors.push_back(atom(factor));
    }
    for (const Sym factor : varying) factors.push_back(atom(factor));
    if (negative && total == ir::noExpr)
      factors[0] = combine(ir::Op::Subtract, footprint().number(0), factors[0]);
    ir::Expr product = ir::noExpr;
    for (const ir::Expr factor : factors) product = combine(ir::Op::Multiply, product, factor);
    total = combine(negative ? ir::Op::Subtract : ir::Op::Add, total, product);
  }
  return total == ir::noExpr ? footprint().number(0) : total;
}

void FootprintBuilder::passByCopy(Sym variable, bool writeOnly) {
  // The checker must see the user's accesses, and none of a copy's.
  if (isChecked(interpreter_.program().context)) return;
  const auto [copy, added] = copies_.emplace(variable, writeOnly);
  copy->second &= writeOnly;
}

void FootprintBuilder::add(ir::Verb verb, const Access &access, Flags flags) {
  ir::Access line{.verb = verb, .width = access.width};
  if (verb == ir::Verb::Update || verb == ir::Verb::Reduce)
    std::tie(line.rule, line.type) = std::pair(access.rule.value(), access.type.number());
  line.must = flags.must || isMust(access);
  line.takesNan = access.takesNan && (verb == ir::Verb::Update || verb == ir::Verb::Reduce);
  line.uniform = flags.uniform;
  line.readModifyWrite = flags.readModifyWrite || (verb == ir::Verb::Write && access.sharesBytes);
  line.inPlace = flags.inPlace;
  line.copied = flags.copied;
  std::tie(line.total, line.perRow) = std::pair(access.total, access.perRow);
  line.unvouched = flags.unvouched;
  line.mayMeet = flags.mayMeet;
  line.sameValue = flags.sameValue;
  line.amidPointers = access.kind != Access::Read && access.amidPointers;
  line.altersLoads = access.altersLoads() && !copies_.contains(access.base);
  bool complete = true;
  std::vector<Sym> conditions = guards(access, complete);
  // A cell of a variable is there whether or not the code gets to it.
  if (access.isCell() && access.base.kind() == Sym::Variable && isAlwaysCurrent(access.base) &&
      verb != ir::Verb::Scratch)
    conditions.clear();
  line.pointer = expression(access.base);
  line.offset = expression(withStartsInRanges(access.offset));
  if (!conditions.empty()) line.when = expression(conjunction(conditions));
  if (line.rule == ir::Rule::Running) line.step = expression(*access.stored);
  if (flags.times) line.times = expression(*flags.times);
  std::vector<std::size_t> &alike =
      lines_[llvm::hash_combine(hashOf(footprint(), line.pointer), hashOf(footprint(), line.offset))];
  const auto repeats = [&](std::size_t earlier) {
    return ir::isSame(footprint(), footprint().accesses[earlier], line);
  };
  // A companion belongs to the line before it, and the two lines of a copy to each other.
  const bool paired = verb == ir::Verb::With || line.copied ||
                      (!footprint().accesses.empty() && footprint().accesses.back().copied);
  if (!paired && llvm::any_of(alike, repeats)) return;
  alike.push_back(footprint().accesses.size());
  line.text = excerpt(access.source, interpreter_.program().context);
  footprint().accesses.push_back(std::move(line));
  // Addresses that are sure to be touched show which allocation they are in.
  const ir::Access &added = footprint().accesses.back();
  const auto showsPlace = [&](std::size_t earlier) {
    const ir::Access &other = footprint().accesses[earlier];
    return other.must && other.when == ir::noExpr &&
           ir::isSame(footprint(), other.pointer, footprint(), added.pointer) &&
           ir::isSame(footprint(), other.offset, footprint(), added.offset);
  };
  if (added.must || llvm::any_of(alike, showsPlace)) return;
  // As in `end[-1 - k[i]]`, where the pointer cannot be the start of its array.
  const bool countsBack = access.offset.has(Sym::Uncertain) &&
                          llvm::all_of(withoutWraps(access.offset).terms(),
                                       [](const Sym::Term &term) { return term.coefficient < 0; });
  const Shifts shifts = shiftsOn(interpreter_, computable(access.address()));
  footprint().shifts |= countsBack || shifts.variables;
  footprint().shiftsBlocks |= shifts.blocks;
}

bool FootprintBuilder::addRead(const Access &access) {
  if (isAlwaysCurrent(access.base) || access.type.isPointer()) return true;
  if (!canName(access.base)) return false;
  Access read = access;
  read.kind = Access::Read;
  if (read.isCell()) { // Guards would only make many lines of one.
    read.path.clear();
    read.partial = true;
  }
  add(ir::Verb::Read, read);
  return true;
}

void FootprintBuilder::addContainer(const Resized &container, bool temporary) {
  for (Access use : container.uses) {
    if (use.isCell()) use.path.clear();
    add(*use.resize->verb, use, {.uniform = temporary});
  }
}

std::optional<Refusal> FootprintBuilder::addBehaviour(const Effects &effects,
                                                      llvm::function_ref<bool(Sym)> isExempt) {
  const clang::ASTContext &context = interpreter_.program().context;
  footprint().effects = effects.external();
  footprint().usesErrno = effects.usesErrno;
  // Inside a `try` block, these would have to run serially for the sake of a failed allocation.
  const bool costly =
      effects.proxied || (effects.external() && llvm::any_of(footprint().accesses, [](const ir::Access &one) {
                            return one.verb == ir::Verb::String || one.verb == ir::Verb::Vector;
                          }));
  footprint().throws = context.getLangOpts().CXXExceptions &&
                       (effects.thrower() || effects.hasUnknownCode() || (effects.rarelyThrows && !costly));
  for (const Access &access : effects.accesses)
    if (access.takesNan && mayHideNan(access, interpreter_.program()))
      return Refusal{{Reason::OrderedResult, excerpt(access.source, context)}, access.source};
  std::set<Sym> seen;
  for (const auto &[stream, source, anyBuffer] : effects.printings) {
    if (!seen.insert(stream).second || (isExempt && isExempt(stream))) continue;
    if (interpreter_.state().isDirty(widthOf(stream.base()), nullptr))
      return Refusal{Reason::LeavesWidth, source};
    // The runtime always looks at the standard streams.
    const clang::VarDecl *variable = interpreter_.names().variableAt(stream.base());
    if (variable && variable->isInStdNamespace()) continue;
    if (!computable(stream).invariant())
      return Refusal{{Reason::UnknownStream, excerpt(source, context)}, source};
    addStream(stream);
  }
  return std::nullopt;
}

void FootprintBuilder::addStream(Sym address) {
  footprint().streams.push_back({expression(address.base()), expression(address.offset())});
}

void FootprintBuilder::addIndex(Sym index, Sym from, Sym step) {
  const ir::Expr first = expression(from), stride = expression(step);
  named_[index] = footprint().declareIndex(claim(index.name()), first, stride);
}

void FootprintBuilder::addTeam(const OpenMpOrigin &origin) {
  if (origin.asserted) return;
  result_.arguments.push_back({FootprintArgument::Integer, origin.size});
  footprint().team = footprint().declareArgument(ir::Declaration::Integer, claim("threads"));
}

void FootprintBuilder::addGeneratedTemporary(const std::string &name) {
  result_.arguments.push_back({FootprintArgument::Variable, name});
  const ir::Expr variable = footprint().declareArgument(ir::Declaration::Object, claim(name));
  footprint().accesses.push_back({.verb = ir::Verb::Scratch,
                                  .width = sizeof(int),
                                  .pointer = variable,
                                  .offset = footprint().number(0),
                                  .uniform = true,
                                  .text = name});
}

SiteFootprint FootprintBuilder::finish() {
  addWatchedVariables();
  if (!isChecked(interpreter_.program().context)) joinFields(footprint());
  if (const std::string fault = ir::verify(footprint()); !fault.empty())
    llvm::report_fatal_error(llvm::Twine("hpdlc has built a faulty footprint: ") + fault);
  return std::move(result_);
}

} // namespace hpdlc
