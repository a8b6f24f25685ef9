# A project that builds one of its targets with hpdlc. Configure it with one of:
#   -DCMAKE_PREFIX_PATH=PREFIX     an installed hpdl (not needed for the Debian package)
#   -DHPDL_GIT_URL=URL             fetch and build hpdl as part of this project
cmake_minimum_required(VERSION 3.25)
project(Integral LANGUAGES C)

set(HPDL_GIT_URL "" CACHE STRING "Where to fetch hpdl from, if it is not installed")
if(HPDL_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(HPDL GIT_REPOSITORY "${HPDL_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(HPDL)
else()
  find_package(HPDL 0.1 REQUIRED)
endif()

add_executable(integral integral.c)
hpdl_enable(integral)

# The same file, as a serial program.
add_executable(integral-serial integral.c)
