#include "models/Signature.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Updates.h"
#include "effects/Variables.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {

std::vector<Parameter> parseSignature(StringRef signature) {
  static constexpr std::pair<StringRef, Parameter::Role> roles[] = {
      {"in:", Parameter::In},       {"out:", Parameter::Out},   {"sets:", Parameter::Sets},
      {"inout:", Parameter::InOut}, {"adds:", Parameter::Adds}, {"scales:", Parameter::Scales}};
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(signature, words);
  std::vector<Parameter> parameters;
  for (StringRef word : words) {
    Parameter &parameter = parameters.emplace_back();
    for (const auto &[prefix, role] : roles)
      if (word.consume_front(prefix)) parameter.role = role;
    parameter.real = word.consume_front("real:");
    std::tie(parameter.name, word) = word.split('[');
    std::size_t start = 0;
    for (std::size_t k = 0, depth = 0; k < word.size(); k++) {
      depth += (word[k] == '(') - (word[k] == ')');
      if (depth == 0 && (word[k] == ',' || word[k] == ']'))
        parameter.extents.push_back(word.slice(std::exchange(start, k + 1), k));
    }
  }
  return parameters;
}

void touchElements(Machine &m, Parameter::Role role, const Area &elements, const Expr *source) {
  const EffectLog::Mark mark = m.log.mark();
  const bool single = elements.address.sym.offset().constant().has_value();
  if (role == Parameter::Adds && needsUpdate(m, elements.address))
    update(m, elements, ir::Rule::Sum, false, source);
  else if (role != Parameter::Out && role != Parameter::Sets)
    touch(m, Access::Read, elements, source, true);
  if (role != Parameter::Plain && role != Parameter::In &&
      !(role == Parameter::Adds && needsUpdate(m, elements.address)))
    // Only after an error is a single result left as it was, so the iteration counts as having set it.
    touch(m, Access::Write, elements, source, role != Parameter::Sets && !(role == Parameter::Out && single));
  if (role == Parameter::Sets) return;
  for (Access &access : m.log.accessesSince(mark)) {
    access.partial |= !(role == Parameter::Out && single && access.base.kind() == Sym::Variable);
    access.folds = role != Parameter::In;
  }
}

Sym BoundCall::integer(StringRef name) {
  if (const auto known = values_.find(name); known != values_.end()) return known->second;
  const auto parameter = std::ranges::find(parameters_, name, &Parameter::name);
  HPDLC_ASSERT(parameter != parameters_.end());
  const Argument &argument = call_.arguments[parameter - parameters_.begin()];
  if (!argument.type->isPointerType() && !argument.type->isReferenceType())
    return values_[name] = argument.type->isIntegralOrEnumerationType() ? argument.value.sym : Sym::unknown();
  const auto *text =
      argument.expression ? dyn_cast<StringLiteral>(argument.expression->IgnoreParenCasts()) : nullptr;
  if (text && text->getLength() > 0) return values_[name] = text->getCodeUnit(0);
  const QualType held = argument.type->getPointeeType();
  return values_[name] =
             held->isIntegerType() ? load(m_, argument.value, held, call_.source).sym : Sym::unknown();
}

/// 1 if the option is this letter, in either case, or a constant of CBLAS that means the same.
Sym BoundCall::chosen(StringRef name, char letter) {
  constexpr int rowMajor = 101, noTranspose = 111, conjugateOnly = 114, left = 141;
  if (name == "layout" && std::ranges::count(parameters_, name, &Parameter::name) == 0) return 0;
  std::vector<std::int64_t> meanings{letter, llvm::toLower(letter)};
  if (name == "layout") meanings = {rowMajor};
  if (name == "side") meanings.push_back(left);
  // OpenBLAS also conjugates without transposing. Its letter for that is R, and its constant is a small r.
  if (name.starts_with("trans")) meanings.insert(meanings.end(), {noTranspose, conjugateOnly, 'R'});
  Sym any = 0;
  for (const std::int64_t meaning : meanings) any = either(any, Sym::apply(Fn::Eq, {integer(name), meaning}));
  return any;
}

Sym BoundCall::factor(StringRef &text) {
  if (text.consume_front("?")) return Sym::unknown();
  const StringRef word = text.take_while(llvm::isAlnum);
  text = text.drop_front(word.size());
  if (std::int64_t number = 0; !word.getAsInteger(10, number)) return number;
  if (text.consume_front("=")) {
    const Sym test = chosen(word, text.front());
    text = text.drop_front(2);
    const Sym first = extent(text);
    HPDLC_ASSERT(text.consume_front(":"));
    return select(test, first, extent(text));
  }
  if (!text.consume_front("(")) return integer(word);
  Sym value = extent(text);
  if (text.consume_front(",")) value = Sym::apply(word == "min" ? Fn::Min : Fn::Max, {value, extent(text)});
  HPDLC_ASSERT(text.consume_front(")"));
  return value;
}

Sym BoundCall::product(StringRef &text) {
  Sym value = factor(text);
  for (;;)
    if (text.consume_front("*"))
      value = value * factor(text);
    else if (text.consume_front("/"))
      value = Sym::apply(Fn::Div, {value, factor(text)});
    else
      return value;
}

Sym BoundCall::extent(StringRef &text) {
  Sym value = product(text);
  for (;;)
    if (text.consume_front("+"))
      value = value + product(text);
    else if (text.consume_front("-"))
      value = value - product(text);
    else
      return value;
}

Area BoundCall::elements(std::size_t position, QualType element) {
  std::vector<Sym> extents;
  for (StringRef text : parameters_[position].extents) {
    extents.push_back(extent(text));
    HPDLC_ASSERT(text.empty());
  }
  const StringRef next = position + 1 < parameters_.size() ? parameters_[position + 1].name : "";
  Sym index = 0;
  if (extents.size() == 2) {
    const Sym byRows = chosen("layout", 'R');
    index = m_.range(0, select(byRows, extents[0], extents[1]) - 1) * integer(next);
    index = index + m_.range(0, select(byRows, extents[1], extents[0]) - 1);
  } else if (extents.size() == 1) {
    // With a negative stride, a vector starts at the far end of the same elements.
    const Sym stride = next.starts_with("inc") || next.starts_with("stride") ? integer(next) : Sym(1);
    index = m_.range(0, extents[0] - 1) * Sym::apply(Fn::Max, {stride, stride * -1});
  }
  Value address = call_.arguments[position].value + index * sizeOf(m_, element);
  // A routine may be given a whole struct of numbers by its first member.
  if (!extents.empty()) address.field = nullptr;
  return {address, element};
}

} // namespace hpdlc
