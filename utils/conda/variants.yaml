# rattler-build makes one package for each combination. The package runs on glibc from c_stdlib_version on.
mpi: [openmpi]
clang: ["19"]
c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
