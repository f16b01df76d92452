// Random compile servers, each opened twice: summaries must change no answer.
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "query/histogram.h"
#include "query/memory/memory_chart.h"
#include "query/memory/series.h"
#include "query/stacks/profile.h"
#include "query/summaries.h"
#include "query/timeline/tracks.h"
#include "query/units.h"

enum {
    SEEDS = 4,
    QUERIES = 40,
    THREADS = 3,
    STEPS = 8000,
    MOST_DEPTH = 4,
    MOST_STEP = 4000, // nanoseconds
};

struct open_span {
    uint32_t context, unit, scope, heap_class, region_class;
    uint64_t start;
};

struct server {
    struct builder builder;
    uint64_t seed, time;
    uint32_t wall;
    bool has_regions;
    struct open_span stacks[THREADS][MOST_DEPTH + 1];
    unsigned depths[THREADS];
    ARRAY(struct open_span) blocks; // that are live
    ARRAY(struct trace_event) spans;
    struct trace *traces[2]; // without summaries, and with
};

static uint64_t below(struct server *server, uint64_t limit) {
    return random_below(&server->seed, limit);
}

static uint64_t size_of(uint32_t scope) {
    return 16 << scope % 3;
}

static void begin_span(struct server *server, unsigned thread) {
    static const char *const scopes[] = {"%parse", "%parse;%lex", "%emit", "%emit;%link"};
    struct builder *builder = &server->builder;
    struct open_span *outer = &server->stacks[thread][server->depths[thread]++], *span = outer + 1;
    *span = (struct open_span){.unit = outer->unit, .scope = outer->scope, .start = server->time};
    if (below(server, 3))
        span->scope = builder_stack(builder, scopes[below(server, COUNT_OF(scopes))]);
    if (span->scope == outer->scope)
        span->unit =
            builder_row(builder, TABLE_UNITS, trace_unit, 0, UNIT_COMPILATION, 1, outer->unit,
                        builder_text(builder, "unit"), UNIT_OPEN, server->time, 0);
    span->context = builder_row(builder, TABLE_CONTEXTS, trace_context, thread + 1, span->unit,
                                span->scope, outer->context);
    span->heap_class = builder_class(builder, span->context, "main;work", size_of(span->scope));
    if (server->has_regions)
        span->region_class = builder_row(builder, TABLE_CLASSES, trace_class, span->context, 0,
                                         builder->regions, 0, 0, 0);
}

static void end_span(struct server *server, unsigned thread) {
    struct builder *builder = &server->builder;
    const struct open_span *span = &server->stacks[thread][server->depths[thread]--];
    struct trace_event event = {span->start, server->time - span->start, span->context, .count = 1};
    trace_writer_event(builder->writer, server->wall, &event);
    ARRAY_PUSH(server->spans, event);
    if (span->unit != span[-1].unit)
        builder_row(builder, TABLE_UNITS, trace_unit, span->unit, UNIT_COMPILATION, 1,
                    span[-1].unit, builder_text(builder, "unit"), UNIT_FINISHED, span->start,
                    server->time);
}

static void change(struct server *server, const struct open_span *span, int sign) {
    int64_t size = sign * (int64_t)size_of(span->scope);
    builder_change(&server->builder, server->time, span->heap_class, size_of(span->scope), sign);
    change_writer_set_time(server->builder.changes, server->time);
    if (server->has_regions)
        change_writer_amount(server->builder.changes, CHANGE_AMOUNT, ACCOUNT_REGIONS,
                             span->region_class,
                             &(struct trace_amount){sign, {size, 2 * size, 3 * size}});
}

// The first thread's outermost span stays open for long, and the others come and go.
static void take_step(struct server *server) {
    unsigned thread = below(server, THREADS), depth = server->depths[thread];
    const struct open_span *span = &server->stacks[thread][depth];
    uint64_t choice = below(server, 100);
    server->time += below(server, MOST_STEP);
    if (!depth || (choice < 30 && depth < MOST_DEPTH)) {
        begin_span(server, thread);
    } else if (choice < 70) {
        if (thread || depth > 1 || !below(server, 100))
            end_span(server, thread);
    } else if (choice < 85) {
        change(server, span, 1);
        ARRAY_PUSH(server->blocks, *span);
    } else if (choice < 99 && server->blocks.count) {
        struct open_span *block = &server->blocks.items[below(server, server->blocks.count)];
        change(server, block, -1);
        *block = server->blocks.items[--server->blocks.count];
    } else if (choice == 99) {
        builder_flush(&server->builder, server->time);
    }
}

