link_libraries(wick_test_fixtures)
wick_unit_tests(cli)
