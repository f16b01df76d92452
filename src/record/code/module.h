// One version of one file of code, shared by all the processes that load it.
#pragma once

#include "base/map.h"
#include "symbols/image.h"
#include "trace/model.h"

struct module {
    char *path;
    struct image *image; // NULL for the kernel
    bool is_agent, is_loader;
    bool is_generated;       // an object of a JIT; all of those share one row
    bool is_nameable;        // see questions.h
    const char *sources;     // the folder of its runtime's own sources, or NULL
    struct map names;        // what its runtime calls each function, by its start; "" for nothing
    struct trace_module row; // its id is zero until a stack passes through it
    struct map locations;    // by address in the file
    struct map kept_functions, counted_functions, stored_functions; // see kept_code.h; by start
};
