add_library(hpdl_check STATIC Accesses.cpp Library.cpp)
target_include_directories(hpdl_check PRIVATE ../..)
# The user's compiler links these, and may not be this one.
target_compile_options(hpdl_check PRIVATE -O2 -fno-exceptions -fno-lto)
set_target_properties(hpdl_check PROPERTIES POSITION_INDEPENDENT_CODE ON
  ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
add_dependencies(hpdl hpdl_check)
install(TARGETS hpdl_check ARCHIVE DESTINATION lib)
