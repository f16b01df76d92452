// The builder's kinds, samples, spans and counters.
#include "base/order.h"
#include "formats/import_state.h"
#include "query/kinds.h"
#include "trace/assembly.h"

// SQLite and pprof have signed numbers, and so has a difference.
#define LARGEST_TOTAL ((uint64_t)INT64_MAX)

static uint32_t find_kind(struct import *import, const char *name, enum quantity_unit unit,
                          enum trace_shape shape) {
    struct trace *trace = import->trace;
    trace_string text = import_string(import, slice_of(name));
    uint32_t kind = (uint32_t)map_get(&import->kind_numbers, text);
    if (kind)
        return kind;
    kind = (uint32_t)trace->kinds.count;
    if (kind > IMPORT_MOST_KINDS)
        input_stop(import->input, "%s has more than %s kinds, which is the limit", trace->name,
                   quantity_format(IMPORT_MOST_KINDS, QUANTITY_COUNT).text);
    ARRAY_PUSH(trace->kinds,
               {text, import_string(import, slice_of(quantity_unit_name(unit))), .shape = shape});
    ARRAY_EXTEND(import->kinds, kind + 1);
    import->kinds.items[kind].unit = unit;
    map_put(&import->kind_numbers, text, kind);
    return kind;
}

uint32_t import_kind(struct import *import, struct slice name, enum quantity_unit unit) {
    const char *text = interner_text(&import->strings, import_string(import, name));
    text = *text ? text : "samples";
    if (!kind_is_reserved(text, unit))
        return find_kind(import, text, unit, SHAPE_EVENT);
    char *own_name = allocate_format(KIND_IMPORTED_PREFIX "%s", text);
    uint32_t kind = find_kind(import, own_name, unit, SHAPE_EVENT);
    free(own_name);
    return kind;
}

const char *import_kind_name(const struct import *import, uint32_t kind) {
    return interner_text(&import->strings, import->trace->kinds.items[kind].name);
}

void import_set_default_kind(struct import *import, uint32_t kind) {
    import->trace->import.default_kind = kind;
}

// Rounds to the nearest. The result may be past any total, but never wraps.
static __uint128_t scale(struct import_weight weight, unsigned decimals) {
    __uint128_t value = weight.digits;
    for (; weight.decimals < decimals; weight.decimals++)
        value *= 10;
    for (; value && weight.decimals > decimals; weight.decimals--)
        value = (value + (weight.decimals == decimals + 1 ? 5 : 0)) / 10;
    return value;
}

static void rescale(struct import_events *events, unsigned from, unsigned to) {
    events->total = 0;
    ARRAY_EACH (event, events->rows) {
        event->weight = (uint64_t)scale((struct import_weight){event->weight, from}, to);
        events->total += event->weight;
    }
}

static bool would_fit(const struct import_kind *kind, struct import_weight weight,
                      unsigned decimals) {
    uint64_t total =
        kind->current.total > kind->base.total ? kind->current.total : kind->base.total;
    struct import_weight known = {total, quantity_decimals(kind->unit)};
    return scale(known, decimals) + scale(weight, decimals) <= LARGEST_TOTAL;
}

// A count has as many decimals as its finest weight, while its total leaves room for them.
static void choose_decimals(struct import_kind *kind, struct import_weight weight) {
    unsigned known = quantity_decimals(kind->unit);
    unsigned wanted = weight.decimals > known ? weight.decimals : known;
    unsigned decimals = wanted < QUANTITY_MOST_DECIMALS ? wanted : QUANTITY_MOST_DECIMALS;
    while (decimals && !would_fit(kind, weight, decimals))
        decimals--;
    kind->is_rounded |= decimals < wanted;
    if (decimals == known)
        return;
    rescale(&kind->current, known, decimals);
    rescale(&kind->base, known, decimals);
    kind->unit = quantity_count_unit(decimals);
}

