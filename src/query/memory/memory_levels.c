#include "query/memory/memory_levels.h"

#include "base/map.h"
#include "query/memory/replay.h"

enum {
    HALF_TICK = 500000
};

struct gauge {
    struct memory_level highest; // in the tick of the latest change
    uint64_t level;
    uint64_t shown;
};

struct gauges {
    const struct trace *trace;
    ARRAY(struct gauge) rows;
    struct map numbers; // of rows, from 1, by process and category
    uint32_t *of_class; // likewise, once needed
    memory_level_visitor *visit;
    void *state;
};

static void show(const struct gauges *gauges, struct gauge *gauge, struct memory_level level) {
    if (level.bytes != gauge->shown)
        gauges->visit(&level, gauges->state);
    gauge->shown = level.bytes;
}

static void end_tick(const struct gauges *gauges, struct gauge *gauge, uint64_t next_time) {
    struct memory_level last = gauge->highest;
    uint64_t half_way = (next_time - last.time) / 2;
    last.time += half_way < HALF_TICK ? half_way : HALF_TICK;
    last.bytes = positive_part(gauge->level);
    show(gauges, gauge, gauge->highest);
    show(gauges, gauge, last);
}

static struct gauge *gauge_of(struct gauges *gauges, const struct replay_change *change) {
    uint32_t *number = &gauges->of_class[change->class];
    if (!*number) {
        const struct trace_class *class = &gauges->trace->classes.items[change->class];
        uint32_t process = context_process(gauges->trace, class->context);
        uint64_t key = map_pair(process, class->category);
        if (!map_get(&gauges->numbers, key)) {
            ARRAY_PUSH(gauges->rows, {.highest = {process, class->category, change->time, 0}});
            map_put(&gauges->numbers, key, gauges->rows.count);
        }
        *number = (uint32_t)map_get(&gauges->numbers, key);
    }
    return &gauges->rows.items[*number - 1];
}

static void add_change(const struct replay_change *change, void *gauges) {
    struct gauge *gauge = gauge_of(gauges, change);
    if (change->time > gauge->highest.time) {
        end_tick(gauges, gauge, change->time);
        gauge->highest.time = change->time;
        gauge->highest.bytes = 0;
    }
    gauge->level += (uint64_t)change->bytes;
    if (positive_part(gauge->level) > gauge->highest.bytes)
        gauge->highest.bytes = gauge->level;
}

static bool play(struct gauges *gauges, struct replay *replay, const struct selection *selection,
                 struct error *error) {
    if (!replay_go_to(replay, selection->from, error))
        return false;
    for (uint32_t row = 1; row < gauges->trace->classes.count; row++) {
        struct replay_change held = {row, selection->from,
                                     .bytes = (int64_t)replay_held(replay, row).bytes};
        if (held.bytes)
            add_change(&held, gauges);
    }
    return replay_visit(replay, selection->to, add_change, gauges, error);
}

bool memory_levels_visit(const struct selection *selection, enum trace_measure measure,
                         memory_level_visitor *visit, void *state, struct error *error) {
    struct gauges gauges = {.trace = selection->trace, .visit = visit, .state = state};
    gauges.of_class = allocate_zeroed(selection->trace->classes.count, sizeof *gauges.of_class);
    struct selection one = *selection;
    bool visited = true;
    for (one.account = 0; visited && one.account < ACCOUNT_COUNT; one.account++) {
        struct replay replay = replay_make(&one, REPLAY_LIVE, measure);
        visited = !replay.index.blocks.count || play(&gauges, &replay, &one, error);
        replay_clear(&replay);
    }
    ARRAY_EACH (gauge, gauges.rows)
        end_tick(&gauges, gauge, UINT64_MAX);
    free(gauges.rows.items);
    free(gauges.of_class);
    map_clear(&gauges.numbers);
    return visited;
}
