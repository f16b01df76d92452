// Finds room in the original for the jumps into the copy.
//
// Only the calls still run there, so all other bytes are free. A gate with too little room for a
// long jump gets a short one, to a long one nearby. Failing that, a call gives up its place: the
// copy then pushes its return address and jumps, which costs a mispredicted return.
//
// A gate may replace an endbr64, since Linux does not track a program's indirect branches.
#pragma once

#include "relocate/survey.h"

struct gate {
    uint32_t step;
    uint64_t jump; // where the long jump goes
};

typedef ARRAY(struct gate) gate_array;

// May move calls, and with them their gates. Returns NULL or a refusal.
const char *gates_place(const struct survey *survey, struct flow *flow, gate_array *gates);
