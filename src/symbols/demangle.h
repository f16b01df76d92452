// Turns a symbol into the name of a frame.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <string.h>

static inline bool is_mangled(const char *symbol) {
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

// Demangles C++ and Rust, and drops what would split one function into several frames: symbol
// versions, the suffixes of a compiler's clones, and Rust's hashes.
const char *demangle(struct arena *arena, const char *symbol);
