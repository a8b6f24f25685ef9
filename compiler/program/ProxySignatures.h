// The functions that `proxy` names, and where iterations have finished calling them.
#pragma once

#include "directives/Directive.h"

#include <string>

namespace clang {
class DeclRefExpr;
class FunctionDecl;
class ParmVarDecl;
} // namespace clang

namespace hpdlc {

class Program;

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
};

/// An iteration of the loop with this number makes no proxied call after the statement.
struct LastCall {
  const clang::Stmt *statement;
  unsigned loop;
};

struct Proxies {
  std::vector<Proxy> functions;
  std::vector<LastCall> lastCalls;

  const Proxy *find(const clang::FunctionDecl *function) const;
};

/// Fills in `program.proxies`, and reports the functions whose calls cannot travel.
void findProxies(Program &program);

/// The pointer or reference parameter through which the section is reached in one step, or null.
const clang::ParmVarDecl *parameterOf(const Section &section);

} // namespace hpdlc
