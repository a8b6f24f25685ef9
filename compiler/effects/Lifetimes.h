// When destructors run: at the end of a scope or of a full expression, at a jump, and during unwinding.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// From now on the object needs its destructor, if it has one.
void beginLifetime(Machine &m, const Area &object, const clang::Expr *source, Lifetime::Until until);

/// Runs the code, and then destroys what it has made.
void runScope(Machine &m, llvm::function_ref<void()> code);
/// The same, but only for temporaries.
void runFullExpression(Machine &m, llvm::function_ref<void()> code);

/// Destroys what a jump leaves behind: the function's objects that were made inside so many targets or more.
void leaveScopes(Machine &m, std::size_t targets);

/// Runs the code, and returns every object that it made, in any function.
std::vector<Lifetime> collectLifetimes(Machine &m, llvm::function_ref<void()> code);

/// Runs the destructor, as code that may or may not be reached.
void destroy(Machine &m, const Value &object, clang::QualType type, const clang::Expr *source);

/// What has run since this state and this mark may not run at all.
void joinSkipped(Machine &m, const State &skipped, EffectLog::Mark mark);

} // namespace hpdlc
