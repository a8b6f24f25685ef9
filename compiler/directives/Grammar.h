// The syntax of a directive. Its expressions stay tokens, for Clang's parser to read.
#pragma once

#include "directives/Directive.h"

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>

#include <functional>
#include <string>

namespace clang {
class Preprocessor;
} // namespace clang

namespace hpdlc {

/// An expression in a directive, with its macros expanded.
struct Operand {
  enum Type { Object, Integer, Collapse } type = Object;
  /// It is read in the scope of the loop's body, where the loop's variables can be named.
  bool inLoop = false;
  std::vector<clang::Token> tokens;
  /// Where its expression belongs in the record. Empty for Collapse, of which the record has only the value.
  std::function<const clang::Expr *&(Directive &)> slot;
};

struct Syntax {
  enum Position { Standalone, BeforeLoop, BeforeStatement, Begin, End } position = Standalone;
  std::string name;
  /// With null in place of every expression and statement.
  Directive record;
  std::vector<Operand> operands;
};

/// Reads the rest of a pragma whose first token is `hpdl`. Reports an error if it gives nothing.
std::optional<Syntax> parseDirective(clang::Preprocessor &preprocessor, const clang::Token &hpdl);

/// The same for tokens that are at hand.
std::optional<Syntax> parseDirective(clang::Preprocessor &preprocessor, llvm::ArrayRef<clang::Token> tokens,
                                     clang::SourceLocation hpdl);

} // namespace hpdlc
