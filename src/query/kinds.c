#include "query/kinds.h"

#include "base/name_list.h"
#include "base/suggest.h"
#include "base/text.h"

static const char *const memory_kinds[] = {KIND_ALLOC, KIND_PEAK, KIND_LIVE};

// A kind that is not here has the name of its source, and counts events.
static const struct known_kind {
    const char *kind, *source, *counted;
    enum quantity_unit unit; // for a recording that had no event to declare it for
    bool amount_is_bytes;
} known_kinds[] = {
    {KIND_CPU, "cpu", "samples", QUANTITY_NANOSECONDS, false},
    {KIND_ALLOC, "heap", "blocks", QUANTITY_BYTES, false},
    {KIND_PEAK, "heap", "blocks", QUANTITY_BYTES, false},
    {KIND_LIVE, "heap", "blocks", QUANTITY_BYTES, false},
    {KIND_WALL, "scopes", "scopes", QUANTITY_NANOSECONDS, false},
    {KIND_REGIONS, "scopes", "regions", QUANTITY_COUNT, false},
    {KIND_OFF_CPU, "off-cpu", "waits", QUANTITY_NANOSECONDS, false},
    {KIND_DISK, "io", "calls", QUANTITY_BYTES, false},
    {KIND_NET, "io", "calls", QUANTITY_BYTES, false},
    {KIND_OTHER_IO, "io", "calls", QUANTITY_BYTES, false},
    {KIND_FAULTS, "faults", "faults", QUANTITY_COUNT, false},
    {KIND_CROSS_CALLS, "cross-calls", "cross calls", QUANTITY_COUNT, false},
    {KIND_GC, "gc", "collections", QUANTITY_NANOSECONDS, true},
    {KIND_SAFEPOINT, "gc", "safepoints", QUANTITY_NANOSECONDS, false},
    {KIND_DISPATCH, "dispatch", "calls", QUANTITY_COUNT, false},
    {KIND_CONVERT, "dispatch", "conversions", QUANTITY_COUNT, true},
    {KIND_COMPILE, "compile", "compilations", QUANTITY_NANOSECONDS, false},
    {KIND_CALLS, "calls", "calls", QUANTITY_COUNT, false},
    {KIND_SURVIVED, "objects", "objects", QUANTITY_BYTES, false},
    {KIND_DYNAMIC_SITES, "dispatch", "sites", QUANTITY_COUNT, false},
    {KIND_INSTRUCTIONS, "instructions", "instructions", QUANTITY_COUNT, false},
    {KIND_JUMPS, "instructions", "jumps", QUANTITY_COUNT, false},
};

bool kind_is_memory(const char *kind) {
    for (size_t row = 0; row < COUNT_OF(memory_kinds); row++)
        if (strcmp(kind, memory_kinds[row]) == 0)
            return true;
    return false;
}

static bool is_counter(const char *kind) {
    return text_starts_with(kind, KIND_EVENT_PREFIX);
}

static struct known_kind look_up(const char *kind) {
    for (size_t row = 0; row < COUNT_OF(known_kinds); row++)
        if (strcmp(kind, known_kinds[row].kind) == 0)
            return known_kinds[row];
    const char *counted = kind_is_probe(kind) ? "hits" : is_counter(kind) ? "samples" : "events";
    return (struct known_kind){.kind = kind, .counted = counted};
}

bool kind_is_reserved(const char *kind, enum quantity_unit unit) {
    if (strcmp(kind, KIND_CPU) == 0)
        return unit != QUANTITY_NANOSECONDS;
    return look_up(kind).source || strcmp(kind, KIND_COUNTER) == 0 ||
           strcmp(kind, KIND_RESIDENT) == 0;
}

static const char *without_family(const char *kind) {
    return is_counter(kind) ? kind + strlen(KIND_EVENT_PREFIX) : kind + (*kind == '@');
}

