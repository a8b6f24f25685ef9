set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(hpdl SHARED ${sources})
target_include_directories(hpdl PRIVATE . PUBLIC include)
target_compile_definitions(hpdl PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(hpdl PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
set_target_properties(hpdl PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
