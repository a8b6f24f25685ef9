// From GSL's reference manual.
#include "models/GslTable.h"

#include "basic/Types.h"
#include "models/CFunction.h"
#include "models/NameList.h"

#include <llvm/ADT/StringMap.h>

using namespace clang;

namespace hpdlc {
namespace {

using enum GslFunction::Flag;

constexpr GslFunction functions[] = {
    {"sf_* cdf_* complex_* pow_* "
     "{log1p,expm1,hypot,hypot3,acosh,asinh,atanh,ldexp,fcmp,isnan,isinf,finite,nan,posinf,neginf}",
     ""},
    {"sf_bessel_{Jn,Yn,In,Kn}_array", "nmin nmax x out:result[nmax-nmin+1]"},
    {"sf_legendre_Pl_array sf_bessel_{jl,yl}_array", "lmax x out:result[lmax+1]"},
    {"poly_eval", "in:c[len] len"},
    {"poly_solve_{quadratic,cubic}", "a b c", Results},
    {"poly_complex_workspace_{alloc,free}", ""},
    {"poly_complex_solve", "in:a[n] n workspace out:z[2*(n-1)]"},
    {"stats{,_float,_int,_long}_{mean,variance,sd,tss,absdev,skew,kurtosis,lag1_autocorrelation,max,min,max_"
     "index,min_index} stats{,_float,_int,_long}_{variance,sd,tss,absdev}_m "
     "stats{,_float,_int,_long}_{median,quantile}_from_sorted_data",
     "in:data[n] stride n"},
    {"stats{,_float,_int,_long}_{covariance,covariance_m,correlation} stats_w{mean,variance,sd}",
     "in:a[n] stridea in:b[n] strideb n"},
    {"stats{,_float,_int,_long}_minmax{,_index}", "out:least out:most in:data[n] stride n"},
    {"stats{,_float,_int,_long}_median sort{,_float,_int,_long}", "inout:data[n] stride n"},
    {"sort2{,_float,_int,_long}", "inout:a[n] stridea inout:b[n] strideb n"},
    {"sort{,_float,_int,_long}_index", "sets:order[n] in:data[n] stride n"},
    {"sort_vector*", ""},
    {"fit_{linear,mul}", "in:x[n] stridex in:y[n] stridey n", Results},
    {"fit_w{linear,mul}", "in:x[n] stridex in:w[n] stridew in:y[n] stridey n", Results},
    {"fit_{linear,mul}_est multifit_linear{,_alloc,_free} multifit_wlinear", "", Results},
    {"fft_real_{transform,radix2_transform} fft_halfcomplex_{,radix2_}{inverse,backward}",
     "inout:data[n] stride n"},
    {"fft_complex_{,radix2_}{forward,backward,inverse}", "inout:data[2*step*(n-1)+2] step n"},
    {"fft_{real,halfcomplex,complex}_wavetable_{alloc,free} fft_{real,complex}_workspace_{alloc,free}", ""},
    {"rng_{alloc,free,set,get,uniform,uniform_pos,uniform_int,min,max,clone} ran_*", ""},
    {"ran_{bivariate_gaussian,dir_2d,dir_3d}", "", Results},
    {"ran_discrete_preproc", "n in:weights[n]"},
    {"integration_{qng,qag,qags,qagi,qagiu,qagil,qawc,cquad,romberg,glfixed} "
     "deriv_{central,forward,backward}",
     "", Results},
    {"integration_{workspace,cquad_workspace,romberg,glfixed_table}_{alloc,free}", ""},
    {"monte_{plain,miser,vegas}_{alloc,init,free} monte_vegas_chisq", ""},
    {"monte_{plain,miser,vegas}_integrate", "f in:lower[dim] in:upper[dim] dim", Results},
    {"{interp,spline,interp_accel}_{alloc,free} interp_accel_reset spline_eval{,_deriv,_deriv2,_integ}{,_e}",
     "", Results},
    {"{interp,spline}_init", "interpolation in:x[n] in:y[n] n"},
    {"interp_eval{,_deriv,_deriv2,_integ}{,_e}", "interpolation in:x[?] in:y[?]", Results},
    {"cheb_{alloc,free,init,eval,eval_err,eval_n}", "", Results},
    {"root_{f,fdf}solver_{alloc,free,root} root_fsolver_x_{lower,upper} root_test_{interval,delta,residual} "
     "min_fminimizer_{alloc,free,x_minimum,x_lower,x_upper,f_minimum} min_test_interval "
     "odeiv2_driver_{free,reset}",
     ""},
    {"root_{f,fdf}solver_set min_fminimizer_set odeiv2_driver_alloc_y_new", "", KeepsCallbacks},
    {"root_{f,fdf}solver_iterate min_fminimizer_iterate", "", CallsKept},
    {"odeiv2_driver_apply", "driver inout:t end inout:y[dimension]", CallsKept},
    {"odeiv2_driver_apply_fixed_step", "driver inout:t h n inout:y[dimension]", CallsKept},
    {"vector_* matrix_* permutation_{alloc,calloc,free,init,get} eigen_*", ""},
    {"{vector,matrix}{,_float,_int,_long}_{set_all,set_zero,memcpy} "
     "matrix{,_float,_int,_long}_{set_identity,transpose_memcpy}",
     "sets:target"},
    {"blas_* linalg_{LU,cholesky,QR,SV}_{decomp,solve,svx} linalg_{LU,cholesky}_invert "
     "linalg_cholesky_decomp1 linalg_LU_{det,lndet} linalg_QR_lssolve linalg_solve_{,symm_}{,cyc_}tridiag",
     "", Results},
};

} // namespace

const GslFunction *findGslFunction(const FunctionDecl &function) {
  StringRef name = nameOf(&function);
  if (!name.consume_front("gsl_") || !isCFunction(function) || !function.hasPrototype()) return nullptr;
  static const llvm::StringMap<const GslFunction *> byName = [] {
    llvm::StringMap<const GslFunction *> index;
    for (const GslFunction &row : functions)
      for (const std::string &one : expandNames(row.names)) index[one] = &row;
    return index;
  }();
  const GslFunction *found = byName.lookup(name);
  for (; !found && !name.empty(); name = name.drop_back()) found = byName.lookup((name + "*").str());
  return found;
}

} // namespace hpdlc
