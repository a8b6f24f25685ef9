# The folders are fixed, because the driver finds the rest relative to itself.
install(TARGETS hpdlc DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/bin/hpdlc++ DESTINATION bin)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/hpdl-report ${PROJECT_BINARY_DIR}/bin/hpdl-run DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/libexec/hpdl/launcher DESTINATION libexec/hpdl)
install(TARGETS hpdl DESTINATION lib)
install(TARGETS hpdl-translate DESTINATION libexec/hpdl)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/hpdl/include DESTINATION libexec/hpdl)
install(DIRECTORY runtime/include/hpdl DESTINATION include)
install(FILES docs/hpdlc.1 DESTINATION share/man/man1)
file(CONFIGURE OUTPUT hpdlc++.1 CONTENT ".so man1/hpdlc.1\n")
install(FILES ${PROJECT_BINARY_DIR}/hpdlc++.1 DESTINATION share/man/man1)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(HPDLConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES utils/cmake/HPDLConfig.cmake utils/cmake/HPDLEnable.cmake utils/cmake/toolchain.cmake
  ${PROJECT_BINARY_DIR}/HPDLConfigVersion.cmake DESTINATION lib/cmake/HPDL)

# dpkg-shlibdeps finds the shared libraries. The rest is what the driver runs and reads: the compilers, Clang's
# own headers, and MPI's headers and launcher.
if(MPI_C_LIBRARIES MATCHES "mpich")
  set(mpi_packages "libmpich-dev, mpich")
else()
  set(mpi_packages "libopenmpi-dev, openmpi-bin")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "gcc, g++, python3, libclang-common-${LLVM_VERSION_MAJOR}-dev, libomp-${LLVM_VERSION_MAJOR}-dev, ${mpi_packages}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME hpdl)
set(CPACK_PACKAGE_CONTACT "The hpdl developers" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "hpdlc and hpdlc++ stand in for cc and c++, and link programs with the hpdl runtime.")
set(CPACK_STRIP_FILES ON)
include(CPack)
