// The parameters of a numerical function, as its manual lists them, and the parts of arrays that they
// describe.
//
//   signature = {parameter}
//   parameter = [ROLE ":"] ["real:"] NAME ["[" extent ["," extent] "]"]
//   extent    = sum | NAME "=" LETTER "?" extent ":" extent
//   sum       = numbers, names, + - * /, parentheses, min(a,b), max(a,b), and "?" for what is not known
//
// One extent makes a vector, whose stride is the next parameter if that is called `inc...` or `stride...`.
// Two make a matrix of rows and columns, whose leading dimension is the next parameter. It is stored by
// columns unless there is a parameter `layout` that says otherwise. A test such as `trans=N` looks at an
// option, which is a letter or one of CBLAS's constants. `real` marks a real number among the parameters of a
// complex routine.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

struct Parameter {
  enum Role {
    Plain,  ///< No role is given: a number or an option, perhaps behind a pointer.
    In,     ///< `in`: it is read.
    Out,    ///< `out`: it may be written, and what it held does not matter.
    Sets,   ///< `sets`: all of it is written.
    InOut,  ///< `inout`
    Adds,   ///< `adds`: something is added to it.
    Scales, ///< `scales`: it is multiplied by `beta`, and something is added.
  } role = Plain;
  llvm::StringRef name;
  bool real = false;
  std::vector<llvm::StringRef> extents;
};

std::vector<Parameter> parseSignature(llvm::StringRef signature);

/// Logs what a call does to some elements. `Scales` counts as `InOut`.
void touchElements(Machine &m, Parameter::Role role, const Area &elements, const clang::Expr *source);

/// A call whose first arguments stand for these parameters.
class BoundCall {
public:
  BoundCall(Machine &m, const Call &call, std::vector<Parameter> parameters)
      : m_(m), call_(call), parameters_(std::move(parameters)) {}

  /// Gives a value to a name that is no parameter.
  void define(llvm::StringRef name, Sym value) { values_[name] = value; }
  /// Reads the integer, or the option, that the parameter is or points to.
  Sym integer(llvm::StringRef name);
  /// The elements that the parameter at this position stands for.
  Area elements(std::size_t position, clang::QualType element);

private:
  Sym chosen(llvm::StringRef name, char letter);
  Sym extent(llvm::StringRef &text);
  Sym product(llvm::StringRef &text);
  Sym factor(llvm::StringRef &text);

  Machine &m_;
  const Call &call_;
  std::vector<Parameter> parameters_;
  std::map<llvm::StringRef, Sym> values_;
};

} // namespace hpdlc
