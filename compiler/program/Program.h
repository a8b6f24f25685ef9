// What is known of a translation unit as a whole: its functions, and who refers to what. Questions about what
// other units can name are answered for all that the Linkage has.
#pragma once

#include "directives/Directive.h"
#include "program/ProxySignatures.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

#include <map>
#include <memory>

namespace clang {
class CFG;
class CFGBlock;
} // namespace clang

namespace hpdlc {

class Linkage;

/// Which library functions make new memory, and which give it back. The models know.
class Allocators {
public:
  virtual ~Allocators() = default;
  virtual bool allocates(const clang::FunctionDecl &function) const = 0;
  virtual bool frees(const clang::FunctionDecl &function) const = 0;
};

class Program {
public:
  Program(clang::ASTContext &context, const Pragmas &pragmas, const Allocators &allocators, Linkage &linkage);
  ~Program();

  clang::ASTContext &context;
  const Pragmas &pragmas;
  Linkage &linkage;
  Proxies proxies;

  bool owns(const clang::Decl *decl) const { return &decl->getASTContext() == &context; }

  /// Every function that the user defined, with each instantiation and each lambda.
  const std::vector<const clang::FunctionDecl *> &functions() const { return functions_; }
  /// Each `single` that stands in no other directive, with its function.
  const std::vector<std::pair<const Directive *, const clang::FunctionDecl *>> &singles() const {
    return singles_;
  }
  /// Whether the function has directives or calls one that does, so that it declares its own accesses.
  bool isAware(const clang::FunctionDecl *function) const;
  /// Makes it so for a function of this unit, if that is possible. Returns whether that changes anything.
  bool makeAware(const clang::FunctionDecl *function);
  /// Each call, with the function that makes it.
  const std::vector<std::pair<const clang::CallExpr *, const clang::FunctionDecl *>> &calls() const {
    return calls_;
  }
  /// The canonical declarations of the functions and variables here that other units may have too.
  llvm::ArrayRef<const clang::NamedDecl *> externals() const { return externals_.getArrayRef(); }
  /// Whether a class of the program's overrides std::exception::what.
  bool overridesWhat() const;

  bool namesErrno() const { return namesErrno_; }

  /// Whether anything but the variable's name may reach it.
  bool escapes(const clang::VarDecl *variable) const;
  /// The same, of a way that is opened outside all directives, and so may be used inside one.
  bool escapesOutsideDirectives(const clang::VarDecl *variable) const;
  bool isDeclaredIn(const clang::VarDecl *variable, const Directive &directive) const;
  /// Whether no other variable of the function, or of those around it, has this name.
  bool isOnlyOneNamed(const clang::VarDecl *variable, const clang::FunctionDecl *function) const;
  /// Whether a local array can be told to the runtime and forgotten when its scope ends.
  bool canStaySpread(const clang::VarDecl *variable) const;
  /// The lambda of a closure type, if spelling out its captures gives it Clang's layout.
  const clang::LambdaExpr *pinnable(const clang::CXXRecordDecl *closure) const;
  /// The user's functions that a library's template calls: operators, constructors and destructors of
  /// elements.
  const std::vector<const clang::FunctionDecl *> &calledBack(const clang::FunctionDecl *library);
  /// Every evaluated use of the name, outside system headers.
  std::vector<const clang::DeclRefExpr *> namesOf(const clang::Decl *decl) const;
  /// Whether the variable is named in exactly one place.
  bool isNamedOnce(const clang::VarDecl *variable) const;

  /// Whether code after the directive may read the value that it leaves in a local scalar.
  bool isLiveAfter(const clang::VarDecl *variable, const Directive &directive,
                   const clang::FunctionDecl *function);
  /// Whether plain code further down in the file names it, other than to free it or to set it.
  bool isUsedAfter(const clang::VarDecl *variable, const Directive &directive) const;
  /// Whether a directive, in a function, sets the memory that it reaches through a variable before it reads
  /// it.
  using SetsFirst =
      llvm::function_ref<bool(const Directive &, const clang::FunctionDecl *, const clang::VarDecl *)>;
  /// Whether only directives for which `setsFirst` holds, and what they call, can see the variable or the
  /// memory that it alone points to. `callees` are those of one such directive. With `passed`, the memory may
  /// also come from callers, or be handed to other functions and to local pointers.
  bool isConfined(const clang::VarDecl *variable, bool pointee, bool passed,
                  const llvm::DenseSet<const clang::FunctionDecl *> &callees, SetsFirst setsFirst) const;
  /// The `single` blocks that every rank runs after all.
  llvm::DenseSet<const Directive *> replicatedSingles;
  /// Whether one of those uses the variable.
  bool isInReplicatedSingle(const clang::VarDecl *variable) const;
  /// Whether only `single` blocks that rank 0 runs alone use the variable. With `fresh`, it also only ever
  /// holds what libraries made.
  bool belongsToSingles(const clang::VarDecl *variable, bool fresh) const;

