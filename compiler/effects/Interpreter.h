// Runs a piece of code on symbolic values, through its calls, to find what it touches. Whatever it does not
// follow becomes an Obstacle or an unknown value. Its clients read the effects, and cannot change them.
#pragma once

#include "effects/Areas.h"
#include "effects/Machine.h"
#include <clang/AST/StmtCXX.h>

namespace hpdlc {

class Interpreter {
public:
  Interpreter(Program &program, const Models &models, const clang::FunctionDecl *function, Options options)
      : m_(program, models, function, options) {}

  void run(const clang::Stmt *code);
  /// Runs the body of a shared loop, which `continue` may leave.
  void runIteration(const clang::Stmt *body);
  /// Runs statements, which nothing may leave, as if they stood in an `if` with this condition.
  void runIf(Sym condition, llvm::ArrayRef<const clang::Stmt *> statements);
  /// Runs a task or a `single`, which nothing may leave. Like each task, it starts from the memory that the
  /// analysed code was given.
  void runBlock(const Directive &directive);
  void declareClauses(const Directive &directive) { hpdlc::declareClauses(m_, directive); }
  Value valueOf(const clang::Expr *expression);
  Value load(const Value &address, clang::QualType type, const clang::Expr *source);
  void overwrite(const Area &area, const clang::Expr *source);
  void destroy(const Value &object, clang::QualType type, const clang::Expr *source);
  /// What `work` makes the interpreter do is returned, and is no part of effects().
  Effects aside(llvm::function_ref<void()> work);
  /// From now on, it is called for each statement, and returns true if it has stood in for running that.
  void intercept(std::function<bool(const clang::Stmt *)> handler) { m_.intercept = std::move(handler); }

  /// Gives a variable, or an iterator's pointer, a value without logging a write.
  void bind(const clang::VarDecl *variable, const Value &value);
  /// The same, but as if the iteration had set it.
  void assign(const clang::VarDecl *variable, const Value &value);
  /// What an integer, a pointer or an iterator's pointer holds now.
  Sym heldIn(const clang::VarDecl *variable);
  /// Its value before the code runs, as generated code can pass it.
  Sym startOf(const clang::VarDecl *variable);
  /// Gives the variable of a range-for the element that is `index` after the iterator `first`, if the
  /// iterator moves evenly.
  bool bindElement(const clang::CXXForRangeStmt &loop, Sym first, Sym index);

  Value addressOf(const clang::ValueDecl *decl);
  Sym sizeOf(clang::QualType type);
  Sym loopValue(FootprintArgument::LoopValue which, unsigned depth, clang::QualType type);
  /// Naming memory in a clause is not a use of it, so these two log no access.
  Area locate(const clang::Expr *expression);
  Area locate(const Section &section);
  std::optional<Area> firstElement(const Area &array, const clang::Expr *source) {
    return hpdlc::firstElement(m_, array, source);
  }
  Sym lengthOf(const Area &array, const clang::Expr *source) { return hpdlc::lengthOf(m_, array, source); }
  std::optional<Area> subscript(const Area &object, const std::vector<Sym> &indices,
                                const clang::Expr *source) {
    return hpdlc::subscript(m_, object, indices, source);
  }

  const Effects &effects() const { return m_.log.effects(); }
  const State &state() const { return m_.state; }
  const Names &names() const { return m_.names; }
  const llvm::DenseSet<const clang::FunctionDecl *> &callees() const { return m_.callees; }
  Program &program() const { return m_.program; }
  const Models &models() const { return m_.models; }
  const clang::FunctionDecl *function() const { return m_.function(); }

private:
  Machine m_;
};

} // namespace hpdlc
