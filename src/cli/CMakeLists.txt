# All but main() is a library, so that the unit tests can run commands.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(wick_cli STATIC ${sources})
target_link_libraries(wick_cli PUBLIC wick_serve wick_record)
wick_sanitize(wick_cli)

add_executable(wick main.c)
target_link_libraries(wick PRIVATE wick_cli)
set_target_properties(wick PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
wick_sanitize(wick)
install(TARGETS wick)