static void run_server(struct server *server, uint64_t seed) {
    *server = (struct server){builder_start(), seed, .has_regions = seed % 2};
    struct builder *builder = &server->builder;
    server->wall = builder_kind(builder, KIND_WALL, "nanoseconds", SHAPE_SPAN);
    uint64_t end = (uint64_t)STEPS * MOST_STEP * 6 / 10;
    server->stacks[0][0] =
        (struct open_span){builder_process(builder, 100, "server", "server", 0, end), .unit = 1};
    for (uint32_t thread = 1; thread < THREADS; thread++) {
        builder_row(builder, TABLE_THREADS, trace_thread, 0, 1, 100 + thread, 0);
        server->stacks[thread][0] = (struct open_span){
            builder_row(builder, TABLE_CONTEXTS, trace_context, thread + 1, 1, 0, 0), .unit = 1};
    }
    for (int step = 0; step < STEPS; step++)
        take_step(server);
    byte_array bytes = builder_bytes(builder, end);
    for (int copy = 0; copy < 2; copy++)
        assert_non_null(server->traces[copy] = open_bytes(bytes, false, &(struct error){0}));
    summaries_keep(server->traces[1]);
    free(bytes.items);
}

static struct filter random_filter(struct server *server) {
    static const char *const threads[] = {"100", "101", "102"};
    struct filter filter = {.from = below(server, 2) * below(server, server->time)};
    filter.to = (struct optional_number){
        below(server, 4), filter.from + 1 + below(server, server->time >> below(server, 8))};
    if (!below(server, 3))
        filter.unit = (struct optional_number){
            true, 1 + below(server, below(server, 2) ? 20 : server->traces[0]->units.count - 1)};
    if (filter.unit.given && below(server, 2))
        filter = (struct filter){.unit = filter.unit};
    if (!below(server, 4))
        filter.thread = threads[below(server, THREADS)];
    if (!below(server, 4))
        filter.category = "heap";
    return filter;
}

// Each appends its answers as numbers.
typedef ARRAY(uint64_t) number_array;
typedef void asker(const struct server *server, const struct selection *selection, size_t columns,
                   number_array *out);

#define APPEND(out, ...) \
    append(out, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static void append(number_array *out, const uint64_t *numbers, size_t count) {
    for (size_t index = 0; numbers && index < count; index++)
        ARRAY_PUSH(*out, numbers[index]);
}

static void ask_profiles(const struct server *server, const struct selection *selection,
                         size_t columns, number_array *out) {
    static const char *const kinds[] = {KIND_WALL, KIND_ALLOC, KIND_PEAK, KIND_LIVE};
    (void)server;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        struct error error;
        struct query query = {kinds[kind], .measure = columns % 2, .frames = FRAMES_SCOPES};
        struct profile profile;
        assert_true(profile_make(&profile, selection, &query, &error));
        uint64_t digest = 0; // the order of entries means nothing
        ARRAY_EACH (entry, profile.entries)
            digest += hash_mix(hash_mix(hash_mix(entry->stack) + entry->value) + entry->count);
        APPEND(out, profile.total, profile.count, profile.peak_time, digest);
        profile_clear(&profile);
        struct histogram histogram;
        if (!histogram_make(&histogram, selection, &query, columns % 3 ? NULL : "l*", &error))
            continue;
        APPEND(out, histogram.is_approximate);
        for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
            APPEND(out, histogram.buckets[bucket].count, histogram.buckets[bucket].total);
    }
}

static void ask_memory(const struct server *server, const struct selection *selection,
                       size_t columns, number_array *out) {
    (void)server;
    struct error error;
    struct memory_chart chart;
    assert_true(memory_chart_make(&chart, selection, MEASURE_ALLOCATED, columns, &error));
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
        append(out, chart.totals[measure], chart.columns.count);
    memory_chart_clear(&chart);
    struct series series;
    assert_true(series_make(&series, selection, MEASURE_REQUESTED, columns, &error));
    append(out, series.total.values, series.bucket_count);
    series_clear(&series);
    struct units units;
    assert_true(units_make(&units, selection, (struct unit_listing){0}, &error));
    ARRAY_EACH (row, units.rows)
        for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
            APPEND(out, row->unit->id, row->peaks[measure].bytes, row->peaks[measure].time);
    units_clear(&units);
}

// Every span of the range lies within one that is drawn, and a wide one is drawn as it is.
static void check_drawn(const struct tracks *tracks, const struct trace *trace,
                        const struct trace_event *span) {
    uint32_t depth = 0;
    for (uint32_t up = span->context; trace->contexts.items[up].parent;
         up = trace->contexts.items[up].parent)
        depth++;
    uint64_t end = span->time + span->duration;
    ARRAY_EACH (track, tracks->threads) {
        if (track->thread->id != trace->contexts.items[span->context].thread)
            continue;
        ARRAY_EACH (drawn, track->spans)
            if (drawn->depth + 1 == depth && drawn->start <= span->time && drawn->end >= end &&
                (span->duration < tracks->columns.step ||
                 (drawn->count == 1 && drawn->start == span->time && drawn->end == end)))
                return;
    }
    fail();
}

