// Questions about types and declarations.
#pragma once

#include "basic/ScalarType.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include <functional>
#include <string>

namespace hpdlc {

/// The runtime never leaves an allocation of fewer bytes spread.
constexpr std::int64_t worthSpreading = 256;

/// Trivially copyable, with no pointer anywhere in it.
bool isPlain(clang::QualType type);
/// A record or an array, which the interpreter handles by its address.
bool isAggregate(clang::QualType type);
/// Whether it is const, and has no mutable member.
bool neverChanges(clang::QualType type, const clang::ASTContext &context);
ScalarType scalarTypeOf(clang::QualType type, const clang::ASTContext &context);
/// The same, but also for numbers of 128 bits, which only a reduction with this rule need name. It is no
/// number if the runtime cannot apply the rule to it.
ScalarType reducedTypeOf(clang::QualType type, std::optional<ir::Rule> rule,
                         const clang::ASTContext &context);

/// Whether it comes from a system header or from the compiler.
bool isSystem(const clang::Decl *decl);
/// The same of this one declaration, whatever others the entity has.
bool isInSystemHeader(const clang::Decl *decl);
/// Whether it is declared inside the namespace of the Eigen library.
bool isEigen(const clang::Decl *decl);
/// "vector" for any std::vector; empty for a type outside namespace std.
llvm::StringRef standardName(clang::QualType type);
clang::QualType templateArgument(clang::QualType type, unsigned position);
bool derivesFromStandard(clang::QualType type, llvm::StringRef name);

/// Whether the type of a direct base or a field passes the test.
bool anyMember(const clang::CXXRecordDecl &record, llvm::function_ref<bool(clang::QualType)> test);

/// Empty for an operator, a constructor or a destructor.
llvm::StringRef nameOf(const clang::FunctionDecl *function);
/// A standard class that keeps its elements elsewhere, and may allocate.
bool isContainer(clang::QualType type);
/// Whether a list, set, map or deque holds nothing that a loop could leave spread.
bool isNeverSpread(clang::QualType container, const clang::ASTContext &context);
/// Whether a copy of the object shares nothing with the original.
bool isSelfContained(clang::QualType type);
/// A standard class that may refer to memory that is not its own, as a string_view or a tuple of references
/// does.
bool isView(clang::QualType type);
/// Whether assigning to it changes what it refers to, as with the result of std::tie.
bool assignsThrough(clang::QualType type);
/// A std::filesystem::path, whose characters no loop can spread.
bool isPath(clang::QualType type);
/// A va_list, as a function receives it.
bool isArgumentList(clang::QualType type);
/// Whether deleting it may run the destructor of a derived class.
bool isPolymorphicBase(clang::QualType type);

/// Visits the scalars of an object, with their byte offsets. Returns false, perhaps after some, if it has
/// more than `limit` of them or its layout is not fixed.
using ScalarVisitor = std::function<void(clang::QualType, std::int64_t, const clang::FieldDecl *)>;
bool forEachScalar(clang::QualType type, const clang::ASTContext &context, int limit,
                   const ScalarVisitor &visit);
std::int64_t fieldOffset(const clang::FieldDecl *field);

/// Where a standard container, span or smart pointer keeps the pointer to its contiguous elements.
struct Contiguous {
  clang::QualType element;
  std::int64_t pointerOffset;
};
std::optional<Contiguous> contiguous(clang::QualType type, const clang::ASTContext &context);

/// For an iterator that is just a pointer, the type that it points to; and whether it runs backwards.
struct PointerLike {
  clang::QualType element;
  bool reversed;
};
std::optional<PointerLike> pointerLike(clang::QualType type, const clang::ASTContext &context);

/// An expression as one line of source.
std::string spell(const clang::Stmt *code, const clang::ASTContext &context,
                  clang::PrinterHelper *helper = nullptr);
/// The same, shortened for a message.
std::string excerpt(const clang::Stmt *code, const clang::ASTContext &context);
/// Whether it is an expression of which Clang refused a part. One that only names a variable whose
/// initialiser was refused is sound, though Clang marks it too.
bool isFaulty(const clang::Stmt *code);
/// Whether the macro is defined at the end of the file. The driver tells of some options in this way.
bool isDefined(llvm::StringRef macro, const clang::ASTContext &context);

} // namespace hpdlc
