// Reads directive records back from their marker statements.
#pragma once

#include "directives/Source.h"

#include <map>

namespace clang {
class ASTContext;
class CompoundStmt;
class FunctionDecl;
class IfStmt;
} // namespace clang

namespace hpdlc {

class Records : public Pragmas {
public:
  /// Finds every marker, checks its operands, and takes the markers inside loops out of the AST again.
  Records(const Source &source, clang::ASTContext &context);

  bool isThreaded(const clang::Stmt *statement) const override;
  bool isThreadPrivate(const clang::VarDecl &variable) const override;
  bool mayBePerThread(const clang::VarDecl &variable, const OpenMpOrigin &construct) const override;

  /// Every function that has a body, outside system headers or with a directive: templates and
  /// instantiations.
  const std::vector<const clang::FunctionDecl *> &functions() const { return definitions; }

  /// The `begin` directives, by token index, whose marker's braces would change the program, with the name of
  /// a declaration that has to outlive them.
  const std::map<size_t, std::string> &leakingRegions() const { return leaks; }

private:
  void findMarkers(clang::Stmt *statement);
  void read(clang::IfStmt &marker, size_t index);
  void store(Directive &directive, const Operand &operand, const clang::Stmt *statement);
  void checkTasks(const clang::Stmt &statement);
  void findLeak(const clang::CompoundStmt &region, size_t index);
  bool isNamedAfter(size_t end, llvm::StringRef name) const;
  void fail(clang::SourceLocation location, const std::string &message);

  const Source &source;
  clang::ASTContext &context;
  /// After a syntax error, markers may have lost operands.
  bool parsed;
  std::vector<const clang::FunctionDecl *> definitions;

  std::map<size_t, std::string> leaks;
  std::vector<clang::SourceLocation> reported;
};

} // namespace hpdlc
