pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.38)

wick_layer(sql wick_query PkgConfig::SQLITE)
