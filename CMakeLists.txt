cmake_minimum_required(VERSION 3.25)
project(HPDL VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Compiler that turns serial C and C++ with directives into MPI programs")

option(HPDL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(HPDL_CLANG 19 CACHE STRING "The major version of Clang: 19 or 22")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
# The generator expressions keep multi-configuration generators from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
add_compile_options(-Wall -Wextra)

find_package(MPI REQUIRED COMPONENTS C CXX)
find_package(Clang ${HPDL_CLANG}.1 REQUIRED CONFIG)

add_subdirectory(runtime)
add_subdirectory(utils/bench)
add_subdirectory(compiler)
add_subdirectory(utils/farm)
include(utils/cmake/PythonTools.cmake)
if(HPDL_BUILD_TESTS)
  add_subdirectory(test)
endif()

# A project that adds this one as a subdirectory gets what find_package(HPDL) gives.
add_library(HPDL::runtime ALIAS hpdl)
set_property(TARGET hpdl PROPERTY HPDL_DRIVER ${PROJECT_BINARY_DIR}/bin/hpdlc)
include(utils/cmake/HPDLEnable.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(utils/cmake/Install.cmake)
else()
  install(TARGETS hpdl DESTINATION lib)
endif()