static void ask_tracks(const struct server *server, const struct selection *selection,
                       size_t columns, number_array *out) {
    struct tracks tracks;
    assert_true(tracks_make(&tracks, selection, columns, THREADS, &(struct error){0}));
    uint64_t drawn = 0, expected = 0;
    ARRAY_EACH (track, tracks.threads) {
        ARRAY_EACH (span, track->spans) {
            APPEND(out, span->start, span->end, span->name, span->depth, span->count, span->unit);
            drawn += span->count;
        }
    }
    ARRAY_EACH (span, server->spans) {
        if (!selection->contexts[span->context] || span->time >= selection->to ||
            span->time + span->duration <= selection->from)
            continue;
        expected++;
        check_drawn(&tracks, selection->trace, span);
    }
    assert_true(drawn >= expected);
    tracks_clear(&tracks);
}

static void compare(asker *ask) {
    size_t compared = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct server server;
        run_server(&server, seed);
        for (int round = 0; round < QUERIES; round++) {
            struct filter filter = random_filter(&server);
            size_t columns = 1 + below(&server, 300);
            number_array answers[2] = {0};
            for (int copy = 0; copy < 2; copy++) {
                struct selection selection;
                assert_true(
                    selection_make(&selection, server.traces[copy], &filter, &(struct error){0}));
                APPEND(&answers[copy], selection.account);
                ask(&server, &selection, columns, &answers[copy]);
                selection_clear(&selection);
            }
            assert_int_equal(answers[0].count, answers[1].count);
            assert_memory_equal(answers[0].items, answers[1].items,
                                answers[0].count * sizeof(uint64_t));
            compared += answers[0].count;
            free(answers[0].items);
            free(answers[1].items);
        }
        trace_close(server.traces[0]);
        trace_close(server.traces[1]);
        free(server.blocks.items);
        free(server.spans.items);
    }
    assert_true(compared > 10000);
}

static void profiles_and_histograms_are_the_same(void **state) {
    (void)state;
    compare(ask_profiles);
}

static void memory_and_units_are_the_same(void **state) {
    (void)state;
    compare(ask_memory);
}

static void tracks_are_the_same_and_lose_no_span(void **state) {
    (void)state;
    compare(ask_tracks);
}

static struct trace *record_levels(void) {
    static const uint64_t settings[][2] = {{25, 7}, {12, 5}, {14, 9}, {16, 6}};
    struct builder builder = builder_start();
    uint32_t kind = builder_kind(&builder, KIND_COUNTER, "count", SHAPE_LEVEL);
    uint32_t first = builder_process(&builder, 100, "first", "first", 0, 40);
    uint32_t second = builder_process(&builder, 200, "second", "second", 0, 15);
    for (size_t row = 0; row < COUNT_OF(settings); row++)
        trace_writer_event(builder.writer, kind,
                           &(struct trace_event){settings[row][0], .context = first,
                                                 .weight = settings[row][1],
                                                 .label = builder_text(&builder, "queue")});
    trace_writer_event(builder.writer, builder.resident,
                       &(struct trace_event){2, .context = first, .weight = 100});
    trace_writer_event(builder.writer, builder.resident,
                       &(struct trace_event){12, .context = second, .weight = 50});
    builder_sample(&builder, 11, first, "main", 3);
    builder_sample(&builder, 19, first, "main", 4);
    builder_sample(&builder, 5, second, "main", 1);
    return builder_trace(&builder, 40);
}

static void levels_hold_and_samples_add_up(void **state) {
    (void)state;
    struct trace *trace = record_levels();
    struct error error;
    struct selection selection;
    struct tracks tracks;
    struct memory_chart chart;
    assert_true(selection_make(&selection, trace, &(struct filter){0}, &error));
    assert_true(tracks_make(&tracks, &selection, 4, 1, &error));
    assert_true(memory_chart_make(&chart, &selection, MEASURE_BACKING, 4, &error));
    const uint64_t low[] = {0, 5, 6, 7}, high[] = {0, 9, 7, 7}, cpu[] = {0, 7, 0, 0};
    const uint64_t resident[] = {100, 150, 100, 100};
    assert_int_equal(tracks.thread_count, 2);
    assert_int_equal(tracks.threads.count, 1);
    assert_memory_equal(tracks.threads.items[0].cpu, cpu, sizeof cpu);
    assert_int_equal(tracks.counters.lines.items[0].first, 1);
    assert_memory_equal(tracks.counters.lines.items[0].low, low, sizeof low);
    assert_memory_equal(tracks.counters.lines.items[0].high, high, sizeof high);
    assert_memory_equal(chart.totals[MEASURE_BACKING], resident, sizeof resident);
    assert_null(chart.totals[MEASURE_REQUESTED]);
    memory_chart_clear(&chart);
    tracks_clear(&tracks);
    selection_clear(&selection);
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(profiles_and_histograms_are_the_same),
        cmocka_unit_test(memory_and_units_are_the_same),
        cmocka_unit_test(tracks_are_the_same_and_lose_no_span),
        cmocka_unit_test(levels_hold_and_samples_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