static bool add_to_total(struct import *import, struct import_events *events, __uint128_t weight) {
    if (events->total + weight > LARGEST_TOTAL) {
        input_stop(import->input, "the weights in %s add up to more than %s, which is the limit",
                   import->trace->name, quantity_format(LARGEST_TOTAL, QUANTITY_COUNT).text);
        return false;
    }
    events->total += (uint64_t)weight;
    import->has_events = true;
    return true;
}

// A unit lasts from its first event to its last. Until one comes, it is open.
static void cover(struct import *import, uint32_t context, uint64_t start, uint64_t end) {
    if (!import->has_timed || start < import->first_time)
        import->first_time = start;
    if (end > import->last_time)
        import->last_time = end;
    import->has_timed = true;
    struct trace_unit *units = import->trace->units.items;
    for (uint32_t id = import->trace->contexts.items[context].unit; id; id = units[id].parent) {
        if (units[id].state == UNIT_OPEN || start < units[id].start)
            units[id].start = start;
        if (end > units[id].end)
            units[id].end = end;
        units[id].state = UNIT_FINISHED;
    }
}

// Returns the number of the row that sums such events, from 1; for a new one, that of the next row.
static size_t find_sum(struct import *import, struct import_events *events,
                       const struct trace_event *event) {
    uint64_t pair = map_pair(event->context, event->label);
    if (!pair && events == &import->kinds.items[1].current) {
        ARRAY_EXTEND(import->plain_rows, event->stack + 1);
        uint32_t *number = &import->plain_rows.items[event->stack];
        return *number = *number ? *number : (uint32_t)events->rows.count + 1;
    }
    uint64_t key = map_pair(map_number(&import->origins, pair), event->stack);
    uint64_t number = map_get(&events->row_numbers, key);
    if (!number)
        map_put(&events->row_numbers, key, events->rows.count + 1);
    return number ? number : events->rows.count + 1;
}

static void add_to_sum(struct import *import, struct import_events *events,
                       struct trace_event event) {
    size_t number = find_sum(import, events, &event);
    if (number > events->rows.count) {
        ARRAY_PUSH(events->rows, event);
        return;
    }
    struct trace_event *sum = &events->rows.items[number - 1];
    sum->weight += event.weight;
    sum->count = quantity_add(sum->count, event.count);
}

void import_sample(struct import *import, const struct import_sample *sample) {
    struct import_kind *kind = &import->kinds.items[sample->kind];
    struct import_events *events = sample->is_base ? &kind->base : &kind->current;
    if (quantity_is_count(kind->unit) && (sample->weight.decimals || kind->unit != QUANTITY_COUNT))
        choose_decimals(kind, sample->weight);
    __uint128_t weight = scale(sample->weight, quantity_decimals(kind->unit));
    if (!add_to_total(import, events, weight))
        return;
    kind->has_counts |= sample->count != 0;
    import->has_base |= sample->is_base;
    import->has_untimed |= !sample->has_time;
    if (sample->has_time)
        cover(import, sample->context, sample->time, sample->time);

    struct trace_event event = {.context = sample->context,
                                .stack = sample->stack,
                                .weight = (uint64_t)weight,
                                .count = sample->count,
                                .label = sample->label};
    if (!event.stack && !event.label)
        event.stack = import_stack(
            import, 0, import_named_frame(import, slice_of(MARKER_UNKNOWN), FRAME_MARKER));
    if (import->options->keeps_order) {
        event.time = sample->has_time ? sample->time : 0;
        ARRAY_PUSH(events->rows, event);
    } else {
        add_to_sum(import, events, event);
    }
}

void import_span(struct import *import, uint32_t context, uint32_t stack, uint64_t start,
                 uint64_t duration) {
    if (!import->span_kind)
        import->span_kind = find_kind(import, KIND_WALL, QUANTITY_NANOSECONDS, SHAPE_SPAN);
    uint64_t end = quantity_add(start, duration);
    context = import_scope_context(import, context, stack);
    cover(import, context, start, end);
    import->has_events = true;
    ARRAY_PUSH(import->kinds.items[import->span_kind].current.rows,
               {start, end - start, context, .weight = end - start, .count = 1});
}

