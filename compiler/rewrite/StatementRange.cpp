// Finds the tokens of a statement, which are more than Clang says.
#include "rewrite/Edits.h"

#include <clang/AST/Expr.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdlc {

TokenRange statementRange(const Stmt &statement, const Edits &edits) {
  TokenRange range = edits.rangeOf(statement.getSourceRange());
  const Stmt *last = &statement;
  while (isa<IfStmt, ForStmt, CXXForRangeStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(
      last)) {
    const Stmt *outer = last;
    for (const Stmt *child : outer->children())
      if (child) last = child;
  }
  // Clang leaves the `;` out of the range of most statements.
  const std::vector<Token> &tokens = edits.source.tokens;
  if (!isa<CompoundStmt, DeclStmt, NullStmt, CXXTryStmt>(last))
    while (!tokens[range.last].isOneOf(tok::semi, tok::eof)) range.last++;
  // What `if constexpr` discards is an empty block with the range of the statement that was there.
  const bool isDiscarded = isa<CompoundStmt>(last) && !edits.source.pragmaAt(range.last) &&
                           tokens[edits.indexOf(last->getBeginLoc())].isNot(tok::l_brace);
  if (isDiscarded && tokens[range.last + 1].is(tok::semi)) range.last++;
  // An instantiated fold expression does not cover its parentheses.
  const auto count = [&](tok::TokenKind kind) {
    return llvm::count_if(ArrayRef(&tokens[range.first], &tokens[range.last]),
                          [&](const Token &token) { return token.is(kind); });
  };
  while (isa<Expr>(statement) && count(tok::l_paren) < count(tok::r_paren)) range.first--;
  return range;
}

} // namespace hpdlc
