find_library(ZYDIS_LIBRARY Zydis REQUIRED)

wick_layer(query wick_trace wick_symbols ${ZYDIS_LIBRARY} Threads::Threads)
