// What the functions of the C library, POSIX, FFTW and the compiler do, as a table.
#pragma once

#include <clang/AST/Decl.h>

namespace hpdlc {

/// What a function does with one argument. A number passes, whatever this says.
struct Use {
  enum Kind {
    Untouched,
    ReadsString,
    WritesString,
    ReadsBytes,
    WritesBytes,
    /// It may stop before the last.
    MayWriteBytes,
    /// It reads them all, and may write any.
    UpdatesBytes,
    ReadsElement,
    WritesElement,
    /// Any part of the array may be read or written.
    UpdatesArray,
    PrintsToFile,
    /// It reads from a FILE, or asks for or changes its position.
    MovesInFile,
    Closes,
    Frees,
    /// A function that is called with pointers to elements of the first argument.
    ComparesElements,
  } kind = Untouched;
  /// The number of bytes is the product of the arguments at these positions, counted from 0.
  int size = -1, count = -1;
};

struct CFunction {
  enum Flag : unsigned {
    External = 1,    ///< Prints or uses files.
    Allocates = 2,   ///< Returns memory or a handle of its own.
    HiddenState = 4, ///< Each call depends on the one before.
    Exits = 8,       ///< Runs the program's exit handlers.
    Global = 16,     ///< Changes the process in a way that other ranks would miss.
    ReturnsFirst = 32,
    ReturnsMagnitude = 64, ///< The absolute value of its integer argument.
    ReturnsOwnString = 128,
    Clears = 256, ///< The bytes that it writes are all alike, and so hold no pointer.
  };
  /// With spaces between them.
  llvm::StringRef names;
  /// One for each argument. The last stands for all further ones.
  std::vector<Use> uses;
  unsigned flags = 0;

  bool has(Flag flag) const { return flags & flag; }
  const Use &useOf(std::size_t position) const { return uses[std::min(position, uses.size() - 1)]; }
};

/// Whether it has C's linkage, or comes from the compiler.
bool isCFunction(const clang::FunctionDecl &function);
/// Null if the table has no row for it.
const CFunction *findCFunction(const clang::FunctionDecl &function);

} // namespace hpdlc
