#include "query/memory/replay.h"

struct replay replay_make(const struct selection *selection, enum replay_mode mode,
                          enum trace_measure measure) {
    const struct trace *trace = selection->trace;
    struct replay replay = {
        .index = change_index_make(selection),
        .mode = mode,
        .measure = measure,
        .classes = allocate_zeroed(trace->classes.count, sizeof *replay.classes),
        .amounts = allocate_zeroed(trace->classes.count, sizeof *replay.amounts),
        .is_selected = allocate_zeroed(trace->classes.count, sizeof *replay.is_selected),
        .is_whole_account = true,
        .highest.total = INT64_MAX,
    };
    for (uint32_t class = 1; class < trace->classes.count; class ++) {
        if (class_account(trace, class) != selection->account)
            continue;
        const struct trace_class *row = &trace->classes.items[class];
        const uint64_t sizes[MEASURE_COUNT] = {row->requested, row->allocated, 0};
        replay.is_selected[class] = selection_passes_class(selection, class);
        replay.classes[class].size = replay.is_selected[class] ? sizes[measure] : 0;
        replay.is_whole_account &= replay.is_selected[class];
    }
    return replay;
}

void replay_clear(struct replay *replay) {
    change_index_clear(&replay->index);
    free(replay->classes);
    free(replay->amounts);
    free(replay->is_selected);
    *replay = (struct replay){0};
}

struct replay_sum replay_held(const struct replay *replay, uint32_t class) {
    struct replay_class single = replay->classes[class];
    struct replay_sum summed = replay->amounts[class];
    return (struct replay_sum){single.blocks * single.size + summed.bytes,
                               single.blocks + summed.blocks};
}

void replay_forget(struct replay *replay) {
    for (size_t class = 0; class < replay->index.trace->classes.count; class ++) {
        replay->classes[class].blocks = 0;
        replay->amounts[class] = (struct replay_sum){0};
    }
    replay->total = 0;
}

// Returns what it adds to the total.
static uint64_t add_amount(struct replay *replay, uint32_t class, struct trace_amount amount) {
    if (!replay->is_selected[class])
        return 0;
    int64_t bytes = amount.bytes[replay->measure], blocks = amount.blocks;
    if (replay->mode == REPLAY_GAINS) {
        bytes = bytes > 0 ? bytes : 0;
        blocks = blocks > 0 ? blocks : 0;
    }
    replay->amounts[class].bytes += (uint64_t)bytes;
    replay->amounts[class].blocks += (uint64_t)blocks;
    return (uint64_t)bytes;
}

// The hot loop. It works on copies, which the compiler can keep in registers, and treats gains and
// losses alike, because their order is too irregular for the branch predictor.
static void play(struct replay *replay, uint64_t time) {
    struct change_reader reader = replay->reader;
    struct replay_class *classes = replay->classes;
    const uint64_t steps[] = {
        [CHANGE_IS_GAIN] = 1, [CHANGE_IS_LOSS] = replay->mode == REPLAY_GAINS ? 0 : UINT64_MAX};
    uint64_t total = replay->total;
    int64_t highest = replay->highest.total;
    while (reader.time < time) {
        enum change_type type = change_reader_next(&reader);
        if (__builtin_expect(type <= CHANGE_IS_LOSS, 1)) {
            struct replay_class *class = &classes[reader.class];
            class->blocks += steps[type];
            total += class->size * steps[type];
        } else if (type == CHANGE_IS_END) {
            break;
        } else if (type == CHANGE_IS_AMOUNT ||
                   (type == CHANGE_IS_ABANDON && replay->mode == REPLAY_LIVE)) {
            total += add_amount(replay, reader.class, reader.amount);
        }
        if ((int64_t)total > highest) {
            highest = (int64_t)total;
            replay->highest =
                (struct replay_point){highest, reader.time, replay->opened - 1,
                                      (size_t)(reader.bytes.next - replay->index.payload.items)};
        }
    }
    replay->total = total;
    replay->reader = reader;
}

