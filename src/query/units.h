// The units of a selection with their costs, nested units included.
#pragma once

#include "query/selection.h"

#define TAG_PRECOMPILE "precompile"       // the statement that makes Julia compile the same
#define TAG_NO_PRECOMPILE "no_precompile" // why there is none

struct unit_peak {
    uint64_t bytes, time;
};

struct unit_row {
    const struct trace_unit *unit;
    uint32_t pid;
    uint32_t first_tag, tag_count;         // in the list's `tags`
    enum trace_account account;            // that the peaks are of
    struct unit_peak peaks[MEASURE_COUNT]; // a process's backing is zero if it was never sampled
    uint64_t cpu_time, regions;
    // The innermost of the user's own frames in the call that made a runtime compile, or NULL.
    const struct trace_frame *trigger;
};

enum unit_order {
    UNITS_BY_MEMORY, // by backing where a compilation reports it, else by allocated bytes
    UNITS_BY_TIME,   // by wall time
};

// A zeroed one lists all units, by memory.
struct unit_listing {
    enum unit_order order;
    const char *glob; // that the whole name must match, or NULL
    bool omits_processes, omits_compilations;
};

// A process holds its compilations and is always the larger, so the two are ranked apart.
struct units {
    const struct trace *trace;
    ARRAY(struct unit_row) rows; // compilations and then processes, each largest first
    size_t compilations;
    ARRAY(const struct trace_tag *) tags; // by unit, then key; the last value of each key
};

// Lists the selected units that overlap the range. Costs are those inside the range. The list must
// be cleared whether or not this fails.
bool units_make(struct units *units, const struct selection *selection, struct unit_listing listing,
                struct error *error);

// Whether the unit passes the filter and overlaps the range.
bool unit_is_selected(const struct selection *selection, uint32_t number);

bool unit_is_listed(const struct trace *trace, const struct trace_unit *unit,
                    struct unit_listing listing);

// A copy in another order.
struct units units_reordered(const struct units *units, enum unit_order order);

void units_clear(struct units *units);

static inline uint64_t unit_wall_time(const struct unit_row *row) {
    return row->unit->end - row->unit->start;
}

static inline const char *unit_kind_name(const struct trace_unit *unit) {
    return unit->kind == UNIT_PROCESS ? "process" : "compilation";
}
