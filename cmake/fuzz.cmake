# The fuzz targets: for libFuzzer, and for the test that replays their corpus without it.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "/libfuzzer.c$")
add_library(rdr_fuzz OBJECT ${fuzz_sources} cli/arguments.c cli/launcher.c)
target_link_libraries(rdr_fuzz PUBLIC ringdrift_library)
target_link_options(rdr_fuzz INTERFACE LINKER:--wrap=fopen)

if(RINGDRIFT_FUZZ)
  add_executable(fuzzer fuzz/libfuzzer.c)
  target_link_libraries(fuzzer PRIVATE rdr_fuzz)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  # Tracing every comparison of these searches through lists would take most of the time.
  set_source_files_properties(core/unit_grammar.c core/names.c PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
else()
  # Compiled but not linked, so that warnings and lint cover it.
  add_library(rdr_fuzz_entry OBJECT fuzz/libfuzzer.c)
  rdr_tests(fuzz rdr_fuzz)
endif()
