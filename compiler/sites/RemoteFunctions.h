// A worker never runs `main`, so a remote function must depend on nothing but what is sent to it.
#pragma once

#include "effects/Models.h"
#include "sites/Facts.h"

namespace hpdlc {

/// Fills in the needs of each remote function, or why it is unfit for a farm. That is an error if an
/// `independent` loop calls it. With `awaitsLink`, one that uses what only the link can show gets neither.
void checkRemoteFunctions(Linkage &linkage, llvm::ArrayRef<UnitToAnalyse> units, const Models &models,
                          bool awaitsLink);

/// Whether this function of the C library takes a descriptor first.
bool isDescriptorCall(const clang::FunctionDecl &callee);
bool isHdf5Handle(clang::QualType type);
/// The error is at the pragma, since the culprit may be in a unit that has no directive, and so cannot fail.
void reportAtRemote(const Proxy &remote, const std::string &message, const clang::Stmt *culprit,
                    Linkage &linkage);

} // namespace hpdlc
