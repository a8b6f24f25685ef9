// The functions that `proxy` or `remote` names, and where iterations have finished calling them.
#pragma once

#include "directives/Directive.h"

#include <string>

namespace clang {
class CXXNewExpr;
class DeclRefExpr;
class DeclStmt;
class FunctionDecl;
class ParmVarDecl;
} // namespace clang

namespace hpdlc {

class Program;

/// What a remote function depends on besides its arguments.
struct RemoteNeeds {
  /// Definitions, in any unit.
  std::vector<const clang::VarDecl *> globals;
  std::set<std::string> environment;
  /// One of the globals that the program may change, and that only a run of `main` gives its value.
  std::string setByProgram;
  /// It prints through std::cout, std::cerr or std::clog.
  bool usesStreams = false;
  /// A function of a library whose state a worker may lack. If there is one, the program makes the calls.
  std::string staysFor;
  /// It sets up a library that other code uses too, so the program makes the first call.
  bool setsUp = false;
};

/// One step of the way from a parameter to a section: some objects that one pointer leads to.
struct Leg {
  /// As source text, in which `hpdl_iN` is the index of the Nth range of the legs before. The pointer is
  /// empty for a parameter's own bytes.
  std::string pointer, object;
  std::vector<SectionRange> ranges;
  /// Where each object holds vectors, as <hpdl/coupled.h> says. Empty if it has none.
  std::string shape;
};

/// All its legs but the last lead to pointers.
struct Route {
  std::vector<Leg> legs;
  bool writes = false;
};

/// What two programs must know of a function that one calls and the other defines. See <hpdl/coupled.h>.
struct Coupling {
  bool isServedHere = false;
  /// The same on both sides if the declarations agree; and the declaration for a message.
  std::string signature, text;
  std::vector<std::string> traits;
  /// One function of a program also carries what holds for all of it.
  bool speaksForProgram = false;
  std::vector<std::string> programTraits, state;
};

struct Proxy {
  /// How a parameter or a result travels. The clauses say what a Buffer leads to. A Handle is a pointer of
  /// rank 0's, which the others only hand back.
  enum Passing { Value, String, Buffer, Handle };

  /// The declaration under the pragma.
  const clang::FunctionDecl *function = nullptr;
  /// Has a copy of its parameters, and the directive as its body.
  const clang::FunctionDecl *marker = nullptr;
  const Directive *directive = nullptr;
  std::vector<Passing> parameters;
  Passing result = Value;
  /// The names that have to become the wrapper's.
  std::vector<const clang::DeclRefExpr *> uses;
  /// For `remote`: a name that tells it from overloads; and its needs, unless only the link can find them.
  std::string symbol;
  std::optional<RemoteNeeds> needs;
  /// Why no worker can make its calls, as words that follow its name. Empty if one can.
  std::string unfit;

  std::vector<Route> routes;
  /// Where the result holds vectors.
  std::string resultShape;
  /// Some argument or the result holds pointers, which only coupled programs carry.
  bool isNested = false;
  std::optional<Coupling> coupling;

  const char *directiveName() const { return directive->remote ? "remote" : "proxy"; }
};

/// An iteration of the loop with this number makes no proxied call after the statement.
struct LastCall {
  const clang::Stmt *statement;
  unsigned loop;
};

/// Memory that starts with no value, and may be handed to a remote function. On a farm it starts with zeros,
/// so that equal calls have equal bytes.
struct UnsetMemory {
  std::vector<std::pair<const clang::DeclStmt *, const clang::VarDecl *>> variables;
  /// The callees of calls of malloc.
  std::vector<const clang::DeclRefExpr *> allocations;
  std::vector<const clang::CXXNewExpr *> arrays;
};

struct Proxies {
  std::vector<Proxy> functions;
  std::vector<LastCall> lastCalls;
  UnsetMemory unset;

  const Proxy *find(const clang::FunctionDecl *function) const;
};

/// Fills in `program.proxies`, and reports the functions whose calls cannot travel.
void findProxies(Program &program);

/// The pointer or reference parameter through which the section is reached in one step, or null.
const clang::ParmVarDecl *parameterOf(const Section &section);

} // namespace hpdlc
