// Recognises an assignment that combines each member of its target with other values, as `s = plus(s, e)`
// may. It follows the old value through the code, and gives up wherever that is used in any other way.
#pragma once

#include "effects/Accumulations.h"

namespace hpdlc {

struct FoldedMember {
  std::int64_t offset;
  clang::QualType type;
  const clang::FieldDecl *field;
  ir::Rule rule;
  /// An extreme that is replaced unless a comparison holds.
  bool inverted;
};

/// The scalars that it changes. Empty unless each of them is folded, and nothing else depends on the old
/// value.
std::vector<FoldedMember> foldedMembers(const SelfAssignment &assignment, const clang::ASTContext &context);

} // namespace hpdlc
