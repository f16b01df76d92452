// The code of an indirect jump, which finds its target in the copy as it runs.
//
// A table has 16 bits for each byte of the function. A likely target has its column there, which
// selects a counter of this jump and a stub. Any other instruction has a number above the columns,
// and is reached by a slower way that all the jumps share.
#pragma once

#include "relocate/assembler.h"

enum {
    DISPATCH_MOST_ENTRIES = UINT16_MAX // columns and steps together
};

// Labels.
struct dispatch {
    uint32_t table, stubs, stray;
};

struct dispatch dispatch_begin(struct assembler *assembler);
void dispatch_emit_jump(struct assembler *assembler, const struct dispatch *dispatch,
                        uint32_t index);

// `entrances` has for each step the label at which a stray enters it.
void dispatch_emit_shared(struct assembler *assembler, const struct dispatch *dispatch,
                          const uint32_t *entrances);