void import_level(struct import *import, uint32_t context, struct slice name, uint64_t time,
                  uint64_t value) {
    if (!import->level_kind)
        import->level_kind = find_kind(import, KIND_COUNTER, QUANTITY_COUNT, SHAPE_LEVEL);
    cover(import, context, time, time);
    ARRAY_PUSH(import->kinds.items[import->level_kind].current.rows,
               {time, .context = context, .weight = value, .count = 1,
                .label = import_string(import, name)});
}

void import_events_note(struct import *import) {
    for (uint32_t row = 1; row < import->kinds.count; row++)
        if (import->kinds.items[row].is_rounded)
            import_note_on(import, import_kind_name(import, row),
                           "the weights of %s are rounded to %u decimals",
                           import_kind_name(import, row),
                           quantity_decimals(import->kinds.items[row].unit));
}

static uint64_t since_start(const struct import *import, uint64_t time) {
    return time > import->first_time ? time - import->first_time : 0;
}

// As in a recording, where a span is written when it ends.
static int compare_ends(const void *left_span, const void *right_span) {
    const struct trace_event *left = left_span, *right = right_span;
    uint64_t left_end = left->time + left->duration, right_end = right->time + right->duration;
    if (left_end != right_end)
        return ORDER_OF(left_end, right_end);
    if (left->time != right->time)
        return ORDER_OF(right->time, left->time);
    return ORDER_OF(right->context, left->context);
}

static void hand_over(const struct import *import, uint32_t number, struct import_events *events,
                      struct trace *trace) {
    const struct import_kind *kind = &import->kinds.items[number];
    bool weights_are_counts = kind->unit == QUANTITY_COUNT && !kind->has_counts &&
                              trace->kinds.items[number].shape == SHAPE_EVENT;
    ARRAY_EACH (event, events->rows) {
        event->time = since_start(import, event->time);
        event->count = weights_are_counts ? event->weight : event->count;
    }
    if (number == import->span_kind)
        qsort(events->rows.items, events->rows.count, sizeof *events->rows.items, compare_ends);
    map_clear(&events->row_numbers);
    trace_add_events(trace, number, events->rows.items, events->rows.count);
}

static uint32_t first_weighable_kind(const struct import *import) {
    for (uint32_t kind = 1; kind < import->kinds.count; kind++) {
        const struct import_kind *row = &import->kinds.items[kind];
        if (kind != import->level_kind && (row->current.rows.count || row->base.rows.count))
            return kind;
    }
    return 0;
}

void import_events_finish(struct import *import) {
    struct trace *trace = import->trace;
    trace->import.has_times = import->has_timed && !import->has_untimed;
    trace->import.is_summed = !import->options->keeps_order;
    trace->end_time = since_start(import, import->last_time);
    if (!trace->import.default_kind)
        trace->import.default_kind = first_weighable_kind(import);
    for (size_t id = 1; id < trace->units.count; id++) {
        struct trace_unit *unit = &trace->units.items[id];
        unit->start = since_start(import, unit->start);
        unit->end = since_start(import, unit->end);
        unit->state = UNIT_FINISHED;
    }
    for (uint32_t number = 1; number < import->kinds.count; number++) {
        const struct import_kind *kind = &import->kinds.items[number];
        struct trace_kind *row = &trace->kinds.items[number];
        row->decimals = (uint8_t)quantity_decimals(kind->unit);
        row->lacks_counts =
            row->shape == SHAPE_EVENT && !kind->has_counts && kind->unit != QUANTITY_COUNT;
    }
    trace_finish(trace);
    struct trace *base = import->has_base ? trace_add_base(trace) : NULL;
    for (uint32_t kind = 1; kind < import->kinds.count; kind++) {
        hand_over(import, kind, &import->kinds.items[kind].current, trace);
        if (base)
            hand_over(import, kind, &import->kinds.items[kind].base, base);
    }
    free(import->kinds.items);
    map_clear(&import->kind_numbers);
    map_clear(&import->origins);
    free(import->plain_rows.items);
}
