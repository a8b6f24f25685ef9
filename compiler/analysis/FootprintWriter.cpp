#include "analysis/FootprintWriter.h"

#include "analysis/Site.h"
#include "analysis/Types.h"

#include <llvm/ADT/StringExtras.h>

namespace hpdl {
namespace {

constexpr std::size_t mostGuards = 4;

constexpr llvm::StringRef reservedWords =
    "int pointer static stack object let index from step range div mod udiv umod shr band min max lt ult eq "
    "not both "
    "select distance at when read write update scratch private reduce with release must uniform "
    "amid_pointers alters_loads "
    "read_modify_write sum product "
    "and or xor all any greater less greater_equal less_equal fmax fmin flag last_index anything effects "
    "schedule "
    "cyclic "
    "dynamic spread axis block whole rows bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 f80 c32 c64 c80";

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
    const bool passesOn =
        atom.name().starts_with("wrap_") || (atom.kind() == Sym::Load && atom.name() == "pointer");
    return atom.kind() == Sym::Index ||
           (passesOn && llvm::all_of(atom.operands(), [&](Sym part) { return isExact(part, seen, loops); }));
  });
}

} // namespace

FootprintWriter::FootprintWriter(const Interpreter &interpreter,
                                 std::vector<const clang::LambdaExpr *> &pinned)
    : interpreter_(interpreter), pinned_(pinned) {
  for (llvm::StringRef word : llvm::split(reservedWords, ' ')) taken_.insert(word.str());
  for (const Access &access : interpreter.effects().accesses)
    if (access.steers()) steered_.insert(access.base);
}

Sym FootprintWriter::computable(Sym value) const {
  return value.rewrite([&](Sym atom) {
    const bool pointer = atom.base() != 0;
    bool known = true;
    switch (atom.kind()) {
    case Sym::Input:
    case Sym::Variable: known = !interpreter_.rootOf(atom).verb.empty(); break;
    case Sym::Local:
    case Sym::Settled:
    case Sym::Function: known = false; break;
    // The runtime would find that the code changes what it loads, and give up on all of it.
    case Sym::Load:
      known = pointer || atom.invariant() || !steered_.contains(atom.operands()[0]);
      [[fallthrough]];
    case Sym::Apply:
      known &= !atom.is("select") || !pointer;
      known &= llvm::none_of(atom.operands(), [](Sym part) { return part.base().kind() == Sym::Unknown; });
      if (atom.name().starts_with("wrap_") && atom.name().ends_with("32"))
        atom.operands()[0].forEachAtom([&](Sym part) {
          known &= part.kind() != Sym::Unknown || atom.operands()[0].coefficientOf(part) == 0;
        });
      break;
    default: break;
    }
    return known ? atom : pointer ? Sym::unknownPointer() : Sym::unknown();
  });
}

bool FootprintWriter::canName(Sym pointer) const { return computable(pointer).base().kind() != Sym::Unknown; }

bool FootprintWriter::isAlwaysCurrent(Sym base) const {
  if (base.kind() != Sym::Variable) return false;
  const Root &root = interpreter_.rootOf(base);
  if (root.verb == "object") return true;
  if (!root.variable) return false;
  const clang::QualType type = root.variable->getType();
  return !type->isReferenceType() && (!isAggregate(type) || type.isConstant(interpreter_.program().context));
}

std::vector<Sym> FootprintWriter::guards(const Access &access, bool &complete) const {
  std::vector<Sym> kept;
  for (Sym condition : access.path) {
    if (condition.is("runs")) {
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
      usable &= !atom.is("runs") && (atom.kind() != Sym::Load || !steered_.contains(atom.operands()[0]));
    });
    usable &= !computable(condition).has(Sym::Uncertain | Sym::Inner);
    if (usable) kept.push_back(condition);
    complete &= usable && condition.invariant();
  }
  return kept;
}

bool FootprintWriter::isSure(const Access &access) const {
  bool complete = !access.partial;
  guards(access, complete);
  std::set<Sym> seen;
  std::set<std::int64_t> loops;
  return complete && isExact(computable(access.address()), seen, loops);
}

std::string FootprintWriter::claim(Sym atom, std::string wanted) {
  const auto plain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; };
  if (wanted.empty() || !llvm::all_of(wanted, plain) || wanted.starts_with("load_") ||
      wanted.starts_with("wrap_") || wanted.starts_with("fft_"))
    wanted = "value";
  std::string name = wanted;
  for (int number = 1; !taken_.insert(name).second; number++) name = wanted + "." + std::to_string(number);
  return names_[atom] = name;
}

