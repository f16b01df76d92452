#include "query/timeline/tracks.h"

#include "base/order.h"
#include "query/summaries.h"
#include "query/timeline/span_summaries.h"
#include "query/timeline/track_spans.h"

struct thread_tally {
    uint32_t thread;
    uint64_t samples, places; // of the selection, at any time; a place is a context with spans
    bool has_lanes, is_idle;
};

struct sample_counter {
    const struct trace *trace;
    struct thread_tally *tallies; // by thread
};

// Another tool's file may have samples of another kind.
static uint32_t sample_kind(const struct trace *trace) {
    uint32_t cpu = trace_find_kind(trace, KIND_CPU), own = trace->import.default_kind;
    return !cpu && own && trace->kinds.items[own].shape == SHAPE_EVENT ? own : cpu;
}

static void count_sample(const struct trace_event *sample, void *state) {
    const struct sample_counter *counter = state;
    counter->tallies[counter->trace->contexts.items[sample->context].thread].samples++;
}

static bool tally_threads(struct thread_tally *tallies, const struct selection *selection,
                          struct error *error) {
    const struct trace *trace = selection->trace;
    for (uint32_t thread = 0; thread < trace->threads.count; thread++)
        tallies[thread].thread = thread;
    for (size_t row = 1; row < trace->contexts.count; row++)
        if (selection->contexts[row] && trace->contexts.items[row].parent)
            tallies[trace->contexts.items[row].thread].places++;
    return events_visit_always(selection, sample_kind(trace), count_sample,
                               &(struct sample_counter){trace, tallies}, error);
}

static int compare_threads(const void *left_tally, const void *right_tally) {
    const struct thread_tally *left = left_tally, *right = right_tally;
    if (left->is_idle != right->is_idle)
        return left->is_idle - right->is_idle;
    return ORDER_OF(left->thread, right->thread);
}

static int compare_contents(const void *left_tally, const void *right_tally) {
    const struct thread_tally *left = left_tally, *right = right_tally;
    if (left->samples + left->places != right->samples + right->places)
        return ORDER_OF(right->samples + right->places, left->samples + left->places);
    return compare_threads(left, right);
}

static bool choose_threads(struct tracks *tracks, const struct selection *selection, size_t limit,
                           struct error *error) {
    const struct trace *trace = selection->trace;
    struct thread_tally *tallies = allocate_zeroed(trace->threads.count, sizeof *tallies);
    bool chosen = tally_threads(tallies, selection, error);
    ARRAY_EACH (lane, tracks->lanes.rows) {
        tallies[lane->thread].has_lanes = true;
        tallies[lane->thread].is_idle |= lane->has_idle;
    }
    size_t count = 0;
    // A file that names no threads has everything in row zero.
    for (size_t thread = trace_is_imported(trace) ? 0 : 1; thread < trace->threads.count; thread++)
        if (tallies[thread].samples || tallies[thread].places || tallies[thread].has_lanes)
            tallies[count++] = tallies[thread];
    tracks->thread_count = count;
    qsort(tallies, count, sizeof *tallies, compare_contents);
    count = count < limit ? count : limit;
    qsort(tallies, count, sizeof *tallies, compare_threads);
    for (const struct thread_tally *tally = tallies; tally < tallies + count; tally++) {
        struct thread_track track = {.thread = &trace->threads.items[tally->thread]};
        if (tally->samples)
            track.cpu = allocate_zeroed(tracks->columns.count, sizeof *track.cpu);
        ARRAY_PUSH(tracks->threads, track);
    }
    free(tallies);
    return chosen;
}

struct sample_painter {
    const struct trace *trace;
    const struct columns *columns;
    uint64_t **cpu; // by thread
    bool counts_samples;
};

static void paint_sample(const struct trace_event *sample, void *state) {
    const struct sample_painter *painter = state;
    uint64_t *cpu = painter->cpu[painter->trace->contexts.items[sample->context].thread];
    size_t column = columns_find(painter->columns, sample->time);
    if (cpu)
        cpu[column] = quantity_add(cpu[column], painter->counts_samples ? 1 : sample->weight);
}

static bool add_samples(struct tracks *tracks, const struct selection *selection,
                        struct error *error) {
    const struct trace *trace = selection->trace;
    tracks->counts_samples = sample_kind(trace) != trace_find_kind(trace, KIND_CPU);
    struct sample_painter painter = {trace, &tracks->columns,
                                     allocate_zeroed(trace->threads.count, sizeof *painter.cpu),
                                     tracks->counts_samples};
    ARRAY_EACH (track, tracks->threads)
        painter.cpu[track->thread->id] = track->cpu;
    bool added = events_visit(selection, sample_kind(trace), paint_sample, &painter, error);
    free(painter.cpu);
    return added;
}

static bool add_spans(struct tracks *tracks, const struct selection *selection,
                      struct error *error) {
    const struct span_summaries *summaries = summaries_spans(selection->trace);
    if (summaries)
        return track_spans_add(tracks, selection, &summaries->lanes, error);
    struct span_lanes lanes = span_lanes_make(selection->trace);
    bool added = track_spans_add(tracks, selection, &lanes, error);
    span_lanes_clear(&lanes);
    return added;
}

static bool add_lanes(struct tracks *tracks, const struct selection *selection,
                      struct error *error) {
    bool *is_shown = allocate_zeroed(selection->trace->threads.count, sizeof *is_shown);
    ARRAY_EACH (track, tracks->threads)
        is_shown[track->thread->id] = true;
    bool added = event_lanes_fill(&tracks->lanes, selection, &tracks->columns, is_shown, error);
    free(is_shown);
    return added;
}

bool tracks_make(struct tracks *tracks, const struct selection *selection, size_t columns,
                 size_t limit, struct error *error) {
    *tracks = (struct tracks){.columns = columns_of(selection, columns)};
    return event_lanes_make(&tracks->lanes, selection, error) &&
           choose_threads(tracks, selection, limit, error) &&
           add_samples(tracks, selection, error) && add_spans(tracks, selection, error) &&
           add_lanes(tracks, selection, error) &&
           levels_of_counters(&tracks->counters, selection, &tracks->columns, error);
}

void tracks_clear(struct tracks *tracks) {
    ARRAY_EACH (track, tracks->threads) {
        free(track->cpu);
        free(track->spans.items);
    }
    free(tracks->threads.items);
    event_lanes_clear(&tracks->lanes);
    levels_clear(&tracks->counters);
    *tracks = (struct tracks){0};
}
