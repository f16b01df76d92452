pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)

wick_layer(render wick_sql PkgConfig::YAJL PkgConfig::ZLIB)
wick_bundle(wick_render flame-svg svg_assets.c)
