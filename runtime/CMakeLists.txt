set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The folders that know nothing of MPI, which the unit tests link too.
file(GLOB planning_sources CONFIGURE_DEPENDS ir/*.cpp evaluate/*.cpp geometry/*.cpp plan/*.cpp profile/Unifier.cpp)
add_library(hpdl_planning OBJECT ${planning_sources})
target_include_directories(hpdl_planning PUBLIC . include)
set_target_properties(hpdl_planning PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM sources ${planning_sources})
add_library(hpdl SHARED ${sources})
target_compile_definitions(hpdl PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(hpdl PRIVATE hpdl_planning MPI::MPI_C ${CMAKE_DL_LIBS})
set_target_properties(hpdl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_subdirectory(check/hooks)
add_subdirectory(checkpoint/hdf5)
add_subdirectory(fftw/wrappers)
add_subdirectory(profile/otf2)
