// What the interpreter asks about calls whose bodies it does not simply run.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

class Models : public Allocators {
public:
  /// Whether there is a model of a function that does not come from a system header.
  virtual bool knows(const clang::FunctionDecl &function) const = 0;
  /// Logs what a function of a library or of the compiler does, and gives its result.
  virtual Value callLibrary(Machine &m, const Call &call) const = 0;
  virtual Value callProxy(Machine &m, const Call &call, const Proxy &proxy) const = 0;
  /// For an object whose class comes from a library. Returns false if its destructors have to be run.
  virtual bool destroy(Machine &m, const Area &object, const clang::Expr *source) const = 0;
};

} // namespace hpdlc
