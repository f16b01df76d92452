// The part of a recording that passes a filter, as flags that a replay can index.
#pragma once

#include "query/query.h"
#include "trace/reader.h"

// How little a wait says about why the program is slow.
enum wait_concern {
    WAIT_BLOCKING,
    WAIT_PASSIVE, // for a child or a thread to end, or in a worker that never works
    WAIT_IDLE,    // a worker's wait for work; waits.h has the rule
};

struct selection {
    const struct trace *trace;
    uint64_t from, to;          // `to` is excluded, and is UINT64_MAX at the end of the recording
    uint64_t start, end;        // of the chosen unit or pid, or else of the recording
    bool reaches_end;           // the range goes on to `end`
    bool is_everything;         // no filter narrows it, but perhaps a category
    const char *category;       // the chosen one, or NULL
    enum trace_account account; // the memory that it shows
    enum wait_concern shown_waits; // the last that it shows

    // By row of each table: whether it passes.
    bool *processes, *units, *contexts, *categories;
};

// Fails, saying what there is, when the filter names something that the recording does not have.
// The selection must be cleared either way, and the trace must outlive it.
bool selection_make(struct selection *selection, const struct trace *trace,
                    const struct filter *filter, struct error *error);
void selection_clear(struct selection *selection);

// Shares the flags, and is not to be cleared.
static inline struct selection selection_at_any_time(const struct selection *selection) {
    struct selection always = *selection;
    always.from = 0;
    always.to = UINT64_MAX;
    return always;
}

// A row of `processes`, or zero.
static inline uint32_t context_process(const struct trace *trace, uint32_t context) {
    const struct trace_context *row = &trace->contexts.items[context];
    uint32_t process = trace->threads.items[row->thread].process;
    return process ? process : trace->units.items[row->unit].process;
}

// Whether its spans are those of a scope. The others are a unit's, which opens no scope.
static inline bool context_is_scope(const struct trace *trace, uint32_t context) {
    const struct trace_context *row = &trace->contexts.items[context];
    return row->scope != trace->contexts.items[row->parent].scope;
}

// Of its innermost scope.
static inline trace_string context_scope_name(const struct trace *trace, uint32_t context) {
    uint32_t location = trace->stacks.items[trace->contexts.items[context].scope].location;
    return trace->frames.items[trace->frames_of[location].first].function;
}

static inline enum trace_account class_account(const struct trace *trace, uint32_t class) {
    return trace->categories.items[trace->classes.items[class].category].account;
}

// Whatever the account.
static inline bool selection_passes_class(const struct selection *selection, uint32_t class) {
    const struct trace_class *row = &selection->trace->classes.items[class];
    return selection->contexts[row->context] && selection->categories[row->category];
}

// A process's backing has no stacks, and its allocated bytes come closest.
static inline enum trace_measure measure_with_stacks(const struct selection *selection,
                                                     enum trace_measure measure) {
    bool has_none = measure == MEASURE_BACKING && selection->account == ACCOUNT_PROCESS;
    return has_none ? MEASURE_ALLOCATED : measure;
}
