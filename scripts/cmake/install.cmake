include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_program(GZIP gzip REQUIRED)
add_custom_command(OUTPUT ringdrift.1.gz
                   COMMAND $<TARGET_FILE:ringdrift> man > ringdrift.1
                   COMMAND ${GZIP} -9nf ringdrift.1
                   DEPENDS ringdrift VERBATIM)
add_custom_target(man_page ALL DEPENDS ringdrift.1.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS ringdrift)
install(FILES ${PROJECT_BINARY_DIR}/ringdrift.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES app/cli/completion.bash RENAME ringdrift
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

# Both package files find the prefix from their own place, so `--prefix` may differ from the one
# that was configured.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ringdrift)
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN library_modules " " required_modules)
configure_file(scripts/cmake/ringdrift.pc.in ringdrift.pc @ONLY)
configure_package_config_file(scripts/cmake/ringdrift-config.cmake.in ringdrift-config.cmake
                              INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(ringdrift-config-version.cmake COMPATIBILITY SameMinorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS ringdrift_library)
install(TARGETS ringdrift_shared LIBRARY COMPONENT runtime NAMELINK_COMPONENT library)
install(DIRECTORY app/api/include/ringdrift TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/ringdrift.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/ringdrift-config.cmake
              ${PROJECT_BINARY_DIR}/ringdrift-config-version.cmake DESTINATION ${package_dir})

if(BUILD_TESTING AND NOT RINGDRIFT_SANITIZE)
  add_test(NAME test_installation
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-install ${PROJECT_BINARY_DIR})
  add_test(NAME test_manual COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-manual ${PROJECT_BINARY_DIR})
  add_test(NAME test_bench_table COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-bench-table)
  set_tests_properties(test_installation test_manual test_bench_table PROPERTIES LABELS "cli;long"
                       TIMEOUT 600)
  set_tests_properties(test_manual PROPERTIES COST 100) # Long, so it starts first.
endif()
