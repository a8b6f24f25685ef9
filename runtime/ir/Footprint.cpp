#include "ir/Footprint.h"

#include "ir/Vocabulary.h"

namespace hpdl::ir {

Int sizeOf(Type type) {
  constexpr auto sizes = std::to_array<Int>(
      {1, 2, 4, 8, 1, 2, 4, 8, 1, 16, 16, 4, 8, sizeof(long double), 16, 8, 16, 2 * sizeof(long double)});
  return sizes[static_cast<std::size_t>(type)];
}

std::string_view nameOf(Footprint::Kind kind) { return kindNames[static_cast<std::size_t>(kind)]; }
std::string_view nameOf(Type type) { return typeNames[static_cast<std::size_t>(type)]; }
std::string_view nameOf(Rule rule) { return ruleNames[static_cast<std::size_t>(rule)]; }
std::string_view nameOf(Verb verb) { return verbNames[static_cast<std::size_t>(verb)]; }

bool isFreeName(std::string_view text) {
  const auto among = [&](const auto &...lists) { return (lookUp<std::size_t>(lists, text) || ...); };
  const auto callsIt = [&](const Function &function) {
    return function.name.ends_with('_') ? text.starts_with(function.name) : text == function.name;
  };
  return !text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, isWordPart) &&
         !among(clauseNames, declarationNames, verbNames, ruleNames, typeNames, flagNames, traitNames,
                otherWords) &&
         std::ranges::none_of(functions, callsIt);
}

bool isSame(const Footprint &left, Expr a, const Footprint &right, Expr b) {
  if (a == noExpr || b == noExpr || (&left == &right && a == b)) return a == b;
  const Node &x = left.nodes[a], &y = right.nodes[b];
  return x.op == y.op && x.value == y.value && x.type == y.type && isSame(left, x.b, right, y.b) &&
         isSame(left, x.a, right, y.a) && isSame(left, x.c, right, y.c);
}

bool isSame(const Footprint &footprint, const Access &a, const Access &b) {
  const auto agree = [&](auto member) { return a.*member == b.*member; };
  const auto match = [&](Expr Access::*member) { return isSame(footprint, a.*member, footprint, b.*member); };
  return a.verb == b.verb && a.width == b.width && a.rule == b.rule && a.type == b.type &&
         match(&Access::pointer) && match(&Access::offset) && match(&Access::when) && match(&Access::step) &&
         match(&Access::times) && std::ranges::all_of(flagMembers, agree);
}

Expr Footprint::add(Node node) {
  if (node.op == Op::Iteration) node.loops = 1U << node.value;
  if (node.op == Op::Iteration || node.op == Op::Range)
    node.sources = std::uint64_t{1} << (sourcesMade++ % 64);
  for (const Expr operand : {node.a, node.b, node.c})
    if (operand != noExpr) {
      node.loops |= nodes[operand].loops;
      node.sources |= nodes[operand].sources;
    }
  nodes.push_back(node);
  return static_cast<Expr>(nodes.size()) - 1;
}

Expr Footprint::declareArgument(Declaration::Kind kind, std::string name) {
  const int place = static_cast<int>(arguments.size());
  const Op op = kind == Declaration::Integer   ? Op::Integer
                : kind == Declaration::Pointer ? Op::Pointer
                                               : Op::Variable;
  arguments.push_back(op != Op::Integer);
  if (op == Op::Variable) {
    arguments.push_back(false);
    variables.push_back({kind == Declaration::Static  ? Storage::Static
                         : kind == Declaration::Stack ? Storage::Stack
                                                      : Storage::Object,
                         place});
  }
  const Expr value = add({.op = op, .value = place});
  if (op != Op::Integer) names.emplace(value, name);
  declarations.push_back({kind, std::move(name), value});
  return value;
}

Expr Footprint::declareLet(std::string name, Expr value) {
  if (nodes[value].isPointer()) names.try_emplace(value, name);
  declarations.push_back({Declaration::Let, std::move(name), value});
  return value;
}

Expr Footprint::declareIndex(std::string name, Expr from, Expr step) {
  const Expr iteration = add({.op = Op::Iteration, .value = static_cast<Int>(indices.size())});
  const Expr moved = add({.op = Op::Multiply, .a = iteration, .b = step});
  const Expr value = add({.op = Op::Add, .a = from, .b = moved});
  indices.push_back(value);
  names.emplace(value, name);
  declarations.push_back({Declaration::Index, std::move(name), value});
  return value;
}

} // namespace hpdl::ir
