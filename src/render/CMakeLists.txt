wick_layer(render wick_formats PkgConfig::ZLIB)
wick_bundle(wick_render flame-svg svg_assets.c)
