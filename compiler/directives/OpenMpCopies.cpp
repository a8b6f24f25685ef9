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
  /// `{0}` is the original, and `{1}` the copy. The identity of an extreme depends on the type.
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

const Operator *operatorNamed(llvm::StringRef name) {
  return llvm::find_if(operators, [&](const Operator &one) { return one.name == name; });
}

/// What stands in each pair of brackets after the name.
std::vector<Spellings> subscriptsOf(const Spellings &item) {
  std::vector<Spellings> subscripts;
  int depth = 0;
  for (const std::string &word : llvm::drop_begin(item)) {
    depth -= word == "]";
    if (depth > 0) subscripts.back().push_back(word);
    if (word == "[" && depth++ == 0) subscripts.emplace_back();
  }
  return subscripts;
}

std::string substituted(Spellings words, const std::map<std::string, std::string> &values) {
  for (std::string &word : words)
    if (values.contains(word)) word = values.at(word);
  return joined(words);
}

} // namespace

OpenMpCopies::OpenMpCopies(const OpenMpSyntax &syntax, const Spellings &loopVariables,
                           const OpenMpFindings &findings, const DeclaredReductions &declared,
                           std::size_t number, const clang::LangOptions &language)
    : findings_(findings), declared_(declared), number_(number), isCxx_(language.CPlusPlus),
      hasInfinity_(!language.NoHonorInfs) {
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
  forEachName("linear", [&](const std::string &variable) { makeLastPrivate(variable, true); });
  forEachName("lastprivate", [&](const std::string &variable) {
    makeLastPrivate(variable, initialised.contains(variable));
  });
  forEachName("firstprivate", [&](const std::string &variable) { makeFirstPrivate(variable); });
  forEachName("private", [&](const std::string &variable) {
    makePrivate(variable);
    if (llvm::is_contained(loopVariables, variable)) return;
    // An object starts with a value, which iterations may build on.
    if (isCxx_) probe(variable);
    if (!findings.constructed.contains(variable)) clauses += " private(" + variable + ")";
  });
  for (const OpenMpClause &clause : syntax.clauses)
    if (clause.name == "reduction")
      for (const Spellings &item : clause.items()) reduce(clause, item);
  for (const std::string &variable : loopVariables)
    if (done_.insert(variable).second && !syntax.is(OpenMpSyntax::Simd)) makePrivate(variable);
  for (const std::string &variable : findings.implicit)
    if (done_.insert(variable).second) makeFirstPrivate(variable);
  // Each task starts from a new copy, even on one thread.
  for (const std::string &variable : findings.changed)
    if (initialised.contains(variable) || findings.implicit.contains(variable))
      unsupported = "firstprivate(" + variable + ")";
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
    if (findings_.observed.contains(variable)) {
      outer += formatv("{0} &{1} = {2};", type, value, variable);
      inner += formatv("{0} {1} {2}({3});", unused, type, variable, value);
      return;
    }
    outer += formatv("{0} {1} = {2};", type, value, variable);
    inner += formatv(isCxx_ && shape == Shape::Record ? "{0} {1} {2} = static_cast<{0} &&>({3});"
                                                      : "{0} {1} {2} = {3};",
                     type, variable, unused, value);
  }
}

std::string OpenMpCopies::pointToOriginal(const std::string &variable) {
  const std::string original = nameFor("original", variable);
  outer += formatv("{0} *const {1} = &{2};", nameFor("type", variable), original, variable);
  return original;
}

void OpenMpCopies::makeLastPrivate(const std::string &variable, bool isInitialised) {
  const Shape shape = probe(variable);
  // The program's own constructors and assignment would notice that the copy starts from the original.
  if (findings_.observed.contains(variable) ||
      (shape != Shape::Record && findings_.constructed.contains(variable)))
    unsupported = "lastprivate(" + variable + ")";
  const std::string type = nameFor("type", variable);
  const bool isReset = isCxx_ && shape == Shape::Record && !isInitialised;
  // On one thread the original can serve, since it is to have the last iteration's value.
  if (!findings_.reachable.contains(variable)) {
    if (isReset) outer += formatv("{0} = {1}();", variable, type);
    return;
  }
  const std::string original = pointToOriginal(variable);
  if (shape == Shape::Array) {
    makePrivate(variable);
    preparations += formatv("__builtin_memcpy({0}, {1}, sizeof {0});", variable, original);
    saves += formatv("__builtin_memcpy({1}, {0}, sizeof {0});", variable, original);
    return;
  }
  inner += formatv("{0} {1} = {2};", type, variable, isReset ? type + "()" : "*" + original);
  saves += formatv("*{0} = {1};", original, variable);
}

