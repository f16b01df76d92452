// The sizes and signs of a function's integer and pointer parameters, from DWARF.
#pragma once

#include "symbols/debug_info.h"
#include "symbols/operand.h"

// Set `image` in a zeroed one. It uses the image's libelf handle, so no namer may have the image.
struct parameter_reader {
    const struct image *image;
    bool is_open;
    struct debug_file separate;
    struct debug_info *info;
};

// Fills in all `room` operands as operand_of_call does, and returns how many of them the function
// at `address` is known to take.
size_t parameters_read(struct parameter_reader *reader, uint64_t address, struct operand *operands,
                       size_t room);
void parameters_clear(struct parameter_reader *reader);
