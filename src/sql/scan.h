// Reading a table row by row, which queries and the export share. Private to this layer.
#pragma once

#include "query/caveats.h"
#include "query/stacks/call_tree.h"
#include "query/stacks/site_finder.h"
#include "query/units.h"
#include "sql/schema.h"

enum {
    SQL_MOST_OWN_COLUMNS = 16,
    SQL_MOST_COLUMNS = 48,
};

struct sql_value {
    enum sql_type type;
    union {
        int64_t integer;
        double number;
        const char *text; // valid until the next value is read; need not end in a NUL
    };
    size_t length;
};

struct sql_row {
    struct sql_value values[SQL_MOST_OWN_COLUMNS];
};

enum site_rule {
    SITES_OF_EVENTS,
    SITES_OF_MEMORY,
    SITES_OF_SCOPES,
    SITE_RULE_COUNT
};

typedef ARRAY(struct trace_event) event_array;

// A selection, and what scans have worked out from it. Each part is made when it is first needed.
struct sql_source {
    const struct selection *selection;
    const struct trace *trace;
    enum trace_measure measure;
    bool is_queried;        // so whoever reads a table expects something in it
    struct caveats caveats; // of all that has been read
    struct interner noted;  // the kinds whose caveats those include

    struct site_finder *sites[SITE_RULE_COUNT];
    struct stack_namer *namer;
    struct arena paths; // a cache of bounded size
    struct map paths_by_stack;
    size_t paths_size;
    byte_array scratch;

    bool *is_nested_conversion;
    bool has_waits, has_units;
    event_array waits;
    struct units units;
};

// Rows outside these may be skipped. SQLite still checks the others.
struct sql_bounds {
    char *kind; // or NULL
    uint64_t earliest, latest;
    struct optional_number id;
};

#define SQL_UNBOUNDED ((struct sql_bounds){.latest = UINT64_MAX})

// What the shared columns of a row are made from.
struct sql_origin {
    uint32_t context, stack;
    trace_string label;
    enum site_rule rule;
};

struct sql_scan {
    struct sql_source *source;
    const struct sql_table *table;
    struct sql_bounds bounds;
    size_t position; // for `next`; starts at zero
    void *state;     // likewise

    struct sql_row row;
    struct sql_origin origin;
    uint64_t identity; // of a row of a large table, whatever the bounds
    bool failed;
    struct error error;
};

extern const struct sql_table sql_events, sql_spans, sql_counters, sql_profile, sql_memory,
    sql_memory_totals, sql_classes, sql_units, sql_tags, sql_processes, sql_threads, sql_stacks,
    sql_frames, sql_kinds, sql_properties, sql_gaps, sql_caveats;

struct sql_source sql_source_make(const struct selection *selection, enum trace_measure measure);
void sql_source_clear(struct sql_source *source);

// Takes the caveats over.
void sql_source_note(struct sql_source *source, struct caveats caveats);

// Adds the caveats of a kind that is being read. Returns whether it is the first time.
bool sql_source_note_kind(struct sql_source *source, const char *kind);

struct sql_column_place {
    const struct sql_column *column; // NULL after the last
    int group;                       // or -1 for the table's own
    size_t index;                    // in that
};

struct sql_column_place sql_column_find(const struct sql_table *table, size_t index);
struct sql_value sql_scan_value(struct sql_scan *scan, struct sql_column_place place);

// The scan's state, which is zeroed at first.
void *sql_scan_state(struct sql_scan *scan, size_t size);
void sql_scan_clear(struct sql_scan *scan);

// For when `error` has been set. Returns false.
static inline bool sql_scan_fail(struct sql_scan *scan) {
    scan->failed = true;
    return false;
}

// Sets the row's own values, in the order of the columns. Is true.
#define SQL_ROW(scan, ...) sql_scan_set(scan, &(struct sql_row){.values = {__VA_ARGS__}})

static inline bool sql_scan_set(struct sql_scan *scan, const struct sql_row *row) {
    scan->row = *row;
    return true;
}

#define SQL_NONE ((struct sql_value){.type = SQL_NULL})

static inline struct sql_value sql_integer(int64_t integer) {
    return (struct sql_value){.type = SQL_INTEGER, .integer = integer};
}

// SQLite's integers are signed.
static inline struct sql_value sql_unsigned(uint64_t number) {
    return number > INT64_MAX ? (struct sql_value){.type = SQL_NUMBER, .number = (double)number}
                              : sql_integer((int64_t)number);
}

static inline struct sql_value sql_quantity(uint64_t value, enum quantity_unit unit) {
    if (!quantity_decimals(unit))
        return sql_unsigned(value);
    uint64_t one = quantity_one(unit);
    return value % one
               ? (struct sql_value){.type = SQL_NUMBER, .number = (double)value / (double)one}
               : sql_unsigned(value / one);
}

// Zero is NULL.
static inline struct sql_value sql_known(uint64_t number) {
    return number ? sql_unsigned(number) : SQL_NONE;
}

// The empty text is NULL.
static inline struct sql_value sql_text(const char *text) {
    return *text ? (struct sql_value){.type = SQL_TEXT, .text = text, .length = strlen(text)}
                 : SQL_NONE;
}

static inline struct sql_value sql_string(const struct sql_scan *scan, trace_string string) {
    return string ? sql_text(trace_text(scan->source->trace, string)) : SQL_NONE;
}

// NULL for an imported file that has no times.
static inline struct sql_value sql_time(const struct sql_scan *scan, uint64_t time) {
    const struct trace *trace = scan->source->trace;
    return trace_is_imported(trace) && !trace->import.has_times ? SQL_NONE : sql_unsigned(time);
}

static inline struct sql_value sql_account(enum trace_account account) {
    return sql_text(account == ACCOUNT_REGIONS ? "regions" : "process");
}
