// What hpdlc knows of library functions, by name.
#pragma once

#include <string_view>

namespace hpdl {

struct LibraryFunction {
  enum Flag : unsigned {
    External = 1,    ///< Prints or uses files.
    Allocates = 2,   ///< Returns memory or a handle of its own.
    HiddenState = 4, ///< Each call depends on the one before.
    Exits = 8,       ///< Runs the program's exit handlers.
    Global = 16,     ///< Changes the process in a way that other ranks would miss.
    First = 32,      ///< Returns its first argument.
  };
  std::string_view names;
  /// One word for each argument; the last stands for all further ones. Numbers pass whatever the word.
  ///   .          untouched          s, S    a string that is read, or written
  ///   rN, wN     read or written, as many bytes as argument N says; r1x2 is the product of two; WN may stop
  ///   early get, set   one element        all     any part of the array may be read or written out, in    a
  ///   FILE that is written, or read or moved        close, free   given back call       a function that is
  ///   called with pointers into the first argument
  std::string_view arguments;
  unsigned flags = 0;
  bool has(Flag flag) const { return flags & flag; }
};

/// A function of the C library, POSIX, FFTW or the compiler.
const LibraryFunction *findLibraryFunction(std::string_view name);

/// How an algorithm of the C++ library treats its iterators, in their order: `r` and `w` begin a range that
/// is read or may be written, `.` lies inside it and `e` ends it; `R` and `W` begin a range of the same
/// length. A name that ends in `_n` has a count in place of `e`. Empty if no form with that many iterators is
/// known.
std::string_view findAlgorithm(std::string_view name, std::size_t iterators);

/// For the other algorithms of namespace std: how many of the first arguments are only read through.
std::size_t inputsOfAlgorithm(std::string_view name);

/// Whether a non-const member of a standard container leaves it as it is.
bool onlyLooks(std::string_view member);
/// Whether a manipulator or a member of a stream changes how later values are printed.
bool changesFormat(std::string_view name);

} // namespace hpdl
