// What a library function may touch through an object that it is given.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

/// What a pointer, or an iterator that is just a pointer, points to.
std::optional<Area> pointee(Machine &m, const Argument &argument);
/// Whether it is a member of a container or a view that throws if a position is out of range.
bool checksPosition(const Call &call);
/// The object, and the elements that it owns.
void touchObject(Machine &m, const Area &object, bool writes, const Call &call, int depth = 0);
/// The function holds this pointer, reference or view, and may use what it leads to.
void follow(Machine &m, const Value &value, clang::QualType type, bool mayWrite, const Call &call);
/// For an object whose class comes from a library. Returns false if there is no model of it.
bool destroyObject(Machine &m, const Area &object, const clang::Expr *source);

} // namespace hpdlc
