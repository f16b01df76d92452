// Lays out the copy: the steps in their order, with a counter on each edge.
//
// One edge into each block has its counter just before the block, and so needs no jump of its own.
// A branch backwards, likely a loop, is reversed to skip its counter. Other edges go through stubs
// at the end.
#pragma once

#include "relocate/gates.h"

// Fills in the bytes, fixups, aliases and patches.
void generate_copy(struct counting_copy *copy, const gate_array *gates);
