pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
wick_layer(trace wick_base PkgConfig::ZSTD)
