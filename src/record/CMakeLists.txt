pkg_check_modules(TRACEFS REQUIRED IMPORTED_TARGET GLOBAL libtracefs libtraceevent)
wick_layer(record wick_relocate wick_symbols wick_trace wick_unwind wick_wire PkgConfig::TRACEFS Threads::Threads)

# Relative, so that an installed tree can be moved.
file(RELATIVE_PATH agent_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/wick)
set_source_files_properties(launch.c PROPERTIES
  COMPILE_DEFINITIONS WICK_AGENT_FOLDER="${agent_folder}")
