wick_layer(relocate wick_symbols wick_unwind)
