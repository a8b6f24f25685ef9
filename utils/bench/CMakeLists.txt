add_executable(hpdl-time-planning planning.cpp)
target_link_libraries(hpdl-time-planning PRIVATE hpdl_planning)
set_target_properties(hpdl-time-planning PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
