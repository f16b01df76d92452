# Draws the graphs that the browser tests in viewer/tests look at.
add_executable(svg_fixture fixture.c)
target_link_libraries(svg_fixture wick_render)
wick_sanitize(svg_fixture)

add_executable(svg_test_label test_label.c)
target_link_libraries(svg_test_label wick_render PkgConfig::CMOCKA)
wick_sanitize(svg_test_label)
add_test(NAME svg_test_label COMMAND svg_test_label)
