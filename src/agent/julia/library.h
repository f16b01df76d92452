// Finds and patches what is in Julia's libraries, whether they export it or not.
#pragma once

#include "agent/symbols.h"
#include "wire/wire.h"

enum julia_library {
    JULIA_LOADER,  // libjulia, which also has the runtime's exported variables
    JULIA_RUNTIME, // libjulia-internal
    JULIA_CODEGEN, // libjulia-codegen
    JULIA_NO_LIBRARY,
};

// Keeps the module if it is the first of its kind, and says which it is.
enum julia_library julia_library_adopt(const struct link_map *module);

// A function or variable. `names` are alternatives with spaces between them, because Julia renames
// its internals between versions. A name that ends in `*` stands for all that start so.
struct symbol julia_symbol(enum julia_library library, const char *names);

// Its address, or NULL after a note that `feature`, of the wire_flag `source`, is not recorded.
void *julia_require(enum julia_library library, const char *names, unsigned source,
                    const char *feature);

// Sends the function's calls to `hook`. `original` points to a function pointer. Makes the same
// note if it fails.
bool julia_hook(enum julia_library library, const char *names, void *hook, void *original,
                unsigned source, const char *feature);
