find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Makes bin/hpdl-NAME, one executable archive of the Python package utils/NAME/hpdl_NAME.
function(hpdl_add_python_tool name)
  set(folder ${PROJECT_SOURCE_DIR}/utils/${name})
  set(tool ${PROJECT_BINARY_DIR}/bin/hpdl-${name})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/hpdl_${name}/*.py ${folder}/hpdl_${name}/*.css)
  add_custom_command(OUTPUT ${tool} DEPENDS ${sources} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/bin
    COMMAND Python3::Interpreter -m zipapp ${folder} --main hpdl_${name}.main:main --python "/usr/bin/env python3"
      --output ${tool})
  add_custom_target(hpdl_${name} ALL DEPENDS ${tool})
endfunction()

hpdl_add_python_tool(report)
hpdl_add_python_tool(run)
# hpdl-run starts the launcher that this file names.
file(CONFIGURE OUTPUT libexec/hpdl/launcher CONTENT "${MPIEXEC_EXECUTABLE}\n")
