# hpdl-report is one executable archive of the Python files in utils/report/.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB report_sources CONFIGURE_DEPENDS utils/report/hpdl_report/*.py utils/report/hpdl_report/*.css)
set(report ${PROJECT_BINARY_DIR}/bin/hpdl-report)
add_custom_command(OUTPUT ${report} DEPENDS ${report_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/bin
  COMMAND Python3::Interpreter -m zipapp ${PROJECT_SOURCE_DIR}/utils/report --main hpdl_report.main:main
    --python "/usr/bin/env python3" --output ${report})
add_custom_target(hpdl_report ALL DEPENDS ${report})
