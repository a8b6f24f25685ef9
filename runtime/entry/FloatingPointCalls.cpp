// The calls by which a program reads the flags of floating-point exceptions, which any rank may have raised.
#include "execute/Program.h"
#include "io/CoveredCall.h"

#include <cfenv>

namespace hpdl {
namespace {

void agreeOnFlags() {
  if (context() == Context::Replicated && io::role() == io::Role::Replicated)
    RuntimeCall()->errors.agreeOnFlags();
}

} // namespace

HPDL_INTERPOSE(int, fetestexcept, (int which)) {
  agreeOnFlags();
  return original()(which);
}

HPDL_INTERPOSE(int, fegetexceptflag, (std::fexcept_t * flags, int which)) {
  agreeOnFlags();
  return original()(flags, which);
}

HPDL_INTERPOSE(int, fegetenv, (std::fenv_t * environment)) {
  agreeOnFlags();
  return original()(environment);
}

HPDL_INTERPOSE(int, feholdexcept, (std::fenv_t * environment)) {
  agreeOnFlags();
  return original()(environment);
}

} // namespace hpdl
