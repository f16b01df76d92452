wick_layer(render wick_formats PkgConfig::DEFLATE)
wick_bundle(wick_render flame-svg svg/svg_assets.c)
