#include "rewrite/LoopHeaders.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdlc {

const Stmt *bodyOfLoop(const Stmt *loop) {
  const auto *counted = dyn_cast<ForStmt>(loop);
  return counted ? counted->getBody() : cast<CXXForRangeStmt>(loop)->getBody();
}

const Stmt *outermostLoopIn(const Stmt *statement) {
  if (!statement || isa<ForStmt, CXXForRangeStmt>(statement)) return statement;
  for (const Stmt *child : statement->children())
    if (const Stmt *loop = outermostLoopIn(child)) return loop;
  return nullptr;
}

void findMentions(const Stmt *code, const VarDecl *variable, const Edits &edits,
                  std::vector<size_t> &indices) {
  if (!code) return;
  if (const auto *reference = dyn_cast<DeclRefExpr>(code); reference && reference->getDecl() == variable)
    indices.push_back(edits.indexOf(reference->getLocation()));
  for (const Stmt *child : code->children()) findMentions(child, variable, edits, indices);
}

static bool goesUp(const CountedLoop &loop) { return loop.comparison == BO_LT || loop.comparison == BO_LE; }

/// A variable that moves away from its bound ends by wrapping around, and only `!=` can stop it sooner.
static bool mayWrap(const CountedLoop &loop) {
  return loop.comparison == BO_NE || (goesUp(loop) ? loop.subtracts : !loop.subtracts && !loop.step);
}

std::string testForTrips(const CountedLoop &loop) {
  static const std::map<BinaryOperatorKind, std::string> tests = {{BO_LT, "HPDL_LESS"},
                                                                  {BO_LE, "HPDL_LESS_EQUAL"},
                                                                  {BO_GT, "HPDL_GREATER"},
                                                                  {BO_GE, "HPDL_GREATER_EQUAL"},
                                                                  {BO_NE, "HPDL_UNEQUAL"}};
  return tests.at(loop.comparison) + (mayWrap(loop) ? " | HPDL_WRAPS" : "");
}

std::string testInChunk(const CountedLoop &loop, const std::string &end) {
  const char *comparison = mayWrap(loop) ? " != " : goesUp(loop) ? " < " : " > ";
  return loop.variable->getNameAsString() + (loop.stepsInTest ? "--" : "") + comparison + end;
}

} // namespace hpdlc
