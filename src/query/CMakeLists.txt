wick_layer(query wick_trace Threads::Threads)
