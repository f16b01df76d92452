// The tables that are made from events: one by one, a block at a time, or added up as a profile.
#include "query/kinds.h"
#include "query/stacks/conversions.h"
#include "sql/scan.h"

struct event_scan {
    uint32_t kind; // whose blocks are being read
    const char *name;
    size_t block;
    enum quantity_unit unit;
    bool is_span, is_wall, is_wait, is_convert, is_regions;
    uint64_t total; // of the kind so far

    struct trace_event *decoded;
    const struct trace_event *next, *end;
};

static void release_events(void *state) {
    free(((struct event_scan *)state)->decoded);
}

static bool is_wanted(const struct sql_scan *scan, const char *kind) {
    return !scan->bounds.kind || strcmp(scan->bounds.kind, kind) == 0;
}

static bool has_shape(const struct sql_table *table, uint32_t shape) {
    if (table == &sql_counters)
        return shape == SHAPE_LEVEL;
    return shape == SHAPE_SPAN || (shape == SHAPE_EVENT && table == &sql_events);
}

// No rows would otherwise read as "it never happened".
static void explain_kind(struct sql_scan *scan) {
    const struct trace *trace = scan->source->trace;
    const char *kind = scan->bounds.kind;
    if (!kind || !sql_source_note_kind(scan->source, kind))
        return;
    uint32_t row = trace_find_kind(trace, kind);
    struct error error;
    if (!row && !kind_check(trace, kind, &error))
        caveats_add(&scan->source->caveats, "%s", error.message);
    else if (scan->table == &sql_profile)
        return;
    else if (!row && kind_is_memory(kind))
        caveats_add(&scan->source->caveats, "the kind %s is in the table profile", kind);
    else if (row && !has_shape(scan->table, trace->kinds.items[row].shape))
        caveats_add(&scan->source->caveats, "the kind %s is in the table %s", kind,
                    trace->kinds.items[row].shape == SHAPE_LEVEL ? "counters" : "events");
}

static void keep_wait(const struct trace_event *wait, void *waits) {
    ARRAY_PUSH(*(event_array *)waits, *wait);
}

// Whether a wait is idle depends on all the others, so they are read together.
static bool open_waits(struct sql_scan *scan, struct event_scan *events) {
    struct sql_source *source = scan->source;
    struct idle_time idle = {0};
    if (!source->has_waits &&
        !waits_visit_shown(source->selection, keep_wait, &source->waits, &idle, &scan->error))
        return sql_scan_fail(scan);
    source->has_waits = true;
    caveats_add_idle(&source->caveats, idle);
    events->block = source->trace->blocks.count;
    events->next = events->end = source->waits.items;
    if (source->waits.count)
        events->end += source->waits.count;
    return true;
}

static bool open_kind(struct sql_scan *scan, struct event_scan *events, uint32_t kind) {
    struct sql_source *source = scan->source;
    const struct trace *trace = source->trace;
    const char *name = trace_text(trace, trace->kinds.items[kind].name);
    free(events->decoded);
    *events = (struct event_scan){.kind = kind,
                                  .name = name,
                                  .unit = kind_unit(trace, name),
                                  .is_span = trace->kinds.items[kind].shape == SHAPE_SPAN,
                                  .is_wait = !strcmp(name, KIND_OFF_CPU),
                                  .is_convert = !strcmp(name, KIND_CONVERT),
                                  .is_regions = !strcmp(name, KIND_REGIONS)};
    events->is_wall = events->is_span && !strcmp(name, KIND_WALL);
    sql_source_note_kind(source, name);
    if (events->is_convert && !source->is_nested_conversion)
        source->is_nested_conversion = conversions_find_nested(trace);
    return !events->is_wait || open_waits(scan, events);
}

static bool open_next_kind(struct sql_scan *scan, struct event_scan *events) {
    const struct trace *trace = scan->source->trace;
    if (!events->kind)
        explain_kind(scan);
    else if (!strcmp(events->name, KIND_CPU) && !scan->bounds.earliest &&
             scan->bounds.latest == UINT64_MAX)
        caveats_add_unsampled(&scan->source->caveats, scan->source->selection, events->total);
    for (uint32_t kind = events->kind + 1; kind < trace->kinds.count; kind++)
        if (has_shape(scan->table, trace->kinds.items[kind].shape) &&
            is_wanted(scan, trace_text(trace, trace->kinds.items[kind].name)))
            return open_kind(scan, events, kind);
    return false;
}

