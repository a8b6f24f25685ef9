get_filename_component(HPDL_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET HPDL::runtime)
  add_library(HPDL::runtime SHARED IMPORTED)
  set_target_properties(HPDL::runtime PROPERTIES
    IMPORTED_LOCATION "${HPDL_PREFIX}/lib/libhpdl.so"
    IMPORTED_SONAME libhpdl.so
    HPDL_DRIVER "${HPDL_PREFIX}/bin/hpdlc")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/HPDLEnable.cmake")
