add_executable(wick-fuzz main.c imports.c jit_files.c questions.c recordings.c)
target_link_libraries(wick-fuzz wick_formats wick_test_fixtures)
target_link_options(wick-fuzz PRIVATE -fsanitize=fuzzer)
wick_sanitize(wick-fuzz)

add_executable(wick-fuzz-seeds recording_seeds.c)
target_link_libraries(wick-fuzz-seeds wick_test_fixtures)
wick_sanitize(wick-fuzz-seeds)

add_custom_target(fuzzers DEPENDS wick-fuzz wick-fuzz-seeds)
