pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libelf libdw)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
wick_layer(symbols wick_trace wick_unwind PkgConfig::ELFUTILS PkgConfig::DEFLATE PkgConfig::ZSTD
           ${IBERTY_LIBRARY} ${ZYDIS_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
