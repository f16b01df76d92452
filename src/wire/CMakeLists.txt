wick_layer(wire)
