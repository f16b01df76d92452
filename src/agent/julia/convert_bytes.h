// How much the calling thread has allocated, by the counter that Julia keeps for @allocated. So an
// allocation does no work for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// False after a note if the counter cannot be followed.
bool convert_bytes_start(void);

// Stands for now. Its lowest bit is zero.
uint64_t convert_bytes_mark(void);

// Zero if the task has moved to another thread.
uint64_t convert_bytes_since(uint64_t mark);

// Call as a compilation ends: what it allocated is not the cost of the conversion that needed it.
void convert_bytes_skip_compiler(void);
