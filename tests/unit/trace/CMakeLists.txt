# Recordings made to order, which the tests of the layers above use too.
file(GLOB fixtures CONFIGURE_DEPENDS fixtures/*.c)
add_library(wick_test_fixtures STATIC ${fixtures})
target_include_directories(wick_test_fixtures PUBLIC .)
target_link_libraries(wick_test_fixtures PUBLIC wick_trace PkgConfig::CMOCKA)
wick_sanitize(wick_test_fixtures)

link_libraries(wick_test_fixtures)
wick_unit_tests(trace)
