// From the reference implementations' descriptions of their arguments.
#include "models/LinearAlgebraTable.h"

namespace hpdlc {

llvm::ArrayRef<Routine> vectorRoutines() {
  static constexpr Routine routines[] = {
      {"{s,d,c,z}swap", "n inout:x[n] incx inout:y[n] incy"},
      {"{s,d,c,z}scal", "n alpha inout:x[n] incx"},
      {"csscal zdscal", "n real:alpha inout:x[n] incx"},
      {"{s,d,c,z}copy", "n in:x[n] incx sets:y[n] incy"},
      {"{s,d,c,z}axpy", "n alpha in:x[n] incx adds:y[n] incy"},
      {"{s,d}dot {c,z}dot{u,c}", "n in:x[n] incx in:y[n] incy"},
      {"{c,z}dot{u,c}_sub", "n in:x[n] incx in:y[n] incy sets:result"},
      {"dsdot", "n in:x[n] incx in:y[n] incy", 1},
      {"sdsdot", "n alpha in:x[n] incx in:y[n] incy"},
      {"{s,d}{nrm2,asum}", "n in:x[n] incx"},
      {"{sc,dz}{nrm2,asum} i{s,d,c,z}amax", "n in:x[n] incx", 1},
      {"{s,d}rot csrot zdrot", "n inout:x[n] incx inout:y[n] incy real:c real:s"},
      {"{s,d}rotg", "inout:a inout:b sets:c sets:s"},
      {"{s,d}rotm", "n inout:x[n] incx inout:y[n] incy in:param[5]"},
      {"{s,d}rotmg", "inout:d1 inout:d2 inout:x1 y1 out:param[5]"},
  };
  return routines;
}

llvm::ArrayRef<Routine> matrixRoutines() {
  static constexpr Routine routines[] = {
      {"{s,d,c,z}gemv",
       "trans m n alpha in:a[m,n] lda in:x[trans=N?n:m] incx beta scales:y[trans=N?m:n] incy"},
      {"{s,d,c,z}gbmv", "trans m n kl ku alpha in:a[lda*(layout=R?m:n)] lda in:x[trans=N?n:m] incx beta "
                        "scales:y[trans=N?m:n] incy"},
      {"{s,d}symv {c,z}hemv", "uplo n alpha in:a[n,n] lda in:x[n] incx beta scales:y[n] incy"},
      {"{s,d}sbmv {c,z}hbmv", "uplo n k alpha in:a[lda*n] lda in:x[n] incx beta scales:y[n] incy"},
      {"{s,d}spmv {c,z}hpmv", "uplo n alpha in:ap[n*(n+1)/2] in:x[n] incx beta scales:y[n] incy"},
      {"{s,d,c,z}tr{mv,sv}", "uplo trans diag n in:a[n,n] lda inout:x[n] incx"},
      {"{s,d,c,z}tb{mv,sv}", "uplo trans diag n k in:a[lda*n] lda inout:x[n] incx"},
      {"{s,d,c,z}tp{mv,sv}", "uplo trans diag n in:ap[n*(n+1)/2] inout:x[n] incx"},
      {"{s,d}ger {c,z}ger{u,c}", "m n alpha in:x[m] incx in:y[n] incy adds:a[m,n] lda"},
      {"{s,d}syr", "uplo n alpha in:x[n] incx adds:a[n,n] lda"},
      {"{c,z}her", "uplo n real:alpha in:x[n] incx inout:a[n,n] lda"},
      {"{s,d}spr", "uplo n alpha in:x[n] incx adds:ap[n*(n+1)/2]"},
      {"{c,z}hpr", "uplo n real:alpha in:x[n] incx inout:ap[n*(n+1)/2]"},
      {"{s,d}syr2", "uplo n alpha in:x[n] incx in:y[n] incy adds:a[n,n] lda"},
      {"{c,z}her2", "uplo n alpha in:x[n] incx in:y[n] incy inout:a[n,n] lda"},
      {"{s,d}spr2", "uplo n alpha in:x[n] incx in:y[n] incy adds:ap[n*(n+1)/2]"},
      {"{c,z}hpr2", "uplo n alpha in:x[n] incx in:y[n] incy inout:ap[n*(n+1)/2]"},
      {"{s,d,c,z}gemm", "transa transb m n k alpha in:a[transa=N?m:k,transa=N?k:m] lda "
                        "in:b[transb=N?k:n,transb=N?n:k] ldb beta scales:c[m,n] ldc"},
      {"{s,d,c,z}symm {c,z}hemm",
       "side uplo m n alpha in:a[side=L?m:n,side=L?m:n] lda in:b[m,n] ldb beta scales:c[m,n] ldc"},
      {"{s,d,c,z}syrk", "uplo trans n k alpha in:a[trans=N?n:k,trans=N?k:n] lda beta inout:c[n,n] ldc"},
      {"{c,z}herk", "uplo trans n k real:alpha in:a[trans=N?n:k,trans=N?k:n] lda real:beta inout:c[n,n] ldc"},
      {"{s,d,c,z}syr2k", "uplo trans n k alpha in:a[trans=N?n:k,trans=N?k:n] lda "
                         "in:b[trans=N?n:k,trans=N?k:n] ldb beta inout:c[n,n] ldc"},
      {"{c,z}her2k", "uplo trans n k alpha in:a[trans=N?n:k,trans=N?k:n] lda in:b[trans=N?n:k,trans=N?k:n] "
                     "ldb real:beta inout:c[n,n] ldc"},
      {"{s,d,c,z}tr{mm,sm}",
       "side uplo transa diag m n alpha in:a[side=L?m:n,side=L?m:n] lda inout:b[m,n] ldb"},
  };
  return routines;
}

llvm::ArrayRef<Routine> lapackRoutines() {
  static constexpr Routine routines[] = {
      {"{s,d,c,z}gesv", "n nrhs inout:a[n,n] lda out:ipiv[n] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}getrf", "m n inout:a[m,n] lda out:ipiv[min(m,n)] sets:info"},
      {"{s,d,c,z}getrs", "trans n nrhs in:a[n,n] lda in:ipiv[n] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}getri", "n inout:a[n,n] lda in:ipiv[n] out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d}gecon", "norm n in:a[n,n] lda anorm out:rcond out:work[4*n] out:iwork[n] sets:info"},
      {"{c,z}gecon",
       "norm n in:a[n,n] lda real:anorm out:real:rcond out:work[2*n] out:real:rwork[2*n] sets:info"},
      {"{s,d,c,z}gbsv", "n kl ku nrhs inout:ab[2*kl+ku+1,n] ldab out:ipiv[n] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}gbtrf", "m n kl ku inout:ab[2*kl+ku+1,n] ldab out:ipiv[min(m,n)] sets:info"},
      {"{s,d,c,z}gbtrs",
       "trans n kl ku nrhs in:ab[2*kl+ku+1,n] ldab in:ipiv[n] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}gtsv", "n nrhs inout:dl[n-1] inout:d[n] inout:du[n-1] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}gttrf", "n inout:dl[n-1] inout:d[n] inout:du[n-1] out:du2[n-2] out:ipiv[n] sets:info"},
      {"{s,d,c,z}gttrs",
       "trans n nrhs in:dl[n-1] in:d[n] in:du[n-1] in:du2[n-2] in:ipiv[n] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}posv", "uplo n nrhs inout:a[n,n] lda inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}po{trf,tri}", "uplo n inout:a[n,n] lda sets:info"},
      {"{s,d,c,z}potrs", "uplo n nrhs in:a[n,n] lda inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}ppsv", "uplo n nrhs inout:ap[n*(n+1)/2] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}pbsv", "uplo n kd nrhs inout:ab[kd+1,n] ldab inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}ptsv", "n nrhs inout:real:d[n] inout:e[n-1] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}sysv {c,z}hesv",
       "uplo n nrhs inout:a[n,n] lda out:ipiv[n] inout:b[n,nrhs] ldb out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d,c,z}sytrf {c,z}hetrf",
       "uplo n inout:a[n,n] lda out:ipiv[n] out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d,c,z}sytrs {c,z}hetrs", "uplo n nrhs in:a[n,n] lda in:ipiv[n] inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}trtrs", "uplo trans diag n nrhs in:a[n,n] lda inout:b[n,nrhs] ldb sets:info"},
      {"{s,d,c,z}trtri", "uplo diag n inout:a[n,n] lda sets:info"},
      {"{s,d,c,z}gels",
       "trans m n nrhs inout:a[m,n] lda inout:b[max(m,n),nrhs] ldb out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d}gelss", "m n nrhs inout:a[m,n] lda inout:b[max(m,n),nrhs] ldb out:s[min(m,n)] rcond out:rank "
                     "out:work[max(1,lwork)] lwork sets:info"},
      {"{c,z}gelss", "m n nrhs inout:a[m,n] lda inout:b[max(m,n),nrhs] ldb out:real:s[min(m,n)] real:rcond "
                     "out:rank out:work[max(1,lwork)] lwork out:real:rwork[5*min(m,n)] sets:info"},
      {"{s,d}gelsd", "m n nrhs inout:a[m,n] lda inout:b[max(m,n),nrhs] ldb out:s[min(m,n)] rcond out:rank "
                     "out:work[max(1,lwork)] lwork out:iwork[?] sets:info"},
      {"{c,z}gelsd", "m n nrhs inout:a[m,n] lda inout:b[max(m,n),nrhs] ldb out:real:s[min(m,n)] real:rcond "
                     "out:rank out:work[max(1,lwork)] lwork out:real:rwork[?] out:iwork[?] sets:info"},
      {"{s,d,c,z}ge{qrf,lqf}",
       "m n inout:a[m,n] lda out:tau[min(m,n)] out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d}orgqr {c,z}ungqr", "m n k inout:a[m,n] lda in:tau[k] out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d}ormqr {c,z}unmqr", "side trans m n k in:a[side=L?m:n,k] lda in:tau[k] inout:c[m,n] ldc "
                                "out:work[max(1,lwork)] lwork sets:info"},
      {"{s,d}geev", "jobvl jobvr n inout:a[n,n] lda out:wr[n] out:wi[n] out:vl[n,jobvl=N?0:n] ldvl "
                    "out:vr[n,jobvr=N?0:n] ldvr out:work[max(1,lwork)] lwork sets:info"},
      {"{c,z}geev", "jobvl jobvr n inout:a[n,n] lda out:w[n] out:vl[n,jobvl=N?0:n] ldvl "
                    "out:vr[n,jobvr=N?0:n] ldvr out:work[max(1,lwork)] lwork out:real:rwork[2*n] sets:info"},
      {"{s,d}gesvd", "jobu jobvt m n inout:a[m,n] lda out:s[min(m,n)] out:u[m,jobu=A?m:jobu=S?min(m,n):0] "
                     "ldu out:vt[jobvt=A?n:jobvt=S?min(m,n):0,n] ldvt out:work[max(1,lwork)] lwork "
                     "out:superb[min(m,n)-1] sets:info"},
      {"{c,z}gesvd",
       "jobu jobvt m n inout:a[m,n] lda out:real:s[min(m,n)] out:u[m,jobu=A?m:jobu=S?min(m,n):0] ldu "
       "out:vt[jobvt=A?n:jobvt=S?min(m,n):0,n] ldvt out:work[max(1,lwork)] lwork out:real:rwork[5*min(m,n)] "
       "out:real:superb[min(m,n)-1] sets:info"},
      {"{s,d}gesdd", "jobz m n inout:a[m,n] lda out:s[min(m,n)] out:u[m,jobz=N?0:jobz=A?m:min(m,n)] ldu "
                     "out:vt[jobz=N?0:jobz=A?n:min(m,n),n] ldvt out:work[max(1,lwork)] lwork "
                     "out:iwork[8*min(m,n)] sets:info"},
      {"{c,z}gesdd", "jobz m n inout:a[m,n] lda out:real:s[min(m,n)] out:u[m,jobz=N?0:jobz=A?m:min(m,n)] ldu "
                     "out:vt[jobz=N?0:jobz=A?n:min(m,n),n] ldvt out:work[max(1,lwork)] lwork "
                     "out:real:rwork[?] out:iwork[8*min(m,n)] sets:info"},
      {"{s,d}syev", "jobz uplo n inout:a[n,n] lda out:w[n] out:work[max(1,lwork)] lwork sets:info"},
      {"{c,z}heev", "jobz uplo n inout:a[n,n] lda out:real:w[n] out:work[max(1,lwork)] lwork "
                    "out:real:rwork[max(1,3*n-2)] sets:info"},
      {"{s,d}syevd", "jobz uplo n inout:a[n,n] lda out:w[n] out:work[max(1,lwork)] lwork "
                     "out:iwork[max(1,liwork)] liwork sets:info"},
      {"{c,z}heevd", "jobz uplo n inout:a[n,n] lda out:real:w[n] out:work[max(1,lwork)] lwork "
                     "out:real:rwork[max(1,lrwork)] lrwork out:iwork[max(1,liwork)] liwork sets:info"},
      {"{s,d}syevr", "jobz range uplo n inout:a[n,n] lda vl vu il iu abstol out:m out:w[n] "
                     "out:z[n,jobz=N?0:range=I?iu-il+1:n] ldz out:isuppz[2*n] out:work[max(1,lwork)] lwork "
                     "out:iwork[max(1,liwork)] liwork sets:info"},
      {"{s,d}sygv",
       "itype jobz uplo n inout:a[n,n] lda inout:b[n,n] ldb out:w[n] out:work[max(1,lwork)] lwork sets:info"},
      {"{c,z}hegv", "itype jobz uplo n inout:a[n,n] lda inout:b[n,n] ldb out:real:w[n] "
                    "out:work[max(1,lwork)] lwork out:real:rwork[max(1,3*n-2)] sets:info"},
      {"{s,d}stev",
       "jobz n inout:d[n] inout:e[n-1] out:z[n,jobz=N?0:n] ldz out:work[jobz=N?0:2*n-2] sets:info"},
      {"{s,d,c,z}lange", "norm m n in:a[m,n] lda out:real:work[norm=I?m:0]"},
      {"{s,d,c,z}lacpy", "uplo m n in:a[m,n] lda out:b[m,n] ldb"},
  };
  return routines;
}

} // namespace hpdlc
