// The parts of the adapter. Each is one file, and one row in adapter.c.
#pragma once

#include "agent/julia/library.h"

struct julia_part {
    unsigned sources; // the wire_flags of which any turns it on
    // Optional. The library is mapped but not relocated: it can be patched, but not called.
    void (*load)(enum julia_library library);
    // Optional. The system image is loaded, values.h works, and no Julia code has run yet.
    void (*start)(void);
};

extern const struct julia_part julia_code_part, julia_compile_part, julia_collection_part,
    julia_call_part, julia_convert_part, julia_dispatch_part, julia_object_part;
