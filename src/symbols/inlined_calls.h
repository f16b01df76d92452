// Lists the places where the compiler inlined a function, from DWARF.
#pragma once

#include "symbols/image.h"

struct inlined_call {
    const char *callee; // qualified, with parameters if it has a mangled name
    const char *holder; // the function whose code it became part of, or ""
};

struct inlined_call_visitor {
    // Spares the naming. It gets the last part of a callee's name.
    bool (*wants)(struct inlined_call_visitor *visitor, const char *name);
    void (*visit)(struct inlined_call_visitor *visitor, const struct inlined_call *call);
};

// Visits each inlined call that left any code, and reads all of the image's DWARF to do so. The
// texts last only for the visit. False if there is no DWARF in the image, nor, where that is asked
// for, in an installed debug file. Safe while another thread names the image.
bool image_visit_inlined_calls(const struct image *image, bool reads_debug_file,
                               struct inlined_call_visitor *visitor);
