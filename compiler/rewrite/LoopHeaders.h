// The parts of a loop that its construct takes apart, and the tests that stand in for its condition.
#pragma once

#include "directives/LoopForm.h"
#include "rewrite/Edits.h"

namespace hpdlc {

/// Of a `for` loop of either kind.
const clang::Stmt *bodyOfLoop(const clang::Stmt *loop);
/// The statement itself, or the first `for` loop inside it; or null.
const clang::Stmt *outermostLoopIn(const clang::Stmt *statement);
/// Adds the tokens that name the variable.
void findMentions(const clang::Stmt *code, const clang::VarDecl *variable, const Edits &edits,
                  std::vector<std::size_t> &indices);

/// The condition, as HPDL_TRIPS takes it.
std::string testForTrips(const CountedLoop &loop);
/// The condition of a chunk that ends where the variable has this value.
std::string testInChunk(const CountedLoop &loop, const std::string &end);

} // namespace hpdlc
