// One version of one file of code, shared by all the processes that load it.
#pragma once

#include "base/map.h"
#include "symbols/image.h"
#include "trace/model.h"

struct module {
    char *path;
    struct image *image; // NULL for the kernel
    bool is_agent, is_loader;
    struct trace_module row; // its id is zero until a stack passes through it
    struct map locations;    // by address in the file
};
