function(to_string_literals result)
  list(TRANSFORM ARGN REPLACE "^.+$" "\"\\0\"")
  list(JOIN ARGN ", " joined)
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()
to_string_literals(mpi_include_folders ${MPI_C_INCLUDE_DIRS})
to_string_literals(mpi_libraries ${MPI_CXX_LIBRARIES})
set(clang_resource_folder ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})
configure_file(Config.h.in Config.h)

# These programs start once for every file of a build, so they load no library that they can do without.
set(quick_start -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)

add_executable(hpdlc Check.cpp CommandLine.cpp Compile.cpp EmbeddedSource.cpp FftwLink.cpp Generate.cpp Installation.cpp
  Link.cpp LinkDepfile.cpp LinkInputs.cpp LinkStep.cpp LinkedSymbols.cpp Main.cpp Options.cpp PragmaScan.cpp
  Preprocess.cpp Process.cpp Translator.cpp Underlying.cpp ../basic/Reasons.cpp)
target_include_directories(hpdlc PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(hpdlc SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(hpdlc PRIVATE -O1 -Wno-missing-field-initializers)
target_link_libraries(hpdlc PRIVATE LLVMObject)
add_dependencies(hpdlc hpdl_first1)
target_link_options(hpdlc PRIVATE -no-pie ${quick_start})
set_target_properties(hpdlc PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(hpdl-translate TranslatorMain.cpp)

target_link_libraries(hpdl-translate PRIVATE hpdl_translator hpdl-runtime-ir)
target_link_options(hpdl-translate PRIVATE -no-pie ${quick_start})
set_target_properties(hpdl-translate PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/hpdl>)

# The build tree has the shape of an installed prefix.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK hpdlc ${PROJECT_BINARY_DIR}/bin/hpdlc++ SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include/hpdl ${PROJECT_BINARY_DIR}/include/hpdl SYMBOLIC)

# The translator reads these in place of the system's. glibc declares _Float128 and its functions only for GCC 4.3 or
# later, and Clang calls itself 4.2.
foreach(header bits/floatn.h omp.h quadmath.h)
  cmake_path(GET header FILENAME name)
  configure_file(${name}.in ${PROJECT_BINARY_DIR}/libexec/hpdl/include/${header} COPYONLY)
endforeach()
