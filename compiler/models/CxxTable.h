// The functions of the C++ library that are specified to touch only their arguments, and what those own.
#pragma once

#include <clang/AST/Decl.h>

namespace hpdlc {

struct CxxFunction {
  enum Flag : unsigned {
    Throws = 1,   ///< In ways other than running out of memory.
    External = 2, ///< Prints or uses files.
  };
  /// See NameList.h. They leave out `std::`, inline namespaces and template arguments. The name of a class or
  /// a namespace stands for all its members.
  llvm::StringRef names;
  unsigned flags = 0;
};

/// Null if the table has no row for this function or class.
const CxxFunction *findCxxFunction(const clang::NamedDecl &declaration);

} // namespace hpdlc
