// What a `checkpoint` has to know of the state that libraries keep from one call to the next.
#pragma once

#include "effects/Effects.h"
#include "models/NameList.h"

#include <llvm/ADT/STLExtras.h>

namespace hpdlc::libraryState {

inline bool startsWithAny(llvm::StringRef name, llvm::StringRef prefixes) {
  return llvm::any_of(expandNames(prefixes), [&](const std::string &one) { return name.starts_with(one); });
}

/// These keep only what belongs to their open files.
inline bool isOfFileFormat(llvm::StringRef function) { return startsWithAny(function, "H5 nc_ netCDF::"); }

/// Of a function that has no model.
inline bool keepsNone(llvm::StringRef function) {
  return isOfFileFormat(function) || startsWithAny(function, "std:: __ MPI_ omp_ hpdl");
}

/// It has a member `state`, which leads to all that changes in it, as plain data.
inline bool isGenerator(clang::QualType object) {
  return listed("gsl_rng gsl_qrng", object.getUnqualifiedType().getAsString());
}

inline bool isCompressedFile(clang::QualType object) {
  return object->getAsRecordDecl() && object->getAsRecordDecl()->getName() == "gzFile_s";
}

/// What a call does to the state behind a handle that an earlier step or the code before the loop has made.
enum class Change {
  /// Later steps do not depend on it.
  Nothing,
  /// It gives a new handle, through which the file may be written.
  Opens,
  Generator,
  /// A later step depends on it, unless that sets it afresh.
  Perhaps,
  Always,
};

inline Change changeBy(llvm::StringRef function, clang::QualType object) {
  if (function.starts_with("gsl_")) {
    const std::string type = object.getUnqualifiedType().getAsString();
    if (isGenerator(object)) return Change::Generator;
    const bool isScratch =
        startsWithAny(type, "gsl_{integration,fft,eigen,wavelet,multifit_linear}_ gsl_interp_accel");
    return isScratch || object.isConstQualified() ? Change::Nothing : Change::Perhaps;
  }
  if (function.starts_with("gz"))
    return startsWithAny(function, "gz{close,eof,error,tell,offset,direct}") ? Change::Nothing
                                                                             : Change::Always;
  if (startsWithAny(function, "H5{D,A}write H5{D,G,A}create H5Dset H5LT{make,set} nc_{put,def,redef,enddef}"))
    return Change::Always;
  if (startsWithAny(function, "H5Sselect H5{P,T}set sqlite3_")) return Change::Perhaps;
  return startsWithAny(function, "H5{D,G,A}open") ? Change::Opens : Change::Nothing;
}

} // namespace hpdlc::libraryState
