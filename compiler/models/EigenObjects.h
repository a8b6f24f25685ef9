// Which memory one of Eigen's matrices, views, expressions or decompositions holds or refers to.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

struct EigenPart {
  Area area;
  /// The call may change it.
  bool writable;
  /// It is all the elements of a matrix of dynamic size that was made elsewhere, which moves them if it is
  /// resized.
  bool resizable = false;
};

/// The class that the argument really has: Eigen's functions take a `MatrixBase<Derived>` to mean a
/// `Derived`.
clang::QualType derivedTypeOf(const Argument &argument);
/// Whether it is a Matrix, an Array, or a view of one whose elements lie at even distances.
bool isDense(clang::QualType type);
/// Whether an object of this type refers to nothing but what it has allocated.
bool ownsAll(clang::QualType type);
/// Whether the class or one of its bases has this name.
bool isEigenKind(clang::QualType type, llvm::StringRef name);

/// Adds all that can be reached from the object. Returns false if that is not known.
bool findParts(Machine &m, const Area &object, bool writable, const clang::Expr *source,
               std::vector<EigenPart> &parts);

} // namespace hpdlc
