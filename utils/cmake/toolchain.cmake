# cmake -DCMAKE_TOOLCHAIN_FILE=THIS-FILE builds a whole project with hpdlc and hpdlc++.
get_filename_component(HPDL_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(CMAKE_C_COMPILER "${HPDL_PREFIX}/bin/hpdlc")
set(CMAKE_CXX_COMPILER "${HPDL_PREFIX}/bin/hpdlc++")
