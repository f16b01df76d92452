// A function's instructions and the ways between them. Private to this folder.
#pragma once

#include "relocate/counting_copy.h"

#define NO_INDEX UINT32_MAX

enum step_kind {
    STEP_PLAIN,
    STEP_FILLER, // has no effect
    STEP_JUMP,
    STEP_BRANCH,
    STEP_LOOP, // a branch on rcx, which has only a short form and no opposite
    STEP_INDIRECT_JUMP,
    STEP_CALL,
    STEP_INDIRECT_CALL,
    STEP_RETURN,
    STEP_TRAP, // enters the kernel, which may come back never or twice
};

// One instruction.
struct step {
    uint64_t address;
    uint64_t target;   // of a direct branch or a RIP-relative operand, or 0
    uint64_t constant; // an operand that may be an address, or 0
    uint8_t bytes[15];
    uint8_t size;
    enum step_kind kind;
    uint8_t displacement_offset; // of a RIP-relative operand, or 0
    uint8_t modrm_offset;
    uint8_t condition;
    bool takes_address; // of its target, rather than use what is there
    bool is_comparison; // sets the flags and nothing else
    bool is_repeatable; // a comparison that reads no memory
    uint16_t read_flags, written_flags, live_flags;

    bool starts_block;
    bool is_label; // its address is in the code or in a table
    bool is_landing_pad;
    bool is_moved_call;         // a gate needs its place, so the copy makes the call
    uint64_t gate;              // where control arrives from outside to run this step, or 0
    uint32_t next, destination; // steps
    uint32_t gate_edge, next_edge, leaving_edge; // the last: a jump taken, or the way out
    uint32_t row, column; // of an indirect jump and of its likely target, among the counters
};

// Its counter has its index. Either end may be NO_INDEX, for the outside.
struct edge {
    uint32_t from, to;
};

typedef ARRAY(uint32_t) index_array;

struct flow {
    ARRAY(struct copy_part) parts;
    ARRAY(struct step) steps; // part by part
    index_array part_ends;    // in steps
    ARRAY(struct edge) edges;
    index_array rows, columns; // steps
};

// After the edges' counters, each indirect jump has a row: its likely targets, and then these.
enum {
    COLUMN_STRAY, // to any other place in the function
    COLUMN_OUTSIDE,
    EXTRA_COLUMNS
};

static inline size_t flow_row_counter(const struct flow *flow, size_t row) {
    return flow->edges.count + row * (flow->columns.count + EXTRA_COLUMNS);
}

// Then comes a counter of the strays to each step, and one for those to the middle of any.
static inline size_t flow_stray_counter(const struct flow *flow) {
    return flow_row_counter(flow, flow->rows.count);
}

// Then the runs that stopped before each step, and last those that took an edge but stopped before
// counting it.
static inline size_t flow_step_stop_counter(const struct flow *flow, size_t step) {
    return flow_stray_counter(flow) + (flow->rows.count ? flow->steps.count + 1 : 0) + step;
}

static inline size_t flow_edge_stop_counter(const struct flow *flow, size_t edge) {
    return flow_step_stop_counter(flow, flow->steps.count) + edge;
}

static inline size_t flow_counter_count(const struct flow *flow) {
    return flow_edge_stop_counter(flow, flow->edges.count);
}

static inline bool step_is_call(const struct step *step) {
    return step->kind == STEP_CALL || step->kind == STEP_INDIRECT_CALL;
}

static inline bool step_is_conditional(const struct step *step) {
    return step->kind == STEP_BRANCH || step->kind == STEP_LOOP;
}

static inline bool step_jumps_directly(const struct step *step) {
    return step->kind == STEP_JUMP || step_is_conditional(step);
}

static inline bool step_is_straight(const struct step *step) {
    return step->kind == STEP_PLAIN || step->kind == STEP_FILLER;
}

// Whether the next instruction can run after it, at once or on a return.
static inline bool step_continues(const struct step *step) {
    return step->kind != STEP_JUMP && step->kind != STEP_INDIRECT_JUMP && step->kind != STEP_RETURN;
}

// Both give NO_INDEX if there is none. A step is found only by its first byte.
uint32_t flow_find_part(const struct flow *flow, uint64_t address);
uint32_t flow_find_step(const struct flow *flow, uint64_t address);

// Divides the steps of all the parts into blocks, and lists the edges. Returns NULL or a refusal.
const char *flow_connect(struct flow *flow);

void flow_free(struct flow *flow);
