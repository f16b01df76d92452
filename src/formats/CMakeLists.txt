wick_layer(formats wick_query)
