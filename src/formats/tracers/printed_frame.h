// Frames as tracers print them: "ADDRESS SYMBOL+OFFSET (MODULE)", or only some of these parts.
#pragma once

#include "formats/importer.h"

enum {
    PRINTED_ADDRESS_DIGITS = 16 // at most; perf pads an address to as many columns
};

struct printed_frame {
    struct slice address; // hexadecimal digits
    struct slice text;    // all that follows the address
    struct slice symbol;  // without its offset
    struct slice module;
};

// Fails unless the first word is an address.
bool printed_frame_parse(struct slice line, struct printed_frame *frame);

// Without a last "+0x1f".
struct slice printed_frame_without_offset(struct slice symbol);

// `address` may start with "0x".
bool printed_frame_is_in_kernel(struct slice address);

// What the address and the module say about the code.
enum trace_frame_type printed_frame_type(const struct printed_frame *frame);
