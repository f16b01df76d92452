// Code that a program names with wick_code_load. Other stacks have one location for all of it,
// whose number does not grow with the loads of a busy JIT; a sample has one for its instruction.
#pragma once

#include "record/process.h"

uint32_t declared_code_location(struct process *process, const struct code_range *range,
                                uint64_t address);

// Counts a CPU sample toward storing the code.
void declared_code_count(struct process *process, const struct code_range *range);
