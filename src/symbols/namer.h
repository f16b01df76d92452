// Turns addresses into functions, files and lines, from symbol tables and DWARF: an image's own, or
// a separate debug file's. One thread uses a namer.
#pragma once

#include "symbols/image.h"
#include "trace/model.h"

struct namer;

struct named_frame {
    const char *function; // demangled
    const char *file;     // absolute where the debug data allows; empty if unknown
    uint32_t line;
    enum trace_frame_type type;
};

// The function, then what was inlined into it: at least one frame. Each frame's line is where it
// is at the address. Valid until the next call on the namer.
struct named_frames {
    const struct named_frame *frames;
    size_t count;
};

// With `debuginfod`, missing debug files are asked of the servers in DEBUGINFOD_URLS. Without it
// no connection is ever made, whatever the environment says.
struct namer *namer_create(bool debuginfod);
void namer_destroy(struct namer *namer);

// Why debuginfod cannot be used, as static text, or NULL if it can. Makes no connection.
const char *namer_debuginfod_obstacle(void);

// Looks for separate debug files in `directory` instead of /usr/lib/debug. Call it before naming.
void namer_set_debug_directory(struct namer *namer, const char *directory);

// An image must outlive the namer. Code without a symbol is FRAME_UNNAMED, and is called
// BASENAME+0xSTART after the start of its function in .eh_frame.
struct named_frames namer_name(struct namer *namer, struct image *image, uint64_t address);

// One FRAME_KERNEL frame, from /proc/kallsyms; MARKER_KERNEL if that has no name for it.
struct named_frames namer_name_kernel(struct namer *namer, uint64_t address);

// The trace_module_flag values that say what the image lacks.
uint32_t namer_flags(struct namer *namer, struct image *image);

// The distribution's package that holds the image's debug data, or "" if none is known. Valid
// until the next call on the namer.
const char *namer_debug_package(struct namer *namer, struct image *image);