std::string FootprintWriter::printAtom(Sym atom) {
  if (const auto known = names_.find(atom); known != names_.end()) return known->second;
  if (atom.kind() == Sym::Unknown) return "?";
  if (atom.kind() == Sym::Index) return claim(atom, atom.name());
  if (atom.kind() == Sym::Input || atom.kind() == Sym::Variable) {
    Root root = interpreter_.rootOf(atom);
    if (const auto copy = copies_.find(atom); copy != copies_.end()) {
      root.argument.kind = Footprint::Argument::Copy;
      root.argument.writeOnly = copy->second;
    }
    if (root.verb == "stack") stackArrays_.push_back(root.variable);
    footprint_.arguments.push_back(root.argument);
    footprint_.lines.push_back(root.verb + " " + claim(atom, root.name));
    return names_[atom];
  }
  std::vector<std::string> operands;
  for (Sym operand : atom.operands()) operands.push_back(printComputable(operand));
  const std::string function = atom.kind() == Sym::Range  ? "range"
                               : atom.kind() == Sym::Load ? "load_" + atom.name()
                                                          : atom.name();
  if (function == "runs") return operands[0] == "1" ? "?" : operands[0];
  std::string text = function + "(" + llvm::join(operands, ", ") + ")";
  if (atom.kind() != Sym::Load) return text;
  const clang::LambdaExpr *lambda = interpreter_.closureAt(atom.operands()[0], atom.operands()[1]);
  if (lambda && !llvm::is_contained(pinned_, lambda)) pinned_.push_back(lambda);
  if (!atom.invariant()) return text;
  lets_.push_back("let " + claim(atom, interpreter_.labelOf(atom)) + " = " + text);
  return names_[atom];
}

std::string FootprintWriter::printComputable(Sym value) {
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
  std::string text;
  for (const auto &[varying, scale] : groups) {
    const std::vector<Sym::Term> terms = scale.terms();
    std::vector<std::string> factors;
    const bool negative = terms.size() == 1 && terms[0].coefficient < 0;
    if (terms.size() > 1) {
      factors.push_back("(" + printComputable(scale) + ")");
    } else {
      const std::uint64_t size =
          negative ? 0 - static_cast<std::uint64_t>(terms[0].coefficient) : terms[0].coefficient;
      if (size > INT64_MAX) return "?";
      if (size != 1 || (terms[0].factors.empty() && varying.empty())) factors.push_back(std::to_string(size));
      for (Sym factor : terms[0].factors) factors.push_back(printAtom(factor));
    }
    for (Sym factor : varying) factors.push_back(printAtom(factor));
    text += (text.empty() ? negative ? "-" : "" : negative ? " - " : " + ") + llvm::join(factors, "*");
  }
  return text.empty() ? "0" : text;
}

std::string FootprintWriter::print(Sym value) { return printComputable(computable(value)); }

void FootprintWriter::passByCopy(Sym variable, bool writeOnly) {
  // The checker must see the user's accesses, and none of a copy's.
  if (isChecked(interpreter_.program().context)) return;
  const auto [copy, added] = copies_.emplace(variable, writeOnly);
  copy->second &= writeOnly;
}

void FootprintWriter::add(const std::string &verb, const Access &access, const std::string &flags) {
  std::string line = verb + " at " + print(access.base) + ", ";
  line += print(access.offset);
  bool complete = true;
  const std::vector<Sym> conditions = guards(access, complete);
  // A cell of a variable is there whether or not the code gets to it.
  if (!conditions.empty() &&
      !(access.isCell() && access.base.kind() == Sym::Variable && isAlwaysCurrent(access.base)))
    line += " when " + print(conjunction(conditions));
  if (isSure(access)) line += " must";
  line += flags;
  if (access.kind != Access::Read && access.holes) line += " amid_pointers";
  if (access.steers() && !copies_.contains(access.base)) line += " alters_loads";
  // A companion belongs to the line before it, so it is never a repetition.
  if (said_.insert(line).second || verb.starts_with("with"))
    lines_.push_back(line + " # " + excerpt(access.source, interpreter_.program().context));
}

bool FootprintWriter::addRead(const Access &access) {
  if (isAlwaysCurrent(access.base) || access.type == "pointer") return true;
  if (!canName(access.base)) return false;
  Access read = access;
  read.kind = Access::Read;
  if (read.isCell()) { // Guards would only make many lines of one.
    read.path.clear();
    read.partial = true;
  }
  add("read " + std::to_string(access.width), read);
  return true;
}

void FootprintWriter::addLine(const std::string &line) {
  // What an index needs must come before it, and it before whatever varies.
  (line.starts_with("index") ? lets_ : lines_).push_back(line);
}

Footprint FootprintWriter::finish() {
  llvm::append_range(footprint_.lines, lets_);
  llvm::append_range(footprint_.lines, lines_);
  return std::move(footprint_);
}

} // namespace hpdl
