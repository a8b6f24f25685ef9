// Recognises a hand-written `max` or `min`, however it is spelled.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/OperationKinds.h>

namespace hpdlc {

/// A function of two parameters that compares them, returns one of them, and does nothing else.
struct Selector {
  /// Between the first parameter and the second.
  clang::BinaryOperatorKind comparison;
  /// Whether it returns the first if that holds. Otherwise it returns the first if that fails.
  bool picksFirst;
};

/// All its variables, and its result, have one type.
std::optional<Selector> selectorOf(const clang::FunctionDecl &function);

} // namespace hpdlc
