# The shared library. Before version 1, each minor version may change the ABI.
set(abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# It exports the installed header's functions by name, since OpenMP's locks and GCC's clones of hot
# loops escape hidden visibility.
set(public_header ${PROJECT_SOURCE_DIR}/app/api/include/ringdrift/ringdrift.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_header})
file(READ ${public_header} declarations)
string(REGEX MATCHALL "rdr_[a-z_]+\\(" exported "${declarations}")
string(REPLACE "(" "" exported "${exported}")
set(version_script ${PROJECT_BINARY_DIR}/ringdrift.map)
file(CONFIGURE OUTPUT ${version_script} @ONLY
     CONTENT "RINGDRIFT_@abi_version@ { global: @exported@; local: *; };\n")

add_library(ringdrift_shared SHARED)
target_link_libraries(ringdrift_shared PRIVATE ${folder_libraries})
target_link_options(ringdrift_shared PRIVATE LINKER:--version-script=${version_script})
set_target_properties(ringdrift_shared PROPERTIES OUTPUT_NAME ringdrift VERSION ${PROJECT_VERSION}
                      SOVERSION ${abi_version} LINK_DEPENDS ${version_script})
