# hpdl_enable(TARGET) compiles one target with hpdlc on top of the project's own compilers, and links it, and
# whatever links to it, with the runtime.
function(hpdl_enable target)
  get_target_property(driver HPDL::runtime HPDL_DRIVER)
  foreach(language C CXX)
    # CMake puts the compiler after the launcher, where it becomes the value of --hpdl-cc.
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER "${driver}" --hpdl-cc)
  endforeach()

  # Properties, because target_link_libraries insists that a target always or never uses PUBLIC and PRIVATE.
  # The option puts the runtime ahead of the libraries whose functions it stands in for.
  set(first "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:HPDL::runtime>,--pop-state")
  foreach(scope "" INTERFACE_)
    set_property(TARGET ${target} APPEND PROPERTY ${scope}LINK_OPTIONS "${first}")
    set_property(TARGET ${target} APPEND PROPERTY ${scope}LINK_LIBRARIES HPDL::runtime)
  endforeach()

  if(TARGET hpdlc)
    add_dependencies(${target} hpdlc hpdl-translate)
  endif()
endfunction()