static bool check_block(const struct replay *replay, struct error *error) {
    return !replay->reader.bytes.failed ||
           trace_block_malformed(replay->index.trace,
                                 replay->index.blocks.items[replay->opened - 1].changes, error);
}

bool replay_block_until(struct replay *replay, uint64_t time, struct error *error) {
    play(replay, time);
    return check_block(replay, error);
}

static bool open_block(struct replay *replay, size_t block, struct error *error) {
    replay->opened = block + 1;
    return change_index_open(&replay->index, block, &replay->reader, error);
}

bool replay_until(struct replay *replay, uint64_t time, struct error *error) {
    while (replay_block_until(replay, time, error)) {
        if (replay->reader.time >= time || replay->opened == replay->index.blocks.count)
            return true;
        if (!open_block(replay, replay->opened, error))
            break;
    }
    return false;
}

static bool restart(struct replay *replay, size_t block, struct error *error) {
    replay_forget(replay);
    if (block > replay->index.first) {
        const struct trace_block *checkpoint = replay->index.blocks.items[block].checkpoint;
        struct trace_holding *holdings = trace_block_rows(replay->index.trace, checkpoint, error);
        if (!holdings)
            return false;
        for (size_t row = 0; row < checkpoint->header.rows; row++)
            replay->total += add_amount(replay, holdings[row].class, holdings[row].amount);
        free(holdings);
    }
    return open_block(replay, block, error);
}

bool replay_seek(struct replay *replay, size_t block, struct error *error) {
    if (replay->mode == REPLAY_GAINS)
        return open_block(replay, block, error);
    // A checkpoint no longer has what ended processes left behind.
    size_t start = replay->mode == REPLAY_NEVER_FREED ? replay->index.first
                                                      : change_index_start(&replay->index, block);
    bool is_on_the_way = replay->opened && replay->opened >= start && replay->opened <= block;
    struct replay_point highest = replay->highest;
    replay->highest.total = INT64_MAX; // what is passed on the way is no candidate
    bool reached = is_on_the_way || restart(replay, start, error);
    while (reached && replay->opened <= block)
        reached = replay_block_until(replay, UINT64_MAX, error) &&
                  open_block(replay, replay->opened, error);
    replay->highest = highest;
    return reached;
}

bool replay_go_to(struct replay *replay, uint64_t time, struct error *error) {
    return replay_seek(replay, change_index_find(&replay->index, time), error) &&
           replay_until(replay, time, error);
}

static void visit_block(struct replay *replay, uint64_t time, replay_visitor *visit, void *state) {
    struct change_reader *reader = &replay->reader;
    for (enum change_type type;
         reader->time < time && (type = change_reader_next(reader)) != CHANGE_IS_END;) {
        if (type == CHANGE_IS_TIME || !replay->is_selected[reader->class])
            continue;
        struct replay_change change = {reader->class, reader->time, reader->amount.blocks,
                                       reader->amount.bytes[replay->measure]};
        if (type <= CHANGE_IS_LOSS) {
            change.blocks = type == CHANGE_IS_GAIN ? 1 : -1;
            change.bytes = (int64_t)((uint64_t)change.blocks * replay->classes[reader->class].size);
        }
        visit(&change, state);
    }
}

bool replay_visit(struct replay *replay, uint64_t time, replay_visitor *visit, void *state,
                  struct error *error) {
    for (;;) {
        visit_block(replay, time, visit, state);
        if (!check_block(replay, error))
            return false;
        if (replay->reader.time >= time || replay->opened == replay->index.blocks.count)
            return true;
        if (!open_block(replay, replay->opened, error))
            return false;
    }
}

bool replay_seek_point(struct replay *replay, struct replay_point point, struct error *error) {
    if (!replay_seek(replay, point.block, error))
        return false;
    const uint8_t *end = replay->reader.bytes.end;
    replay->reader.bytes.end = replay->reader.bytes.next + point.offset;
    bool reached = replay_block_until(replay, UINT64_MAX, error);
    replay->reader.bytes.end = end;
    return reached;
}
