// The functions that a virtual call, or a call through a pointer, may run.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <map>
#include <optional>
#include <set>

namespace hpdlc {

class Linkage;

class IndirectCalls {
public:
  using Targets = std::optional<std::vector<const clang::FunctionDecl *>>;

  explicit IndirectCalls(Linkage &linkage) : linkage_(linkage) {}

  /// Each unit shows these all its methods, and all its expressions but the names of direct callees.
  void note(const clang::CXXMethodDecl &method);
  void note(const clang::Expr &expression);

  /// The definitions, or nothing if some code that is not known may supply one.
  Targets overridersOf(const clang::CXXMethodDecl &method);
  Targets throughPointer(clang::QualType pointer);

private:
  /// A pointer of this type may come from anywhere.
  void distrust(clang::QualType type);
  bool isSame(const clang::FunctionDecl *a, const clang::FunctionDecl *b);
  bool overrides(const clang::CXXMethodDecl *method, const clang::CXXMethodDecl *base, bool &moves);
  /// Without the copies that other units have of the same function.
  Targets finish(llvm::ArrayRef<const clang::FunctionDecl *> candidates);

  Linkage &linkage_;
  std::map<std::string, std::vector<const clang::CXXMethodDecl *>> virtuals_;
  /// By signature.
  std::map<std::string, std::vector<const clang::FunctionDecl *>> addressTaken_;
  std::set<std::string> distrusted_;
};

} // namespace hpdlc