// "cycles" stands for perf's "event:cycles:u", and "reads" for bpftrace's "@reads", if for no
// other.
static uint32_t find_abbreviated(const struct trace *trace, const char *kind) {
    const char *wanted = without_family(kind);
    size_t length = strlen(wanted), matches = 0;
    uint32_t match = 0;
    for (uint32_t row = 1; row < trace->kinds.count; row++) {
        const char *name = without_family(trace_text(trace, trace->kinds.items[row].name));
        if (strcmp(name, wanted) == 0)
            return row;
        if (text_starts_with(name, wanted) && (name[length] == ':' || name[length] == '/')) {
            match = row;
            matches++;
        }
    }
    return matches == 1 ? match : 0;
}

// The events by which perf samples the CPU; those that count time come first.
static uint32_t find_cpu_event(const struct trace *trace) {
    static const char *const events[] = {"cpu-clock", "task-clock", "cycles", "cpu-cycles"};
    uint32_t row = 0;
    for (size_t index = 0; !row && index < COUNT_OF(events); index++)
        row = find_abbreviated(trace, events[index]);
    return row;
}

const char *kind_resolve(const struct trace *trace, const char *kind) {
    if (!trace_is_imported(trace))
        return kind;
    if (!kind)
        return trace_text(trace, trace->kinds.items[trace->import.default_kind].name);
    char *prefixed = allocate_format(KIND_IMPORTED_PREFIX "%s", kind);
    uint32_t row = trace_find_kind(trace, kind) ? 0 : trace_find_kind(trace, prefixed);
    free(prefixed);
    if (!row && !trace_find_kind(trace, kind)) {
        row = strcmp(kind, KIND_CPU) == 0 ? find_cpu_event(trace) : 0;
        row = row ? row : find_abbreviated(trace, kind);
    }
    return row ? trace_text(trace, trace->kinds.items[row].name) : kind;
}

bool kind_is_io(const char *kind) {
    return strcmp(kind, KIND_DISK) == 0 || strcmp(kind, KIND_NET) == 0 ||
           strcmp(kind, KIND_OTHER_IO) == 0;
}

bool kind_is_probe(const char *kind) {
    return text_starts_with(kind, KIND_PROBE_PREFIX);
}

bool kind_is_of_system(const char *kind) {
    return kind_is_io(kind) || kind_is_probe(kind) || is_counter(kind) ||
           strcmp(kind, KIND_FAULTS) == 0 || strcmp(kind, KIND_CROSS_CALLS) == 0;
}

bool kind_has_latencies(const struct trace *trace, const char *kind) {
    return kind_is_io(kind) || strcmp(kind, KIND_OFF_CPU) == 0 ||
           (kind_is_probe(kind) &&
            trace->kinds.items[trace_find_kind(trace, kind)].shape == SHAPE_SPAN);
}

bool kind_is_sampled(const struct selection *selection, const char *kind) {
    const struct trace *trace = selection->trace;
    if (strcmp(kind, KIND_OFF_CPU) != 0 && !kind_is_of_system(kind))
        return false;
    ARRAY_EACH (gap, trace->gaps)
        if (gap->type == GAP_SAMPLED && (!gap->process || selection->processes[gap->process]) &&
            strcmp(trace_text(trace, gap->source), kind_source(kind)) == 0)
            return true;
    return false;
}

const char *kind_counts(const char *kind) {
    return look_up(kind).counted;
}

bool kind_amount_is_bytes(const char *kind) {
    return look_up(kind).amount_is_bytes;
}

enum quantity_unit kind_unit(const struct trace *trace, const char *kind) {
    uint32_t row = trace_find_kind(trace, kind);
    if (!row)
        return look_up(kind).unit;
    const char *name = trace_text(trace, trace->kinds.items[row].unit);
    if (strcmp(name, quantity_unit_name(QUANTITY_NANOSECONDS)) == 0)
        return QUANTITY_NANOSECONDS;
    return strcmp(name, quantity_unit_name(QUANTITY_BYTES)) == 0
               ? QUANTITY_BYTES
               : quantity_count_unit(trace->kinds.items[row].decimals);
}

const char *kind_source(const char *kind) {
    if (kind_is_probe(kind) || is_counter(kind))
        return is_counter(kind) ? "events" : "probes";
    const char *source = look_up(kind).source;
    return source ? source : kind;
}

