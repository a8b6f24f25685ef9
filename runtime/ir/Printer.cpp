#include "ir/Printer.h"

#include "ir/Vocabulary.h"

#include <utility>

namespace hpdl::ir {
namespace {

std::string commented(std::string line, const std::string &text) {
  if (!text.empty()) line += " # " + text;
  std::ranges::replace(line, '\n', ' ');
  return line;
}

} // namespace

std::string Printer::expression(Expr expr, Precedence context) const {
  if (const auto named = names_.find(expr); named != names_.end()) return named->second;
  const Node &node = footprint_.nodes[expr];
  const auto infix = [&](Precedence own, const char *sign) {
    const std::string text =
        expression(node.a, own) + sign + expression(node.b, own == Sum ? Product : Factor);
    return own < context ? "(" + text + ")" : text;
  };
  if (node.op == Op::Number) return std::to_string(static_cast<std::uint64_t>(node.value));
  if (node.op == Op::Add) return infix(Sum, " + ");
  if (node.op == Op::Multiply) return infix(Product, "*");
  if (node.op == Op::Subtract)
    return expression(node.a) == "0" ? expression(node.b, Factor).insert(0, 1, '-') : infix(Sum, " - ");
  const Function *function = functionFor(node.op);
  if (!function) return "?";
  std::string text(function->name);
  if (text.ends_with('_')) text += nameOf(node.type);
  const char *separator = "(";
  for (const Expr operand : {node.a, node.b, node.c})
    if (operand != noExpr) text += std::exchange(separator, ", ") + expression(operand);
  return text + ")";
}

std::string Printer::place(Expr pointer, Expr offset) const {
  return " at " + expression(pointer, Factor) + ", " + expression(offset);
}

std::string Printer::line(const Declaration &declaration) {
  std::string text = std::string(declarationNames[declaration.kind]) + " " + declaration.name;
  const Node &node = footprint_.nodes[declaration.value];
  if (declaration.kind == Declaration::Let) text += " = " + expression(declaration.value);
  if (declaration.kind == Declaration::Index) {
    text += " from " + expression(node.a) + " step " + expression(footprint_.nodes[node.b].b);
    const auto depth = std::ranges::find(footprint_.indices, declaration.value) - footprint_.indices.begin();
    if (const auto limit = footprint_.limits.find(static_cast<int>(depth)); limit != footprint_.limits.end())
      text += " at_most " + std::to_string(limit->second);
  }
  names_.try_emplace(declaration.value, declaration.name);
  return text;
}

std::string Printer::line(const Access &access) const {
  std::string text = std::string(nameOf(access.verb)) + " ";
  if (access.verb == Verb::Update || access.verb == Verb::Reduce)
    ((text += nameOf(access.rule)) += ' ') += nameOf(access.type);
  else
    text += std::to_string(access.width);
  text += place(access.pointer, access.offset);
  if (access.step != noExpr) text += " step " + expression(access.step);
  if (access.times != noExpr) text += " times " + expression(access.times);
  if (access.when != noExpr) text += " when " + expression(access.when);
  for (std::size_t k = 0; k < flagNames.size(); ++k)
    if (access.*flagMembers[k]) (text += ' ') += flagNames[k];
  return commented(text, access.text);
}

std::string Printer::line(const Spread &spread) const {
  return commented("spread" + place(spread.pointer, spread.offset) +
                       (spread.amidPointers ? " amid_pointers" : ""),
                   spread.text);
}

std::string Printer::line(const Spread::Axis &axis) const {
  std::string text = "axis " + expression(axis.extent) + ", " + expression(axis.stride);
  text += !axis.split ? " whole" : axis.cycle == noExpr ? " block" : " cyclic " + expression(axis.cycle);
  return axis.rows == noExpr ? text : text + " rows " + expression(axis.rows);
}

std::string Printer::scheduleLine() const {
  const std::string text =
      "schedule " + std::string(clauseNames[static_cast<std::size_t>(footprint_.schedule)]);
  return footprint_.chunk == noExpr ? text : text + " " + expression(footprint_.chunk);
}

std::vector<std::string> printLines(const Footprint &footprint) {
  Printer printer(footprint);
  std::vector<std::string> lines;
  for (const bool argument : {true, false})
    for (const Declaration &declaration : footprint.declarations)
      if (argument == (declaration.kind < Declaration::Let)) lines.push_back(printer.line(declaration));
  if (footprint.schedule != Footprint::Clause::None) lines.push_back(printer.scheduleLine());
  for (const Access &access : footprint.accesses) lines.push_back(printer.line(access));
  for (const Spread &spread : footprint.spreads) {
    lines.push_back(printer.line(spread));
    for (const Spread::Axis &axis : spread.axes) lines.push_back(printer.line(axis));
  }
  for (const OutputStream &stream : footprint.streams) lines.push_back(printer.line(stream));
  if (footprint.team != noExpr) lines.push_back(printer.teamLine());
  for (std::size_t k = 0; k < traitNames.size(); ++k)
    if (footprint.*traitMembers[k]) lines.emplace_back(traitNames[k]);
  if (footprint.proxy) lines.push_back("proxy " + std::to_string(*footprint.proxy));
  return lines;
}

std::string print(const Footprint &footprint) {
  std::string text = std::string(nameOf(footprint.kind)) + " " + std::to_string(footprint.line) + " " +
                     footprint.file + "\n";
  for (const std::string &line : printLines(footprint)) text += line + "\n";
  return text;
}

} // namespace hpdl::ir
