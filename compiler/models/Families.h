// Each family of models looks at a call to a library. If the call is one of its own, it logs the effects and
// gives the result. Registry.cpp asks them in turn.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

std::optional<Value> callC(Machine &m, const Call &call);
std::optional<Value> callTransform(Machine &m, const Call &call);
std::optional<Value> callLinearAlgebra(Machine &m, const Call &call);
std::optional<Value> callGsl(Machine &m, const Call &call);
std::optional<Value> callEigen(Machine &m, const Call &call);
std::optional<Value> callStream(Machine &m, const Call &call);
std::optional<Value> callContainer(Machine &m, const Call &call);
std::optional<Value> callAlgorithm(Machine &m, const Call &call);
/// For the functions of the C++ library that touch only what they are given.
std::optional<Value> callSelfContained(Machine &m, const Call &call);

bool isTransform(const clang::FunctionDecl &function);
bool isLinearAlgebra(const clang::FunctionDecl &function);
bool isGsl(const clang::FunctionDecl &function);
/// Whether destroying an object of this class of the C++ library only gives memory back.
bool onlyOwnsMemory(clang::QualType type);
/// The call is given a handle that the code has not made. The obstacle exposes `changed`, if that is not
/// null.
void useOuterHandle(Machine &m, const Call &call, const Argument *changed);
/// The call reads the string that this argument points to.
void readString(Machine &m, const Call &call, std::size_t position);

} // namespace hpdlc
