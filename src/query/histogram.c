#include "query/histogram.h"

#include "query/events.h"
#include "query/kinds.h"
#include "query/replay.h"

#include <fnmatch.h>

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_MATCHES,
    VERDICT_DIFFERS,
};

struct tally {
    struct histogram *histogram;
    const struct selection *selection;
    const char *glob;
    uint8_t *verdicts; // by string, since millions of spans share few names
    enum event_field field;
    bool sums_mix_buckets;
};

static bool matches(const struct tally *tally, trace_string name) {
    if (!tally->glob)
        return true;
    if (tally->verdicts[name] == VERDICT_UNKNOWN) {
        bool differs = fnmatch(tally->glob, trace_text(tally->selection->trace, name), 0) != 0;
        tally->verdicts[name] = differs ? VERDICT_DIFFERS : VERDICT_MATCHES;
    }
    return tally->verdicts[name] == VERDICT_MATCHES;
}

// `count` values that add up to `total`.
static void add_values(const struct tally *tally, uint64_t total, uint64_t count) {
    uint64_t mean = count > 1 ? total / count : total;
    unsigned number = mean ? HISTOGRAM_BUCKETS - 1 - (unsigned)__builtin_clzll(mean) : 0;
    struct histogram_bucket *bucket = &tally->histogram->buckets[number];
    bucket->count = quantity_add(bucket->count, count);
    bucket->total = quantity_add(bucket->total, total);
    tally->histogram->is_approximate |= count > 1 && tally->sums_mix_buckets;
}

// The last piece of a span that task switches cut has the count, and the time of the others.
static void add_scope(const struct trace_event *span, void *state) {
    const struct tally *tally = state;
    const struct trace *trace = tally->selection->trace;
    if (!span->count || span->time < tally->selection->from ||
        !context_is_scope(trace, span->context))
        return;
    uint32_t location = trace->stacks.items[trace->contexts.items[span->context].scope].location;
    if (matches(tally, trace->frames.items[trace->frames_of[location].first].function))
        add_values(tally, quantity_add(span->duration, span->amount), span->count);
}

static void add_event(const struct trace_event *event, void *state) {
    const struct tally *tally = state;
    if (event->count && event->time >= tally->selection->from && matches(tally, event->label))
        add_values(tally, event_value(event, tally->field), event->count);
}

// Likewise for one that was cut by a task switch or by a compilation inside it.
static void add_compilation(const struct trace_event *span, void *state) {
    struct trace_event whole = *span;
    whole.weight = quantity_add(span->weight, span->amount);
    add_event(&whole, state);
}

static void add_gain(const struct replay_change *change, void *state) {
    const struct tally *tally = state;
    if (change->blocks > 0 && change->bytes >= 0 &&
        matches(tally, tally->selection->trace->classes.items[change->class].label))
        add_values(tally, (uint64_t)change->bytes, (uint64_t)change->blocks);
}

static bool tally_sizes(struct tally *tally, const struct query *query, struct error *error) {
    const struct selection *selection = tally->selection;
    if (strcmp(query->kind, KIND_ALLOC) != 0)
        return error_set(error, "the kind %s has no histogram; --of alloc has the sizes of blocks",
                         query->kind);
    if (query->measure == MEASURE_BACKING)
        return error_set(error, "a block has no backing of its own; try --measure allocated");
    if (query->weight == WEIGHT_TIME)
        return error_set(error, "the kind alloc has no time; try it without --weight");
    tally->histogram->unit = QUANTITY_BYTES;
    if (selection->account == ACCOUNT_REGIONS)
        tally->histogram->source = kind_source(KIND_REGIONS);
    // The blocks of one sum asked for sizes of one bucket, but rounding may have moved some.
    tally->sums_mix_buckets = query->measure != MEASURE_REQUESTED;
    struct replay replay = replay_make(selection, REPLAY_GAINS, query->measure);
    bool played = !replay.index.blocks.count ||
                  (replay_go_to(&replay, selection->from, error) &&
                   replay_visit(&replay, selection->to, add_gain, tally, error));
    replay_clear(&replay);
    return played;
}

static bool tally_events(struct tally *tally, const struct query *query, struct error *error) {
    const struct trace *trace = tally->selection->trace;
    const char *kind = query_kind(query);
    enum query_weight weight = query->weight;
    if (kind_unit(trace, kind) == QUANTITY_COUNT && kind_amount_is_bytes(kind) && !weight)
        weight = WEIGHT_BYTES; // every conversion counts one, which makes no histogram
    if (!events_choose_field(trace, kind, weight, &tally->field, &tally->histogram->unit, error))
        return false;
    tally->sums_mix_buckets = tally->histogram->unit != QUANTITY_COUNT;
    event_visitor *add = strcmp(kind, KIND_COMPILE) == 0 ? add_compilation : add_event;
    return events_visit(tally->selection, trace_find_kind(trace, kind),
                        strcmp(kind, KIND_WALL) == 0 ? add_scope : add, tally, error);
}

static void sum_buckets(struct histogram *histogram) {
    for (unsigned number = 0; number < HISTOGRAM_BUCKETS; number++) {
        const struct histogram_bucket *bucket = &histogram->buckets[number];
        if (!bucket->count)
            continue;
        if (!histogram->count)
            histogram->first = number;
        histogram->end = number + 1;
        histogram->count = quantity_add(histogram->count, bucket->count);
        histogram->total = quantity_add(histogram->total, bucket->total);
    }
}

bool histogram_make(struct histogram *histogram, const struct selection *selection,
                    const struct query *query, const char *glob, struct error *error) {
    const struct trace *trace = selection->trace;
    const char *kind = query_kind(query);
    *histogram = (struct histogram){.counted = kind_counts(kind), .source = kind_source(kind)};
    if (!kind_check(trace, kind, error))
        return false;
    struct tally tally = {histogram, selection, glob,
                          .verdicts = allocate_zeroed(trace->strings.count, sizeof(uint8_t))};
    bool made = (kind_is_memory(kind) ? tally_sizes : tally_events)(&tally, query, error);
    sum_buckets(histogram);
    free(tally.verdicts);
    return made;
}
