find_library(ZYDIS_LIBRARY Zydis REQUIRED)

# The agent runs inside other programs, so it gets its own copy of the shared folders, and never a
# sanitizer.
file(GLOB sources CONFIGURE_DEPENDS *.c julia/*.c scripts/*.c ../unwind/*.c ../wire/*.c)
add_library(wick-agent SHARED ${sources})
set_target_properties(wick-agent PROPERTIES
  C_VISIBILITY_PRESET hidden
  INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO OFF # it would move the agent's own work into its hooks
  INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Hooks rely on tail calls, whatever the build type. Fortified string functions would come from libc.
target_compile_options(wick-agent PRIVATE -O2 -U_FORTIFY_SOURCE -ftls-model=initial-exec
                       -fasynchronous-unwind-tables)
# initfirst: be ready before any other library's constructor allocates.
# now: a lazy binding in a signal handler would need kilobytes of stack.
target_link_options(wick-agent PRIVATE -Wl,-z,initfirst,-z,now,-z,nodelete,-z,defs
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(wick-agent PRIVATE ${ZYDIS_LIBRARY})
install(TARGETS wick-agent LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/wick)
