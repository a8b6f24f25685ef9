// One policy for each directive. Each interprets its code, and turns the effects into a site or a refusal.
#pragma once

#include "sites/Scope.h"

namespace hpdlc {

/// What must happen before replicated code, made of these parts, runs. With `whole`, each of them is
/// sure to run, once.
Preparation prepare(Scope &scope, llvm::ArrayRef<const clang::Stmt *> parts, bool whole = false);

DirectiveSite analyseDecompose(Scope &scope, const Directive &directive);
DirectiveSite analyseIndependent(Scope &scope, const Directive &directive);
/// For a loop with no directive, which `implied` stands in for: it has no marker. The site is translated if
/// the runtime has a chance to prove the loop independent.
DirectiveSite analysePlainLoop(Scope &scope, const Directive &implied);
DirectiveSite analyseSingle(Scope &scope, const Directive &directive);
/// Whether analyseSingle would leave it to every rank. This reports nothing.
bool isReplicated(Scope &scope, const Directive &single);
DirectiveSite analyseTasks(Scope &scope, const Directive &directive);
DirectiveSite analyseCheckpoint(Scope &scope, const Directive &directive);

} // namespace hpdlc
