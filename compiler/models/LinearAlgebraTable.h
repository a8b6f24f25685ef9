// The routines of BLAS and LAPACK, as their Fortran interfaces have them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace hpdlc {

struct Routine {
  /// See NameList.h and Signature.h.
  llvm::StringRef names, signature;
  /// The place in the name of the letter that gives the type of the elements.
  std::size_t typeLetter = 0;
};

/// Those of level 1, and those of levels 2 and 3, to which CBLAS adds a layout.
llvm::ArrayRef<Routine> vectorRoutines();
llvm::ArrayRef<Routine> matrixRoutines();
llvm::ArrayRef<Routine> lapackRoutines();

} // namespace hpdlc
