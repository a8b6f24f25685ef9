// The data-sharing clauses of one OpenMP construct, as plain declarations. A variable that a thread would
// have its own copy of is hidden by another of the same name.
#pragma once

#include "directives/OpenMpSyntax.h"
#include <clang/Basic/LangOptions.h>
#include <map>
#include <set>

namespace hpdlc {

/// What only a parse can tell of a construct. The lowering starts from none of it, and is done again if the
/// parse finds some.
struct OpenMpFindings {
  /// An ObjectArray has constructors, and a Constant needs no copy.
  enum Shape { Scalar, Constant, Array, Record, ObjectArray };
  std::map<std::string, Shape> shapes;
  /// The number of subscripts that arrays and pointers take.
  std::map<std::string, unsigned> dimensions;
  /// The objects of the program's own classes, whose constructors may notice how often they run.
  std::set<std::string> observed;
  /// Those that a declaration without an initialiser gives a value.
  std::set<std::string> constructed;
  /// The variables that code may use without naming them there: all but plain local scalars.
  std::set<std::string> reachable;
  /// Of a pointer, and of an array that is too large for the stack, a reduction copies only its section.
  std::set<std::string> sectioned;
  /// The variables that it may change, and that are `firstprivate` although no clause says so.
  std::set<std::string> implicit;
  /// The variables of which a task may change its own copy.
  std::set<std::string> changed;

  bool operator==(const OpenMpFindings &) const = default;
};

/// The combiner and the initialiser of each `declare reduction`, by its identifier.
using DeclaredReductions = std::multimap<std::string, std::pair<Spellings, Spellings>>;

/// The construct becomes `{ outer { inner preparations STATEMENT saves } combinations }`.
class OpenMpCopies {
public:
  /// `loopVariables` are those that its loops assign and do not declare. `number` is unique to the construct.
  OpenMpCopies(const OpenMpSyntax &syntax, const Spellings &loopVariables, const OpenMpFindings &findings,
               const DeclaredReductions &declared, std::size_t number, const clang::LangOptions &language);

  std::string outer, inner, preparations, saves, combinations;
  /// The same as clauses of `independent`, and the reductions of arrays as OpenMP has them.
  std::string clauses, arrayReductions;
  /// The variables whose shapes matter, by the name of a typedef of their type.
  std::map<std::string, std::string> probes;
  /// A clause that cannot be expressed in this way, if there is one.
  std::string unsupported;

private:
  /// A generated name for a part of what stands for the variable.
  std::string nameFor(const char *part, const std::string &variable) const;
  OpenMpFindings::Shape probe(const std::string &variable);
  void makePrivate(const std::string &variable);
  void makeFirstPrivate(const std::string &variable);
  void makeLastPrivate(const std::string &variable, bool isInitialised);
  /// Declares a pointer to the variable that a copy is about to hide, and returns its name.
  std::string pointToOriginal(const std::string &variable);
  void reduce(const OpenMpClause &clause, const Spellings &item);
  /// The value that a thread's copy starts with, as an expression of this type.
  std::string identityOf(llvm::StringRef op, const std::string &type, const std::string &original) const;
  void reduceArray(const std::string &op, const char *combination, const Spellings &item);
  void reduceAsDeclared(const std::string &variable, const Spellings &combiner, const Spellings &initialiser);

  const OpenMpFindings &findings_;
  const DeclaredReductions &declared_;
  std::size_t number_;
  bool isCxx_, hasInfinity_;
  std::set<std::string> done_;
};

} // namespace hpdlc