void OpenMpCopies::reduce(const OpenMpClause &clause, const Spellings &item) {
  const std::string identifier = clause.modifier(), variable = joined(item);
  const Operator *op = operatorNamed(identifier);
  const bool isBuiltIn = op != std::end(operators), isSection = item.size() > 1 && item[1] == "[";
  if ((item.size() != 1 && !isSection) || llvm::is_contained(clause.words, "inscan")) {
    unsupported = clause.text();
    return;
  }
  done_.insert(item[0]);
  const Shape shape = probe(item[0]);
  if (isBuiltIn && (isSection || shape == Shape::Array)) {
    reduceArray(identifier, op->combination, item);
    clauses += formatv(" reduction({0} : {1})", op->own, variable);
    arrayReductions += formatv(" reduction({0} : {1})", identifier, variable);
  } else if (isBuiltIn && shape == Shape::Scalar) {
    const std::string type = nameFor("type", variable), part = nameFor("part", variable);
    outer += formatv("{0} {1} = {2};", type, part, identityOf(identifier, type, variable));
    inner += formatv("{0} {1} = {2};", type, variable, part);
    saves += formatv("{0} = {1};", part, variable);
    combinations += formatv("{0} = ({1})({2});", variable, type, formatv(op->combination, variable, part));
    clauses += formatv(" reduction({0} : {1})", op->own, variable);
  } else if (declared_.count(identifier) == 1 && !isSection &&
             (shape == Shape::Scalar || shape == Shape::Record)) {
    const auto &[combiner, initialiser] = declared_.find(identifier)->second;
    reduceAsDeclared(variable, combiner, initialiser);
  } else {
    unsupported = clause.text();
  }
}

std::string OpenMpCopies::identityOf(llvm::StringRef op, const std::string &type,
                                     const std::string &original) const {
  if (const char *identity = operatorNamed(op)->identity) return "(" + type + ")" + identity;
  const std::string isReal = formatv("(({0})0.5 > ({0})0 && ({0})0.5 < ({0})1)", type);
  const std::string top = formatv("(~(__uint128_t)0 >> (129 - 8 * sizeof({0})))", type);
  const bool isMin = op == "min";
  // Where the options forbid infinities, the original serves, which gives the same extreme.
  const std::string real =
      hasInfinity_ ? formatv("({0})({1} ? {2}__builtin_inf() : 0)", type, isReal, isMin ? "" : "-")
                   : original;
  return formatv("({1} ? {2} : ({0})-1 > ({0})0 ? ({0}){3} : ({0}){4}{5})", type, isReal, real,
                 isMin ? "-1" : "0", isMin ? "" : "~", top);
}

void OpenMpCopies::reduceArray(const std::string &op, const char *combination, const Spellings &item) {
  const std::string &variable = item[0];
  std::vector<Spellings> subscripts = subscriptsOf(item);
  const bool hasLength = !subscripts.empty() && !subscripts[0].empty() && subscripts[0].back() != ":";
  if (const auto all = findings_.dimensions.find(variable); all != findings_.dimensions.end())
    subscripts.resize(std::max<std::size_t>(subscripts.size(), all->second), {":"});

  const std::string type = nameFor("element", variable), original = nameFor("original", variable);
  std::string row = variable, place, start, size = "1", loops, release;
  for (const auto &[depth, subscript] : llvm::enumerate(subscripts)) {
    const std::vector<Spellings> parts = OpenMpClause{"", subscript}.split(":");
    const std::string stem = nameFor("axis", variable) + "_" + std::to_string(depth);
    const std::string first = parts[0].empty() ? "0" : joined(parts[0]);
    const std::string count = parts.size() == 1 ? "1"
                              : parts[1].empty()
                                  ? formatv("(long)(sizeof {0} / sizeof {0}[0]) - {1}s", row, stem).str()
                                  : joined(parts[1]);
    outer += formatv("const long {0}s = (long)({1}), {0}n = (long)({2}); long {0};", stem, first, count);
    loops += formatv("for ({0} = 0; {0} < {0}n; {0}++)", stem);
    place += formatv("[{0}s + {0}]", stem);
    size += formatv(" * ({0}n > 0 ? {0}n : 1)", stem);
    row += "[0]";
    if (first != "0") start += formatv(" - {0}s * (long)(sizeof {1} / sizeof({2}))", stem, row, type);
  }
  outer += formatv("typedef __typeof__({0}) {1}; __typeof__(&{2}[0]) const {3} = {2};", row, type, variable,
                   original);
  if (hasLength && findings_.sectioned.contains(variable)) {
    // The runtime knows the extent of a heap block. The optimiser must not see the pointer leave it.
    const std::string copy = nameFor("copy", variable);
    inner += formatv("{0} *{1} {2} = ({0} *)__builtin_malloc(sizeof({0}) * (unsigned long)({3}));", type,
                     start.empty() ? "const" : "volatile", copy, size);
    inner +=
        formatv("__typeof__(&{0}[0]) {1} = (__typeof__(&{0}[0]))({2}{3});", original, variable, copy, start);
    release = "__builtin_free(" + copy + ");";
  } else {
    makePrivate(variable);
  }
  const std::string element = variable + place, old = original + place;
  preparations += formatv("{0} {1} = {2};", loops, element, identityOf(op, type, old));
  // Of a NaN and a number, or of two zeros, GCC keeps an array's old value, but a scalar's new one.
  saves += formatv("{0} {1} = ({2})({3});", loops, old, type, formatv(combination, element, old));
  saves += release;
}

void OpenMpCopies::reduceAsDeclared(const std::string &variable, const Spellings &combiner,
                                    const Spellings &initialiser) {
  const std::string type = nameFor("type", variable), original = pointToOriginal(variable);
  const std::map<std::string, std::string> values = {{"omp_in", variable},
                                                     {"omp_priv", variable},
                                                     {"omp_out", "(*" + original + ")"},
                                                     {"omp_orig", "(*" + original + ")"}};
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
