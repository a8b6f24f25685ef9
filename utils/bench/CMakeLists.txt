add_executable(hpdl-time-planning planning.cpp)
target_link_libraries(hpdl-time-planning PRIVATE
  hpdl-runtime-ir hpdl-runtime-base hpdl-runtime-geometry hpdl-runtime-evaluate hpdl-runtime-plan)
set_target_properties(hpdl-time-planning PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