static bool has_source(const struct trace *trace, const char *name) {
    for (size_t row = 1; row < trace->sources.count; row++)
        if (strcmp(trace_text(trace, trace->sources.items[row].name), name) == 0)
            return true;
    return false;
}

static bool has_events(const struct trace *trace, uint32_t kind) {
    for (size_t index = 0; kind && index < trace->blocks.count; index++) {
        const struct block_header *header = &trace->blocks.items[index].header;
        if (header->table == TABLE_EVENTS && header->kind == kind)
            return true;
    }
    return false;
}

static bool is_weighable(const struct trace *trace, uint32_t kind) {
    uint32_t shape = trace->kinds.items[kind].shape;
    return shape == SHAPE_EVENT || shape == SHAPE_SPAN;
}

bool kind_is_recorded(const struct trace *trace, const char *kind) {
    bool source_was_on = has_source(trace, kind_source(kind));
    if (kind_is_memory(kind))
        return source_was_on || trace->classes.count > 1;
    uint32_t row = trace_find_kind(trace, kind);
    if (!row)
        return source_was_on && look_up(kind).source;
    return is_weighable(trace, row) &&
           (source_was_on || trace_is_imported(trace) || has_events(trace, row));
}

void kinds_visit(const struct trace *trace, void (*visit)(const char *kind, void *state),
                 void *state) {
    if (kind_is_recorded(trace, KIND_CPU))
        visit(KIND_CPU, state);
    for (size_t row = 0; row < COUNT_OF(memory_kinds); row++)
        if (kind_is_recorded(trace, memory_kinds[row]))
            visit(memory_kinds[row], state);
    for (size_t row = 1; row < trace->kinds.count; row++) {
        const char *kind = trace_text(trace, trace->kinds.items[row].name);
        if (strcmp(kind, KIND_CPU) != 0 && !kind_is_memory(kind) && kind_is_recorded(trace, kind))
            visit(kind, state);
    }
}

static void keep_kind(const char *kind, void *kinds) {
    ARRAY_PUSH(*(text_array *)kinds, kind);
}

text_array kinds_list(const struct trace *trace) {
    text_array kinds = {0};
    kinds_visit(trace, keep_kind, &kinds);
    return kinds;
}

bool kind_check_category(const char *kind, const char *category, struct error *error) {
    return !category || kind_is_memory(kind) || strcmp(kind, KIND_REGIONS) == 0 ||
           error_set(error, "--category selects memory; add --of alloc, peak, live or regions");
}

static void list_kind(const char *kind, void *list) {
    name_list_add(list, "%s", kind);
}

static void offer_kind(const char *kind, void *near) {
    suggest_offer(near, kind);
}

// What the recorder had to say about a source, or "".
static const char *note_on(const struct trace *trace, const char *source) {
    for (size_t row = 1; row < trace->gaps.count; row++) {
        const struct trace_gap *gap = &trace->gaps.items[row];
        if (gap->type == GAP_NOTE && strcmp(trace_text(trace, gap->source), source) == 0)
            return trace_text(trace, gap->text);
    }
    return "";
}

bool kind_check(const struct trace *trace, const char *kind, struct error *error) {
    if (kind_is_recorded(trace, kind))
        return true;
    struct name_list list = {0};
    kinds_visit(trace, list_kind, &list);
    struct name_list_text known = name_list_finish(&list);
    const char *source = look_up(kind).source;
    if (source && !has_source(trace, source) && !trace_is_imported(trace)) {
        const char *note = note_on(trace, source);
        return error_set(error, "%s was recorded without the source %s%s%s%s; its kinds are: %s",
                         trace->name, source, *note ? " (" : "", note, *note ? ")" : "",
                         known.text);
    }
    if (!is_weighable(trace, trace_find_kind(trace, kind)))
        return error_set(error, "the kind '%s' has no stacks to weigh; the kinds that do are: %s",
                         kind, known.text);
    struct suggestions near = {.wanted = kind};
    kinds_visit(trace, offer_kind, &near);
    return error_set(error, "%s has no kind '%s'; its kinds are: %s%s", trace->name, kind,
                     known.text, suggest_finish(&near).text);
}
