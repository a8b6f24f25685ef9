# The runtime has to start before the constructors of the program's libraries, and to end after their destructors.
# The loader starts libraries from the last loaded to the first, but each after those that it needs, and ends them the
# other way round. It loads them breadth first. The runtime is linked first of all, so programs also link, last of all,
# a chain of empty libraries that leads to it. Each link covers one more level of libraries that need libraries.
set(needed hpdl)
foreach(level 3 2 1)
  add_library(hpdl_first${level} SHARED Empty.c)
  target_link_libraries(hpdl_first${level} PRIVATE ${needed})
  target_link_options(hpdl_first${level} PRIVATE LINKER:--no-as-needed)
  set_target_properties(hpdl_first${level} PROPERTIES INSTALL_RPATH $ORIGIN LINK_DEPENDS_NO_SHARED ON)
  install(TARGETS hpdl_first${level} DESTINATION lib)
  set(needed hpdl_first${level})
endforeach()