static bool open_next_block(struct sql_scan *scan, struct event_scan *events) {
    const struct selection *selection = scan->source->selection;
    const struct trace *trace = selection->trace;
    while (events->kind && events->block < trace->blocks.count) {
        const struct trace_block *block = &trace->blocks.items[events->block++];
        const struct block_header *header = &block->header;
        if (header->table != TABLE_EVENTS || header->kind != events->kind ||
            header->last_time < selection->from || header->first_time >= selection->to ||
            header->last_time < scan->bounds.earliest || header->first_time > scan->bounds.latest)
            continue;
        free(events->decoded);
        events->next = events->decoded = trace_block_rows(trace, block, &scan->error);
        if (!events->decoded)
            return sql_scan_fail(scan);
        events->end = events->next + header->rows;
        return true;
    }
    return open_next_kind(scan, events);
}

static bool passes(const struct sql_scan *scan, const struct event_scan *events,
                   const struct trace_event *event) {
    const struct selection *selection = scan->source->selection;
    if (event->time < scan->bounds.earliest || event->time > scan->bounds.latest ||
        !event_is_selected(selection, event))
        return false;
    if (events->is_regions && selection->category)
        return strcmp(trace_text(selection->trace, event->label), selection->category) == 0;
    return !events->is_convert || !scan->source->is_nested_conversion[event->stack];
}

static const struct trace_event *find_event(struct sql_scan *scan, struct event_scan *events) {
    do {
        while (events->next != events->end) {
            const struct trace_event *event = events->next++;
            if (!passes(scan, events, event))
                continue;
            scan->identity = map_pair((uint32_t)events->block + !events->decoded,
                                      (uint32_t)(events->end - event));
            scan->origin =
                (struct sql_origin){event->context, event->stack, event->label, SITES_OF_EVENTS};
            return event;
        }
    } while (open_next_block(scan, events));
    return NULL;
}

// As in a profile: time is split at the edge of the range, and the rest belongs to the start.
static uint64_t value_of(const struct selection *selection, const struct event_scan *events,
                         const struct trace_event *event) {
    if (events->is_wall || events->unit == QUANTITY_NANOSECONDS)
        return events_prorate(selection, event, events->is_wall ? event->duration : event->weight);
    return event->time >= selection->from ? event->weight : 0;
}

static bool next_event(struct sql_scan *scan) {
    struct event_scan *events = sql_scan_state(scan, sizeof *events);
    const struct trace_event *event = find_event(scan, events);
    if (!event)
        return false;
    const struct selection *selection = scan->source->selection;
    const struct trace *trace = selection->trace;
    struct sql_value label = sql_string(scan, event->label),
                     detail = sql_string(scan, event->detail);
    if (events->is_wall) {
        bool is_scope = context_is_scope(trace, event->context);
        uint32_t unit = trace->contexts.items[event->context].unit;
        label = sql_string(scan, is_scope ? context_scope_name(trace, event->context)
                                          : trace->units.items[unit].name);
        detail = sql_text(is_scope ? "scope" : "unit");
    }
    uint64_t value = value_of(selection, events, event);
    bool starts_inside = event->time >= selection->from;
    events->total = quantity_add(events->total, value);
    return SQL_ROW(scan, sql_text(events->name), sql_time(scan, event->time),
                   events->is_span ? sql_unsigned(event->duration) : SQL_NONE,
                   sql_quantity(value, events->unit),
                   sql_unsigned(starts_inside ? event->count : 0), label, detail,
                   sql_unsigned(starts_inside || events->is_wait ? event->amount : 0));
}

static const struct sql_column event_columns[] = {
    {"kind", SQL_TEXT, ROLE_KIND, .help = "cpu, off-cpu, wall and so on; see kinds"},
    {"time", SQL_INTEGER, ROLE_TIME, .help = "when it happened or began"},
    {"duration", SQL_INTEGER, .help = "of a span; else NULL"},
    {"value", SQL_NUMBER, .help = "its weight, in the measure of its kind"},
    {"count", SQL_INTEGER, .help = "the occurrences that the row stands for"},
    {"label", SQL_TEXT, .help = "the wait, file, signature, scope or arguments"},
    {"detail", SQL_TEXT, .help = "a second text, by kind"},
    {"amount", SQL_INTEGER, .help = "a second number, by kind"},
    {0},
};

