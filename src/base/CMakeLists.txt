pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
wick_layer(base PkgConfig::XXHASH Threads::Threads m)
