# The Debian packages: one for each component that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ringdrift project" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Wafer-scale photonic interconnect co-simulator")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(for_plots "gnuplot-nox | gnuplot, fonts-dejavu-core")
set(runtime "libringdrift${abi_version} (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME ringdrift)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS ${for_plots})
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, its presets and its manual.")

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME libringdrift${abi_version})
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS ${for_plots})
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The shared library.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libringdrift-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "${runtime}, libgsl-dev, libfftw3-dev, libglpk-dev, libyaml-dev, libjansson-dev, \
libprotobuf-c-dev, libsundials-dev, libglib2.0-dev, libcsv-dev, zlib1g-dev, pkg-config")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The headers, the package files and the static library.")

set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-ringdrift)
set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS "${runtime}, python3 (>= 3.10), python3-numpy, python3-pandas")
set(CPACK_DEBIAN_PYTHON_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/scripts/debian/postinst
    ${PROJECT_SOURCE_DIR}/scripts/debian/prerm)
set(CPACK_DEBIAN_PYTHON_DESCRIPTION "The Python module.")

set(CPACK_COMPONENTS_ALL program runtime library python)
include(CPack)