const struct sql_table sql_events = {"events",      "samples, probe hits, calls, and all spans",
                                     event_columns, GROUP_COUNT,
                                     true,          next_event,
                                     release_events};
const struct sql_table sql_spans = {
    "spans",       "the events that have a duration", event_columns, GROUP_COUNT, true, next_event,
    release_events};

static bool next_level(struct sql_scan *scan) {
    struct event_scan *events = sql_scan_state(scan, sizeof *events);
    const struct trace_event *event = find_event(scan, events);
    return event && SQL_ROW(scan, sql_text(events->name),
                            event->label ? sql_string(scan, event->label) : sql_text(events->name),
                            sql_time(scan, event->time), sql_unsigned(event->weight));
}

static const struct sql_column counter_columns[] = {
    {"kind", SQL_TEXT, ROLE_KIND, .help = "counter for the program's own, or resident"},
    {"name", SQL_TEXT, .help = "the counter's, or resident"},
    {"time", SQL_INTEGER, ROLE_TIME, .help = "when it was set"},
    {"value", SQL_INTEGER, .help = "which holds until the next"},
    {0},
};

const struct sql_table sql_counters = {"counters",
                                       "the values of counters and resident sizes",
                                       counter_columns,
                                       GROUP_COUNT,
                                       true,
                                       next_level,
                                       release_events};

struct profile_scan {
    text_array kinds;
    size_t next_kind;
    struct profile profile;
};

static void release_profile(void *state) {
    struct profile_scan *profiles = state;
    free(profiles->kinds.items);
    profile_clear(&profiles->profile);
}

static bool weigh_next_kind(struct sql_scan *scan, struct profile_scan *profiles) {
    struct sql_source *source = scan->source;
    if (!profiles->kinds.count) {
        explain_kind(scan);
        profiles->kinds = kinds_list(source->trace);
    }
    while (profiles->next_kind < profiles->kinds.count) {
        struct query query = {.kind = profiles->kinds.items[profiles->next_kind++],
                              .measure = source->measure};
        if (!is_wanted(scan, query.kind))
            continue;
        profile_clear(&profiles->profile);
        scan->position = 0;
        if (!profile_make(&profiles->profile, source->selection, &query, &scan->error))
            return sql_scan_fail(scan);
        if (profiles->profile.entries.count || scan->bounds.kind)
            sql_source_note(source, caveats_of_figures(source->selection, &profiles->profile));
        return true;
    }
    return false;
}

static bool next_entry(struct sql_scan *scan) {
    struct profile_scan *profiles = sql_scan_state(scan, sizeof *profiles);
    const struct profile *profile = &profiles->profile;
    while (scan->position == profile->entries.count)
        if (!weigh_next_kind(scan, profiles))
            return false;
    const struct profile_entry *entry = &profile->entries.items[scan->position++];
    scan->identity = map_pair((uint32_t)profiles->next_kind, (uint32_t)scan->position);
    enum site_rule rule = profile->is_memory ? SITES_OF_MEMORY : SITES_OF_EVENTS;
    scan->origin = (struct sql_origin){entry->context, entry->stack, entry->label,
                                       profile->has_scope_frames ? SITES_OF_SCOPES : rule};
    return SQL_ROW(scan, sql_text(profile->kind), sql_quantity(entry->value, profile->unit),
                   sql_unsigned(entry->count), sql_string(scan, entry->label),
                   sql_string(scan, entry->detail));
}

static const struct sql_column profile_columns[] = {
    {"kind", SQL_TEXT, ROLE_KIND, .help = "any that --of takes, with alloc, peak and live"},
    {"value", SQL_NUMBER, .help = "the stack's own weight"},
    {"count", SQL_INTEGER, .help = "of samples, events or blocks"},
    {"label", SQL_TEXT, .help = "as in events, or the type of memory"},
    {"detail", SQL_TEXT, .help = "as in events"},
    {0},
};

const struct sql_table sql_profile = {"profile",
                                      "what wick top and wick flame show, by stack",
                                      profile_columns,
                                      GROUP_PROCESS + 1,
                                      true,
                                      next_entry,
                                      release_profile};
