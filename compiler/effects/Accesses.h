// The interpreter's rules for memory: each logs an access, and keeps the store up to date.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

/// The address of a member, or what a reference member refers to.
Value member(Machine &m, Value object, const clang::FieldDecl *field);
/// New memory of the code's own, which `key` tells apart from the rest of the frame's.
Value temporary(Machine &m, const void *key, clang::QualType type);

/// The value there, with no access logged.
Value peek(Machine &m, const Value &address, clang::QualType type);
Value load(Machine &m, const Value &address, clang::QualType type, const clang::Expr *source);
void store(Machine &m, const Value &address, clang::QualType type, const Value &value,
           const clang::Expr *source);
void copy(Machine &m, const Value &to, const Value &from, clang::QualType type, const clang::Expr *source);
/// For an object that the real program makes in its final place: pointers into it go along.
void relocate(Machine &m, const Value &to, const Value &from, clang::QualType type,
              const clang::Expr *source);
/// An access to everything in the area, with values that are not known.
void touch(Machine &m, Access::Kind kind, const Area &area, const clang::Expr *source, bool partial);
void touchBytes(Machine &m, Access::Kind kind, const Value &address, Sym size, bool partial,
                const clang::Expr *source);
/// An access to the bytes that hold some bit of the bit-field that `source` names.
void touchBitField(Machine &m, Access::Kind kind, const Value &address, const clang::Expr *source);
void readAnything(Machine &m, const clang::Expr *source);

Access accessTo(Machine &m, Access::Kind kind, clang::QualType type);
/// Completes the access and logs it, unless the memory is the code's own.
void record(Machine &m, Access access, const Value &address, const clang::Expr *source);
/// Logs the write of a whole string or vector, if its new contents can reach other ranks.
bool resize(Machine &m, const Area &object, Resize how, const clang::Expr *source);

} // namespace hpdlc
