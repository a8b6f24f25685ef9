#include "directives/OpenMpCopies.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hpdlc {
namespace {

using Shape = OpenMpFindings::Shape;
using llvm::formatv;

constexpr const char *unused = "__attribute__((__unused__))";

struct Operator {
  llvm::StringRef name;
  /// In hpdl's clause.
  const char *own;
  /// `{0}` is the original, and `{1}` the copy. An extreme starts from the original, which does no harm.
  const char *identity, *combination;
};

constexpr Operator operators[] = {{"+", "+", "0", "{0} + {1}"},
                                  {"-", "+", "0", "{0} + {1}"},
                                  {"*", "*", "1", "{0} * {1}"},
                                  {"&", "&", "~0", "{0} & {1}"},
                                  {"|", "|", "0", "{0} | {1}"},
                                  {"^", "^", "0", "{0} ^ {1}"},
                                  {"&&", "&&", "1", "{0} && {1}"},
                                  {"||", "||", "0", "{0} || {1}"},
                                  {"min", "min", nullptr, "{0} < {1} ? {0} : {1}"},
                                  {"max", "max", nullptr, "{0} > {1} ? {0} : {1}"}};

std::string substituted(Spellings words, const std::map<std::string, std::string> &values) {
  for (std::string &word : words)
    if (values.contains(word)) word = values.at(word);
  return joined(words);
}

} // namespace

OpenMpCopies::OpenMpCopies(const OpenMpSyntax &syntax, const Spellings &loopVariables,
                           const OpenMpFindings &findings, const DeclaredReductions &declared,
                           std::size_t number, bool isCxx)
    : findings_(findings), declared_(declared), number_(number), isCxx_(isCxx) {
  const auto forEachName = [&](llvm::StringRef name, auto visit) {
    for (const OpenMpClause &clause : syntax.clauses)
      for (const Spellings &item : clause.name == name ? clause.items() : std::vector<Spellings>())
        if (item.size() != 1)
          unsupported = clause.text();
        else if (done_.insert(item[0]).second)
          visit(item[0]);
  };
  forEachName("firstprivate", [](const std::string &) {});
  const std::set<std::string> initialised = std::exchange(done_, {});
  // On one thread the original can serve for these, since it is to have the last iteration's value.
  forEachName("linear", [](const std::string &) {});
  forEachName("lastprivate", [&](const std::string &variable) {
    if (isCxx && !initialised.contains(variable) && probe(variable) == Shape::Record)
      outer += formatv("{0} = {1}();", variable, nameFor("type", variable));
  });
  forEachName("firstprivate", [&](const std::string &variable) { makeFirstPrivate(variable); });
  forEachName("private", [&](const std::string &variable) {
    makePrivate(variable);
    if (!llvm::is_contained(loopVariables, variable)) clauses += " private(" + variable + ")";
  });
  for (const OpenMpClause &clause : syntax.clauses)
    if (clause.name == "reduction")
      for (const Spellings &item : clause.items()) reduce(clause, item);
  for (const std::string &variable : loopVariables)
    if (done_.insert(variable).second && !syntax.is(OpenMpSyntax::Simd)) makePrivate(variable);
  for (const std::string &variable : findings.implicit)
    if (done_.insert(variable).second) makeFirstPrivate(variable);
}

std::string OpenMpCopies::nameFor(const char *part, const std::string &variable) const {
  return formatv("hpdl_{0}{1}_{2}", part, number_, variable);
}

Shape OpenMpCopies::probe(const std::string &variable) {
  const std::string type = nameFor("type", variable);
  probes[type] = variable;
  outer = formatv("typedef __typeof__({0}) {1} {2};", variable, type, unused).str() + outer;
  const auto found = findings_.shapes.find(variable);
  return found == findings_.shapes.end() ? Shape::Scalar : found->second;
}

void OpenMpCopies::makePrivate(const std::string &variable) {
  inner += formatv("__typeof__({0}) {0} {1};", variable, unused);
}

void OpenMpCopies::makeFirstPrivate(const std::string &variable) {
  const std::string type = nameFor("type", variable), value = nameFor("value", variable);
  switch (const Shape shape = probe(variable)) {
  case Shape::Constant: return;
  case Shape::ObjectArray: unsupported = "firstprivate(" + variable + ")"; return;
  case Shape::Array:
    outer += formatv("const void *const {0} = {1};", value, variable);
    makePrivate(variable);
    inner += formatv("const void *const {0} {1} = __builtin_memcpy({2}, {3}, sizeof {2});",
                     nameFor("done", variable), unused, variable, value);
    return;
  case Shape::Scalar:
  case Shape::Record:
    outer += formatv("{0} {1} = {2};", type, value, variable);
    inner += formatv(isCxx_ && shape == Shape::Record ? "{0} {1} {2} = static_cast<{0} &&>({3});"
                                                      : "{0} {1} {2} = {3};",
                     type, variable, unused, value);
  }
}

void OpenMpCopies::reduce(const OpenMpClause &clause, const Spellings &item) {
  const std::string identifier = clause.modifier(), variable = joined(item);
  const Operator *op = llvm::find_if(operators, [&](const Operator &one) { return one.name == identifier; });
  const bool isBuiltIn = op != std::end(operators), isSection = item.size() > 1 && item[1] == "[";
  if ((item.size() != 1 && !isSection) || llvm::is_contained(clause.words, "inscan")) {
    unsupported = clause.text();
    return;
  }
  done_.insert(item[0]);
  const Shape shape = isSection ? Shape::Array : probe(variable);
  if (isBuiltIn && shape == Shape::Array) {
    // The one thread accumulates in the array itself.
    clauses += formatv(" reduction({0} : {1})", op->own, variable);
    arrayReductions += formatv(" reduction({0} : {1})", identifier, variable);
  } else if (isBuiltIn && shape == Shape::Scalar) {
    const std::string type = nameFor("type", variable), part = nameFor("part", variable);
    const std::string start = op->identity ? "(" + type + ")" + op->identity : variable;
    outer += formatv("{0} {1} = {2};", type, part, start);
    inner += formatv("{0} {1} = {2};", type, variable, part);
    saves += formatv("{0} = {1};", part, variable);
    combinations += formatv("{0} = ({1})({2});", variable, type, formatv(op->combination, variable, part));
    clauses += formatv(" reduction({0} : {1})", op->own, variable);
  } else if (declared_.count(identifier) == 1 && (shape == Shape::Scalar || shape == Shape::Record)) {
    const auto &[combiner, initialiser] = declared_.find(identifier)->second;
    reduceAsDeclared(variable, combiner, initialiser);
  } else {
    unsupported = clause.text();
  }
}

void OpenMpCopies::reduceAsDeclared(const std::string &variable, const Spellings &combiner,
                                    const Spellings &initialiser) {
  const std::string type = nameFor("type", variable), original = nameFor("original", variable);
  const std::map<std::string, std::string> values = {{"omp_in", variable},
                                                     {"omp_priv", variable},
                                                     {"omp_out", "(*" + original + ")"},
                                                     {"omp_orig", "(*" + original + ")"}};
  outer += formatv("{0} *const {1} = &{2};", type, original, variable);
  if (initialiser.empty())
    inner += type + " " + variable + (isCxx_ ? "{};" : " = {0};");
  else if (initialiser[0] == "omp_priv")
    inner += type + " " + substituted(initialiser, values) + ";";
  else
    inner += formatv("{0} {1}; const int {2} {3} = ({4}, 0);", type, variable, nameFor("done", variable),
                     unused, substituted(initialiser, values));
  saves += substituted(combiner, values) + ";";
}

} // namespace hpdlc
