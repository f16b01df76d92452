pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)

wick_layer(formats wick_query PkgConfig::ZLIB)
