wick_layer(unwind)