  /// The one object of this type, in which a higher layer keeps what it has found out about the program.
  template <class Findings> Findings &findings() {
    static constexpr char key = 0;
    std::shared_ptr<void> &held = findings_[&key];
    if (!held) held = std::make_shared<Findings>();
    return *static_cast<Findings *>(held.get());
  }

private:
  struct Reference {
    enum Use { Value, Overwrite, Allocate, Change, Release, Element, Escape } use;
    const clang::DeclRefExpr *expression;
    const clang::FunctionDecl *function;
    /// The outermost directive around it.
    const Directive *directive;
  };
  struct Scope {
    const clang::FunctionDecl *function = nullptr;
    const Directive *directive = nullptr;
    std::vector<const clang::Stmt *> parents;
  };
  struct Flow {
    std::unique_ptr<clang::CFG> graph;
    llvm::DenseMap<const clang::Stmt *, const clang::CFGBlock *> blockEndingIn;
  };
  void visit(const clang::Decl *decl);
  void visit(const clang::Stmt *code, Scope &scope);
  void visitFunction(const clang::FunctionDecl *function);
  Reference::Use classify(const clang::DeclRefExpr *name, const Scope &scope) const;
  /// Whether the pointer is null or leads to something that was just made.
  bool isFresh(const clang::Expr *value) const;
  /// The same, also if it comes from a function of the program's that only wraps an allocator.
  bool isFreshlyReturned(const clang::Expr *value, int depth = 0) const;
  /// Notes that a parameter or a local variable gets this value.
  void noteBinding(const clang::VarDecl *variable, const clang::Expr *value);
  void noteCall(const clang::CallExpr &call);
  /// For an expression whose value is not kept, and which may set a pointer or the memory behind it.
  void noteOverwriting(const clang::Stmt &code, bool inDirective);
  /// Adds the variables whose memory this one may lead to. Returns false if it may lead elsewhere too.
  bool addOrigins(const clang::VarDecl *variable, llvm::SetVector<const clang::VarDecl *> &origins) const;
  void noteExternal(const clang::Decl *decl);
  /// A file that defines `main` and names nothing of another file is the whole program.
  bool othersCanName(const clang::NamedDecl *decl) const {
    return decl->isExternallyVisible() && (!hasMain_ || namesOtherFiles_);
  }
  /// The same, of code that no unit has.
  bool strangersCanName(const clang::NamedDecl *decl) const;
  /// Those in this unit, and those in all.
  llvm::ArrayRef<Reference> references(const clang::Decl *decl) const;
  std::vector<Reference> allReferences(const clang::Decl *decl) const;

  const Allocators &allocators_;
  std::vector<std::pair<const Directive *, const clang::FunctionDecl *>> singles_;
  std::vector<const clang::FunctionDecl *> functions_;
  llvm::DenseSet<const clang::Decl *> visited_, escaping_, blockScoped_, decomposed_, withLabels_;
  /// By the place of the definition, so that all instantiations of a template agree.
  llvm::DenseSet<clang::SourceLocation> aware_;
  std::vector<std::pair<const clang::CallExpr *, const clang::FunctionDecl *>> calls_;
  llvm::SetVector<const clang::NamedDecl *> externals_;
  llvm::DenseMap<const clang::Decl *, std::vector<Reference>> references_;
  llvm::DenseMap<const clang::DeclRefExpr *, Reference> referenceAt_;
  /// What parameters and local variables are given; and for a name that hands on a buffer, who gets it. That
  /// is null where nothing in the buffer is read, as when it is only measured, sized or filled.
  llvm::DenseMap<const clang::VarDecl *, std::vector<const clang::Expr *>> bindings_;
  llvm::DenseMap<const clang::DeclRefExpr *, const clang::VarDecl *> receivers_;
  /// The names of functions that are called on the spot.
  llvm::DenseSet<const clang::Expr *> calledNames_;
  std::map<const void *, std::shared_ptr<void>> findings_;
  llvm::DenseMap<const clang::FunctionDecl *, llvm::StringMap<std::vector<const clang::VarDecl *>>> names_;
  llvm::DenseMap<clang::SourceLocation, std::vector<const clang::LambdaExpr *>> lambdas_;
  llvm::DenseMap<const clang::FunctionDecl *, Flow> flows_;
  std::map<const clang::FunctionDecl *, std::vector<const clang::FunctionDecl *>> calledBack_;
  bool overridesWhat_ = false, hasMain_ = false, namesOtherFiles_ = false, hasHandlers_ = false,
       usesLongjmp_ = false, namesErrno_ = false;
};

} // namespace hpdlc
