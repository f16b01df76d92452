pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)

wick_layer(serve wick_render wick_formats PkgConfig::MICROHTTPD Threads::Threads)
wick_bundle(wick_serve app assets.c)
