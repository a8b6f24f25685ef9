// The code that stands for an `independent` loop or a `single`.
#pragma once

#include "rewrite/Dispatch.h"
#include "rewrite/Edits.h"
#include "rewrite/RuntimeCalls.h"

namespace hpdlc {

/// What the rewriting of one function works with.
struct Workbench {
  clang::ASTContext &context;
  Edits &edits;
  RuntimeCalls &calls;
  Dispatch &dispatch;
  /// The last number that was used in a generated name.
  unsigned &counter;
  TranslateRequest::Severity serialLoops;
};

/// `sites` has the directive's facts in each instantiation, or null where it is not translated. Returns the
/// tokens of the loop headers, whose expressions have moved.
std::vector<TokenRange> rewriteConstruct(std::vector<const DirectiveSite *> sites, const Workbench &bench);

} // namespace hpdlc
