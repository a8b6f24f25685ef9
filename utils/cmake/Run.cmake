# hpdl-run is one executable archive of the Python files in utils/run/. It starts the launcher that a file beside it names.
file(GLOB run_sources CONFIGURE_DEPENDS utils/run/hpdl_run/*.py)
set(run ${PROJECT_BINARY_DIR}/bin/hpdl-run)
add_custom_command(OUTPUT ${run} DEPENDS ${run_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/bin
  COMMAND Python3::Interpreter -m zipapp ${PROJECT_SOURCE_DIR}/utils/run --main hpdl_run.main:main
    --python "/usr/bin/env python3" --output ${run})
add_custom_target(hpdl_run ALL DEPENDS ${run})
file(CONFIGURE OUTPUT libexec/hpdl/launcher CONTENT "${MPIEXEC_EXECUTABLE}\n")
install(PROGRAMS ${run} DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/libexec/hpdl/launcher DESTINATION libexec/hpdl)
