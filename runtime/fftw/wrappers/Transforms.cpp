// FFTW's transforms in one precision, for the linker's --wrap.
#include "check/Probe.h"
#include "fftw/Request.h"
#include "fftw/wrappers/Prefix.h"

using hpdl::check::hpdl_check_transform;
using hpdl::fftw::hpdl_fftw_execute;

extern "C" {

void ORIGINAL(execute)(void *plan);
void WRAPPER(execute)(void *plan) {
  hpdl_check_transform(plan, nullptr, nullptr);
  if (!hpdl_fftw_execute(plan, nullptr, nullptr)) ORIGINAL(execute)(plan);
}

#define TRANSFORM(name)                                                                                      \
  void ORIGINAL(name)(void *plan, void *in, void *out);                                                      \
  void WRAPPER(name)(void *plan, void *in, void *out) {                                                      \
    hpdl_check_transform(plan, in, out);                                                                     \
    if (!hpdl_fftw_execute(plan, in, out)) ORIGINAL(name)(plan, in, out);                                    \
  }
TRANSFORM(execute_dft)
TRANSFORM(execute_dft_r2c)
TRANSFORM(execute_dft_c2r)
TRANSFORM(execute_r2r)

} // extern "C"
