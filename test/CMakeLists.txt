if(NOT TARGET hpdl_hdf5 OR NOT TARGET hpdl_trace)
  message(FATAL_ERROR "The tests need HDF5 and OTF2. Install them, or configure with -DHPDL_BUILD_TESTS=OFF.")
endif()
find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(hpdl-unit-tests ${sources} ../compiler/driver/Options.cpp)
target_include_directories(hpdl-unit-tests PRIVATE ../compiler)
target_compile_options(hpdl-unit-tests PRIVATE -O1)
target_precompile_headers(hpdl-unit-tests PRIVATE <gtest/gtest.h>)
target_link_libraries(hpdl-unit-tests PRIVATE ${HPDL_RUNTIME_LAYERS} GTest::gtest_main)
set_target_properties(hpdl-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)
# The tests of checkpoints load this module.
add_dependencies(hpdl-unit-tests hpdl_hdf5)
set_target_properties(hpdl-unit-tests PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/lib)

add_executable(hpdl-scale-model ../utils/bench/model.cpp)
target_include_directories(hpdl-scale-model PRIVATE unit)
target_compile_options(hpdl-scale-model PRIVATE -O1)
target_link_libraries(hpdl-scale-model PRIVATE ${HPDL_RUNTIME_LAYERS})
set_target_properties(hpdl-scale-model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/utils/bench)

# These link the translator and the runtime together.
file(GLOB sources CONFIGURE_DEPENDS unit/compiler/*.cpp)
add_executable(hpdl-compiler-tests ${sources})
target_compile_definitions(hpdl-compiler-tests PRIVATE
  HPDL_CLANG_RESOURCE_FOLDER="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
target_link_libraries(hpdl-compiler-tests PRIVATE hpdl_translator ${HPDL_RUNTIME_LAYERS} GTest::gtest_main)
set_target_properties(hpdl-compiler-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

# BUILD/test/lit [lit options] BUILD/test[/TOPIC[/FILE]] runs the tests, unit tests included.
find_file(HPDL_LIT NAMES lit.py lit PATHS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
configure_file(lit.in lit @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
  WORLD_READ WORLD_EXECUTE)
