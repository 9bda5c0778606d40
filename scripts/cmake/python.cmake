# The Python module, which needs no Python to build. It loads the libringdrift.so in its own folder.
set(RINGDRIFT_PYTHON_DIR "" CACHE STRING
    "Where the Python module is installed, under the prefix; if empty, where Python looks")
file(GLOB python_sources CONFIGURE_DEPENDS python/ringdrift/*.py python/ringdrift/py.typed)
set(soname libringdrift.so.${abi_version})

# PYTHONPATH=BUILD/python imports it without installing.
set(built_module ${PROJECT_BINARY_DIR}/python/ringdrift)
file(REMOVE_RECURSE ${built_module})
file(MAKE_DIRECTORY ${built_module})
foreach(source IN LISTS python_sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${built_module}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../${soname} ${built_module}/libringdrift.so SYMBOLIC)

configure_file(scripts/cmake/install-python.cmake.in install-python.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install-python.cmake COMPONENT python)

if(BUILD_TESTING AND NOT RINGDRIFT_SANITIZE)
  set(RINGDRIFT_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the tests")
  file(GLOB python_tests CONFIGURE_DEPENDS tests/python/test_*.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    string(REPLACE test_ test_python_ name ${name})
    add_test(NAME ${name} COMMAND ${RINGDRIFT_TEST_PYTHON} -B -m pytest ${file})
    set_tests_properties(${name} PROPERTIES LABELS "python;long" TIMEOUT 600
                         ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
  add_dependencies(long_tests ringdrift ringdrift_shared)
endif()
