// Gathers a function's code: its body, its cold parts, and the places in them that landing pads,
// jump tables and other labels name.
//
// Tables are only guessed at. A label that is missed costs time, but no count.
#pragma once

#include "relocate/survey.h"

// Fills in the parts and steps of an empty flow. Returns NULL or a refusal.
const char *parts_gather(const struct survey *survey, uint64_t address, uint64_t size,
                         struct flow *flow);
