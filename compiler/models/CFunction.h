// The model of a function with C linkage: a row that says what it does with each argument.
#pragma once

#include <clang/AST/Decl.h>

namespace hpdlc {

struct Use {
  enum Kind {
    /// A number, or a pointer that is not followed. The call is unseen if it is a function.
    Untouched,
    ReadsString,
    WritesString,
    UpdatesString,
    ReadsBytes,
    /// It may stop before the last, which then need not exist.
    MayReadBytes,
    WritesBytes,
    /// It may fail, or stop before the last.
    MayWriteBytes,
    /// It reads them all, and may write any.
    UpdatesBytes,
    ReadsElement,
    WritesElement,
    MayWriteElement,
    /// Any part of the array, which must be plain data.
    ReadsArray,
    UpdatesArray,
    /// For a function that keeps no pointer: ReadsArray if the parameter points to const, and else
    /// UpdatesArray.
    AsDeclared,
    /// An argument of printf, or of scanf; and a va_list of those.
    Printed,
    Scanned,
    PrintedList,
    ScannedList,
    /// It gets a pointer into the first argument.
    EndPointer,
    /// Anything may happen to it, so the call is unseen unless the pointer is null or leads to the code's own
    /// memory.
    Own,
    /// The call is unseen unless this is null, as a callback must be.
    Null,
    PrintsToFile,
    /// It reads from a FILE, or asks for or changes its position.
    MovesInFile,
    Closes,
    Frees,
    /// A function that is called with pointers to the elements of the argument before `size` and `count`.
    ComparesElements,
    /// A pointer or an integer that stands for state inside a library. Ranks can divide the calls only if the
    /// code made it, or it is one of the library's constants.
    Handle,
    /// It gets a new handle.
    MakesHandle,
    /// The name of a file that the library opens for writing, which the code must have put together itself.
    OwnPath,
  } kind = Untouched;
  /// The number of bytes is the product of the arguments at these positions, counted from 0.
  int size = -1, count = -1;
};

struct Result {
  enum Kind {
    /// If it is a pointer after all, nothing is known of where it leads.
    Number,
    /// Memory, a FILE or a handle that the caller then owns.
    New,
    /// Memory of the library's, which no loop spreads.
    Private,
    /// The argument at `position`.
    Argument,
    /// A pointer into the same array as that argument, or null.
    Into,
    /// The absolute value of the first argument.
    Magnitude,
  } kind = Number;
  int position = 0;
};

struct CFunction {
  enum Flag : unsigned {
    External = 1,    ///< Prints or uses files.
    HiddenState = 2, ///< Each call depends on the one before.
    Global = 4,      ///< Changes the process in a way that other ranks would miss.
    /// In replicated code, it runs on closed data: it may run exit handlers, follow a pointer from an earlier
    /// call, or look at `errno`, which the ranks agree on when data is closed.
    Closed = 8,
    Clears = 16, ///< The bytes that it writes are all alike, and so hold no pointer.
    SetsSignOfGamma = 32,
    /// It may take the file of an OwnPath for reading only: that is so if its second argument is 0.
    ReadsIfModeIsZero = 64,
    /// It may seed the generator or seek in the file, so that later calls do not depend on earlier ones.
    Restarts = 128,
    NamesErrno = 256,
    /// It stores the bytes of its second argument in its first, and does not look at them.
    Copies = 512,
    /// It may fail and write nothing. That matters for an element of an array, whose old value may be out of
    /// date. A variable counts as written, so that it can be a loop's temporary.
    MayFail = 1024,
  };
  /// See NameList.h.
  llvm::StringRef names;
  /// One for each argument. The last stands for all further ones.
  std::vector<Use> uses;
  unsigned flags = 0;
  Result result;

  bool has(Flag flag) const { return flags & flag; }
  const Use &useOf(std::size_t position) const { return uses[std::min(position, uses.size() - 1)]; }
};

/// The words in which the tables are written.
namespace uses {
using enum CFunction::Flag;
inline constexpr Use untouched{Use::Untouched}, readsString{Use::ReadsString},
    writesString{Use::WritesString}, updatesString{Use::UpdatesString}, readsElement{Use::ReadsElement},
    writesElement{Use::WritesElement}, mayWriteElement{Use::MayWriteElement}, readsArray{Use::ReadsArray},
    updatesArray{Use::UpdatesArray}, asDeclared{Use::AsDeclared}, printed{Use::Printed},
    scanned{Use::Scanned}, printedList{Use::PrintedList}, scannedList{Use::ScannedList},
    endPointer{Use::EndPointer}, own{Use::Own}, null{Use::Null}, printsToFile{Use::PrintsToFile},
    movesInFile{Use::MovesInFile}, closes{Use::Closes}, frees{Use::Frees}, handle{Use::Handle},
    makesHandle{Use::MakesHandle}, ownPath{Use::OwnPath};
constexpr Use readsBytes(int size, int count = -1) { return {Use::ReadsBytes, size, count}; }
constexpr Use mayReadBytes(int size) { return {Use::MayReadBytes, size}; }
constexpr Use writesBytes(int size, int count = -1) { return {Use::WritesBytes, size, count}; }
constexpr Use mayWriteBytes(int size, int count = -1) { return {Use::MayWriteBytes, size, count}; }
constexpr Use updatesBytes(int size, int count = -1) { return {Use::UpdatesBytes, size, count}; }
constexpr Use comparesElements(int size, int count = -1) { return {Use::ComparesElements, size, count}; }
inline constexpr Result returnsNew{Result::New}, returnsPrivate{Result::Private},
    returnsMagnitude{Result::Magnitude};
constexpr Result returnsArgument(int position) { return {Result::Argument, position}; }
constexpr Result returnsInto(int position) { return {Result::Into, position}; }
} // namespace uses

/// The C library, POSIX, OpenMP's routines and the compiler's built-in functions.
std::vector<CFunction> systemFunctions();
/// FFTW, HDF5, netCDF, SQLite, libpng and zlib.
std::vector<CFunction> libraryFunctions();

/// Whether it has C's linkage, or comes from the compiler.
bool isCFunction(const clang::FunctionDecl &function);
/// Null if no table has a row with its name that fits its parameters.
const CFunction *findCFunction(const clang::FunctionDecl &function);

} // namespace hpdlc
