// The code that stands for a `checkpoint`, around its time loop and at the top of the body.
#pragma once

#include "rewrite/Constructs.h"

namespace hpdlc {

/// `sites` has the directive's facts in each instantiation, or null. `body` is that of `loop`.
void rewriteCheckpoint(const std::vector<const DirectiveSite *> &sites, const clang::Stmt &loop,
                       const clang::Stmt &body, const Workbench &bench);

/// What a file with the directive starts with; nothing for any other.
std::string checkpointPrologue(const Source &source, const clang::SourceManager &files);

struct SourceOfUnit {
  std::string name;
  const Source *source;
  const clang::SourceManager *files;
};
/// What such a file ends with, once the link has shown the others: a hash of each.
std::string checkpointEpilogue(const Source &source, llvm::ArrayRef<SourceOfUnit> program, bool hasOtherCode);

} // namespace hpdlc
