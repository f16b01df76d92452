#include "query/histogram.h"

#include "query/events.h"
#include "query/kinds.h"
#include "query/memory/tape_player.h"
#include "query/summaries.h"
#include "query/timeline/span_summaries.h"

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
    bool sums_mix_buckets, takes_summaries;
    const struct tape *tape;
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
    struct histogram_bucket *bucket = &tally->histogram->buckets[histogram_bucket_of(total, count)];
    bucket->count = quantity_add(bucket->count, count);
    bucket->total = quantity_add(bucket->total, total);
    tally->histogram->is_approximate |= count > 1 && tally->sums_mix_buckets;
}

static void add_scopes(const struct tally *tally, struct span_sum sum) {
    const struct trace *trace = tally->selection->trace;
    if (context_is_scope(trace, sum.context) &&
        matches(tally, context_scope_name(trace, sum.context)))
        add_values(tally, sum.duration, sum.count);
}

// The last piece of a span that task switches cut has the count, and the time of the others.
static void add_scope(const struct trace_event *span, void *state) {
    const struct tally *tally = state;
    if (span->count && span->time >= tally->selection->from)
        add_scopes(tally, (struct span_sum){span->context, span->count,
                                            quantity_add(span->duration, span->amount)});
}

static bool take_summary(const struct span_summary *summary, void *state) {
    const struct tally *tally = state;
    if (!tally->takes_summaries || !span_summary_is_inside(summary, tally->selection))
        return false;
    ARRAY_EACH (sum, summary->by_bucket)
        if (tally->selection->contexts[sum->context])
            add_scopes(tally, *sum);
    return true;
}

static bool tally_scopes(struct tally *tally, struct error *error) {
    const struct peers *peers = summaries_peers(tally->selection->trace);
    tally->takes_summaries = peers && peers_agree(tally->selection, peers->of_scope);
    tally->sums_mix_buckets = false;
    return span_summaries_visit(tally->selection, take_summary, add_scope, tally, error);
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

// The single blocks of a family are all of one size, however many they are.
static void add_gains(uint32_t family, struct replay_sum sum, bool is_amount, void *state) {
    const struct tally *tally = state;
    const struct trace_class *row = &tally->tape->families.items[family];
    bool was_approximate = tally->histogram->is_approximate;
    if (sum.blocks && matches(tally, row->label))
        add_values(tally, sum.bytes, sum.blocks);
    if (!is_amount)
        tally->histogram->is_approximate = was_approximate;
}

static bool tally_tape(struct tally *tally, enum trace_measure measure, struct error *error) {
    const struct selection *selection = tally->selection;
    struct tape_player player;
    bool played = tape_player_make(&player, selection, error);
    tally->tape = player.tape;
    if (played)
        tape_player_visit(&player, tape_position(player.track, selection->from),
                          tape_position(player.track, selection->to), REPLAY_GAINS, measure,
                          add_gains, tally);
    tape_player_clear(&player);
    return played;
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
    if (summaries_tape(selection->trace))
        return tally_tape(tally, query->measure, error);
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
    if (strcmp(kind, KIND_WALL) == 0)
        return tally_scopes(tally, error);
    if (strcmp(kind, KIND_OFF_CPU) == 0)
        return waits_visit_shown(tally->selection, add_event, tally, &tally->histogram->idle,
                                 error);
    event_visitor *add = strcmp(kind, KIND_COMPILE) == 0 ? add_compilation : add_event;
    return events_visit(tally->selection, trace_find_kind(trace, kind), add, tally, error);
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

// Another tool may have kept only a sum for each stack.
static bool check_imported(const struct histogram *histogram, const struct trace *trace,
                           const char *kind, struct error *error) {
    bool counts_only = histogram->unit == QUANTITY_COUNT && histogram->count &&
                       histogram->total == histogram->count;
    if (!trace_is_imported(trace) ||
        !(counts_only || trace->kinds.items[trace_find_kind(trace, kind)].lacks_counts))
        return true;
    return error_set(error,
                     "%s has no single durations or sizes of %s to make a histogram of; "
                     "'wick top' shows its sums",
                     trace->name, kind);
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
    return made && check_imported(histogram, trace, kind, error);
}
