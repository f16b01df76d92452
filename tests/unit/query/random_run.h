// A random program's memory changes, both as a recording and as a plain list, and the slow and
// obvious way to answer questions from the list. That way shares no code with the engine.
#pragma once

#include "query/query.h"
#include "trace/reader.h"

enum {
    RUN_PROCESSES = 3,
    RUN_UNITS = 9,   // each process's own, a compilation, and one nested in that
    RUN_THREADS = 6, // two in each process
    RUN_CLASSES = 60,
    RUN_MILLISECONDS = 200,
};

// Numbers here count from 0. Each class has a stack of its own, whose number is one more.
struct run_class {
    unsigned process, depth, thread, category;
    struct trace_amount block;
    bool is_summed; // changed through amounts, not block by block
};

struct run_change {
    uint64_t time;
    unsigned class;
    int64_t blocks;
    bool is_abandon;
};

struct random_run {
    struct run_class classes[RUN_CLASSES];
    ARRAY(struct run_change) changes;
    struct trace *trace;
};

// Half of the seeds give a trace that keeps summaries.
struct random_run random_run_make(uint64_t seed);
void random_run_clear(struct random_run *run);

extern const char *const run_categories[3]; // the last is of regions
extern const char *const run_tids[RUN_THREADS];

static inline uint32_t run_pid(unsigned process) {
    return 100 * (process + 1);
}

// All of a process's units start and end with it.
uint64_t run_end_of(unsigned process);

struct run_answer {
    int64_t blocks[RUN_CLASSES];
    uint64_t bytes, peak_time;
    bool is_of_regions;
};

// `account` is ACCOUNT_COUNT for the one that the query implies.
struct run_answer random_run_answer(const struct random_run *run, const struct query *query,
                                    enum trace_account account);
