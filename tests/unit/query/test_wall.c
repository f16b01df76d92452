// Wall time of random nested scopes and units, against a note of what ran in each nanosecond.
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "query/stacks/profile.h"

enum {
    TICKS = 400,
    DEEPEST = 8,
    NAMES = 3,
    MOST_STACKS = TICKS + 1,
};

struct open_span {
    uint32_t context, unit, scope;
    uint64_t start;
};

struct timeline {
    struct builder builder;
    uint32_t wall, names[NAMES];
    struct map contexts;
    struct open_span open[DEEPEST + 1];
    unsigned depth;
    struct open_span innermost[TICKS]; // with no context where nothing was open
    uint32_t unit_parents[TICKS + 2], unit_count;
};

static void begin(struct timeline *timeline, uint64_t time, unsigned name) {
    struct builder *builder = &timeline->builder;
    struct open_span outer = timeline->open[timeline->depth], span = outer;
    if (name < NAMES) {
        span.scope = trace_writer_stack(builder->writer, outer.scope, timeline->names[name]);
    } else {
        span.unit = builder_row(builder, TABLE_UNITS, trace_unit, 0, UNIT_COMPILATION, 1,
                                outer.unit, 0, UNIT_FINISHED, time, TICKS);
        timeline->unit_parents[span.unit] = outer.unit;
        timeline->unit_count = span.unit;
    }
    uint64_t key = map_pair(outer.context, span.unit << 16 | span.scope);
    if (!map_get(&timeline->contexts, key))
        map_put(&timeline->contexts, key,
                builder_row(builder, TABLE_CONTEXTS, trace_context, 1, span.unit, span.scope,
                            outer.context));
    span.context = (uint32_t)map_get(&timeline->contexts, key);
    span.start = time;
    timeline->open[++timeline->depth] = span;
}

static void end(struct timeline *timeline, uint64_t time) {
    struct open_span span = timeline->open[timeline->depth--];
    trace_writer_event(
        timeline->builder.writer, timeline->wall,
        &(struct trace_event){span.start, time - span.start, span.context, .count = 1});
}

static struct trace *play(struct timeline *timeline, uint64_t *seed) {
    struct builder *builder = &timeline->builder;
    timeline->wall = builder_kind(builder, KIND_WALL, "nanoseconds", SHAPE_SPAN);
    timeline->open[0] =
        (struct open_span){builder_process(builder, 1, "p", "p", 0, TICKS), 1, 0, 0};
    for (unsigned name = 0; name < NAMES; name++)
        timeline->names[name] =
            trace_writer_named_location(builder->writer, (struct trace_frame){.type = FRAME_SCOPE});
    for (uint64_t time = 0; time < TICKS; time++) {
        uint64_t choice = random_below(seed, 3);
        if (choice == 0 && timeline->depth < DEEPEST)
            begin(timeline, time, random_below(seed, NAMES + 1));
        else if (choice == 1 && timeline->depth)
            end(timeline, time);
        if (timeline->depth)
            timeline->innermost[time] = timeline->open[timeline->depth];
        if (!random_below(seed, 40))
            builder_flush(builder, time);
    }
    while (timeline->depth)
        end(timeline, TICKS);
    map_clear(&timeline->contexts);
    return builder_trace(builder, TICKS);
}

static bool is_within(const struct timeline *timeline, uint32_t unit, uint64_t outer) {
    while (unit && unit != outer)
        unit = timeline->unit_parents[unit];
    return unit;
}

static uint64_t compare(const struct timeline *timeline, const struct trace *trace,
                        struct filter filter) {
    uint64_t expected[MOST_STACKS] = {0}, found[MOST_STACKS] = {0};
    for (uint64_t time = filter.from; time < filter.to.value && time < TICKS; time++)
        if (is_within(timeline, timeline->innermost[time].unit, filter.unit.value))
            expected[timeline->innermost[time].scope]++;
    struct error error;
    struct selection selection;
    struct profile profile;
    assert_true(selection_make(&selection, trace, &filter, &error));
    assert_true(profile_make(&profile, &selection, &(struct query){.kind = KIND_WALL}, &error));
    ARRAY_EACH (entry, profile.entries)
        found[entry->stack] += entry->value;
    assert_memory_equal(found, expected, sizeof found);
    uint64_t total = profile.total;
    profile_clear(&profile);
    selection_clear(&selection);
    return total;
}

static void each_moment_belongs_to_the_innermost_scope(void **state) {
    (void)state;
    uint64_t seed = 1, compared = 0;
    for (int run = 0; run < 20; run++) {
        struct timeline timeline = {.builder = builder_start(), .unit_count = 1};
        struct trace *trace = play(&timeline, &seed);
        for (int round = 0; round < 200; round++) {
            struct filter filter = {.from = random_below(&seed, TICKS)};
            filter.to = (struct optional_number){true, filter.from + random_below(&seed, TICKS)};
            uint64_t unit = round % 2 ? 1 : 1 + random_below(&seed, timeline.unit_count);
            filter.unit = (struct optional_number){true, unit};
            compared += compare(&timeline, trace, filter);
        }
        trace_close(trace);
    }
    assert_true(compared > 100000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_moment_belongs_to_the_innermost_scope)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
