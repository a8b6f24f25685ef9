# The recipe for rattler-build. docs/guide/install.md says how to use it.
package:
  name: hpdl
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  string: ${{ mpi }}_h${{ hash }}_0
  script:
    # conda's cpp-httplib is one header, and comes with no file for pkg-config.
    - mkdir -p build-conda
    - "printf 'Name: cpp-httplib\\nDescription:\\nVersion: 0.11\\n' > build-conda/cpp-httplib.pc"
    - export PKG_CONFIG_PATH="$PWD/build-conda"
    - >-
      cmake -G Ninja -B build-conda $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DHPDL_BUILD_TESTS=OFF -DHPDL_CLANG=${{ clang }}
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - cmake --install build-conda --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
    - pkg-config
    - python >=3.10
  host:
    - clangdev ${{ clang }}.*
    - ${{ mpi }}
    - cpp-httplib >=0.11
    - fftw * nompi_*
    - hdf5 * nompi_*
    - libpq
    - libsqlite
    - libxml2-devel
    - nlohmann_json
    - xxhash
    - zlib
    - zstd
  run:
    # Clang's own headers, and the underlying compilers, which look in the environment for headers and libraries.
    - clang-${{ clang }}
    - conda-gcc-specs
    - gcc ${{ c_compiler_version }}.*
    - gxx ${{ c_compiler_version }}.*
    - python >=3.10

tests:
  - files:
      source:
        - examples/fft2d.c
    requirements:
      run:
        - libpng
    script:
      env:
        OMPI_ALLOW_RUN_AS_ROOT: "1"
        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1"
        PRTE_MCA_rmaps_default_mapping_policy: ":oversubscribe"
      content:
        - cc -O2 examples/fft2d.c -lfftw3 -lpng -lm -o serial
        - hpdlc -O2 -Werror=hpdl-serial examples/fft2d.c -lfftw3 -lpng -lm -o parallel
        - mkdir one two
        - (cd one && ../serial > output.txt)
        - (cd two && mpirun -np 2 ../parallel > output.txt)
        - diff -r one two

about:
  summary: Compiler that turns serial C and C++ with directives into MPI programs
