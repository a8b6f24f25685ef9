// The ways from the parameters of a remote function to its sections. Between coupled programs these may pass
// through pointers and containers.
#pragma once

#include "program/ProxySignatures.h"

namespace clang {
class ASTContext;
class QualType;
} // namespace clang

namespace hpdlc {

class Linkage;

/// Whether a parameter or the result is, or leads to, more than plain data, a C string or a handle.
bool holdsPointers(const Proxy &remote);

/// Fills in the routes and the result's shape, and reports what cannot travel.
void findRoutes(Proxy &remote, clang::ASTContext &context);

/// As <hpdl/coupled.h> defines it. Any other pointers are left out.
std::string shapeOf(clang::QualType type, const clang::ASTContext &context);

/// The name of the parameter in generated code.
std::string variableOf(const clang::ParmVarDecl &parameter);

/// An expression of a clause, as generated code evaluates it: each load from memory fetches its bytes first.
std::string fetching(const clang::Expr *value, const clang::ASTContext &context);

/// Whether the link has found that another program makes the calls.
bool isServedElsewhere(const clang::FunctionDecl *function, Linkage &linkage);

} // namespace hpdlc
