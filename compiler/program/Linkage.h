// Joins translation units by their symbols, as the linker does. Each unit keeps its own AST, so one function
// or variable has a declaration in each unit that names it. Before the link there is only one unit.
#pragma once

#include "basic/Request.h"
#include "program/IndirectCalls.h"
#include "program/Program.h"

#include <clang/AST/Mangle.h>

#include <deque>
#include <set>

namespace hpdlc {

class Linkage {
public:
  struct Unit {
    clang::ASTContext &context;
    const Pragmas &pragmas;
  };

  /// `closed` is as in ProgramRequest.
  Linkage(llvm::ArrayRef<Unit> units, const Allocators &allocators, bool closed,
          llvm::ArrayRef<std::string> wrapped);

  std::deque<Program> units;
  IndirectCalls indirectCalls{*this};

  Program &unitOf(const clang::Decl *decl);
  Program &unitOf(const clang::Stmt *code);
  /// Only a C++ context can lay out the classes of C++, and it lays out the structs of C as well.
  clang::ASTContext &contextForTypes(const Program &home);

  /// Whether the units are all the code that can name the program's variables, or derive from its classes.
  bool isClosed() const { return closed_; }
  /// Empty for what no other unit can name.
  const std::string &symbolOf(const clang::NamedDecl *decl);
  /// The declaration, in any unit, whose body a call of this function runs; or else the function itself.
  const clang::FunctionDecl *definitionOf(const clang::FunctionDecl *function);
  /// The canonical declarations of this function or variable in all units. They have the same order for each.
  llvm::SmallVector<const clang::Decl *, 1> declarationsOf(const clang::Decl *decl);
  /// The declaration of a variable that tells most about it, and that `home` can name if that is possible.
  const clang::VarDecl *bestDeclaration(const clang::VarDecl *variable, const Program &home);
  /// The functions that a call may run. Nothing if they are not all known.
  std::optional<std::vector<const clang::FunctionDecl *>> targetsOf(const clang::CallExpr &call);

  const Directive *directiveAt(const clang::Stmt *statement) const { return directives_.lookup(statement); }
  std::optional<OpenMpBlock> blockAt(const clang::Stmt *statement) const;

private:
  void index(Program &unit);
  void spreadAwareness();

  bool closed_;
  std::set<std::string> wrapped_;
  std::map<const clang::ASTContext *, clang::ASTNameGenerator> manglers_;
  std::map<const clang::Decl *, std::string> symbols_;
  llvm::StringMap<const clang::FunctionDecl *> definitions_;
  llvm::StringMap<llvm::SmallVector<const clang::Decl *, 1>> declarations_;
  llvm::DenseMap<const clang::Stmt *, const Directive *> directives_;
  llvm::DenseMap<const clang::Stmt *, OpenMpBlock> blocks_;
};

} // namespace hpdlc
