# hpdl_enable(TARGET [OPENMP]) compiles one target with hpdlc on top of the project's own compilers, and links it,
# and whatever links to it, with the runtime. OPENMP is --hpdl-openmp.
function(hpdl_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 enable OPENMP "" "")
  if(enable_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hpdl_enable takes a target and OPENMP, not ${enable_UNPARSED_ARGUMENTS}")
  endif()
  set(options "")
  if(enable_OPENMP)
    set(options --hpdl-openmp)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS -fopenmp)
  endif()
  get_target_property(driver HPDL::runtime HPDL_DRIVER)
  foreach(step COMPILER LINKER)
    # CMake puts the compiler after the launcher, where it becomes the value of --hpdl-cc.
    set_property(TARGET ${target} PROPERTY C_${step}_LAUNCHER "${driver}" ${options} --hpdl-cc)
    set_property(TARGET ${target} PROPERTY CXX_${step}_LAUNCHER "${driver}++" ${options} --hpdl-cc)
  endforeach()

  # Properties, because target_link_libraries insists that a target always or never uses PUBLIC and PRIVATE.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES HPDL::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES HPDL::runtime)
  # Targets that the plain compiler links need the runtime ahead of the libraries that it stands in for.
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
    "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:HPDL::runtime>,--pop-state")

  if(TARGET hpdlc)
    add_dependencies(${target} hpdlc hpdl-translate)
  endif()
endfunction()
