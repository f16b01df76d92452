#include "query/memory/tape_player.h"

#include "query/parallel.h"
#include "query/summaries.h"

enum {
    PEAK_STRETCHES = 16, // in the range, and as many before it
    COUNTING_JOBS = 2,
};

bool tape_player_make(struct tape_player *player, const struct selection *selection,
                      struct error *error) {
    const struct trace *trace = selection->trace;
    const struct peers *peers = summaries_peers(trace);
    const struct tape *tape = summaries_tape(trace);
    *player = (struct tape_player){.selection = selection};
    if (!tape || !peers_agree(selection, peers->of_scope)) {
        player->own_tape = allocate_zeroed(1, sizeof *player->own_tape);
        if (!tape_make_part(player->own_tape, selection, tape, error))
            return false;
        tape = player->own_tape;
    }
    player->tape = tape;
    player->track = &tape->tracks[selection->account];
    player->is_selected = allocate_zeroed(tape->families.count, sizeof(bool));
    for (size_t family = 1; family < tape->families.count; family++) {
        const struct trace_class *row = &tape->families.items[family];
        player->is_selected[family] =
            trace->categories.items[row->category].account == selection->account &&
            (player->own_tape ||
             (selection->contexts[row->context] && selection->categories[row->category]));
    }
    return true;
}

void tape_player_clear(struct tape_player *player) {
    if (player->own_tape)
        tape_clear(player->own_tape);
    free(player->own_tape);
    free(player->is_selected);
    *player = (struct tape_player){0};
}

// What a single block adds to the selection's total: nothing, if it is not selected.
struct block_step {
    uint64_t requested, allocated;
};

// By code. The caller frees the array.
static struct block_step *list_steps(const struct tape_player *player) {
    const struct tape *tape = player->tape;
    struct block_step *steps =
        allocate_zeroed(tape->families.count << TAPE_MOVE_SHIFT, sizeof *steps);
    for (size_t family = 1; family < tape->families.count; family++) {
        const struct trace_class *row = &tape->families.items[family];
        if (!player->is_selected[family] || !(row->requested | row->allocated))
            continue;
        struct block_step *pair = &steps[family << TAPE_MOVE_SHIFT];
        pair[0] = (struct block_step){row->requested, row->allocated};
        pair[TAPE_UNDOES] = (struct block_step){-row->requested, -row->allocated};
    }
    return steps;
}

struct measuring {
    const struct tape_player *player;
    struct block_step *steps;
    struct tape_stretch *stretches;
};

__attribute__((always_inline)) static inline void
advance(struct tape_stretch *stretch, enum trace_measure measure, uint64_t bytes, size_t position) {
    stretch->change[measure] += bytes;
    if (__builtin_expect((int64_t)stretch->change[measure] > stretch->rise[measure], 0)) {
        stretch->rise[measure] = (int64_t)stretch->change[measure];
        stretch->top[measure] = position + 1;
        __asm__(""); // keeps this a branch, which is rarely taken, rather than conditional moves
    }
}

static void measure_stretch(size_t number, void *state) {
    const struct measuring *measuring = state;
    const struct tape_player *player = measuring->player;
    const struct block_step *steps = measuring->steps;
    const uint32_t *codes = player->track->codes.items;
    size_t shared = player->tape->families.count << TAPE_MOVE_SHIFT;
    size_t first = measuring->stretches[number].first, end = measuring->stretches[number].end;
    struct tape_stretch stretch = {first, end, .top = {first, first, first}};
    for (size_t position = first; position < end; position++) {
        size_t code = codes[position];
        if (__builtin_expect(code < shared, 1)) {
            advance(&stretch, MEASURE_REQUESTED, steps[code].requested, position);
            advance(&stretch, MEASURE_ALLOCATED, steps[code].allocated, position);
            continue;
        }
        const struct tape_move *move = tape_move_of(player->tape, (uint32_t)code);
        if (!player->is_selected[move->family])
            continue;
#pragma GCC unroll 3
        for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
            advance(&stretch, measure, (uint64_t)move->amount.bytes[measure], position);
    }
    measuring->stretches[number] = stretch;
}

void tape_player_measure(const struct tape_player *player, struct tape_stretch *stretches,
                         size_t count) {
    struct measuring measuring = {player, list_steps(player), stretches};
    parallel_run(count, player->track->codes.count, measure_stretch, &measuring);
    free(measuring.steps);
}

static struct tape_stretch piece_of(size_t first, size_t end, size_t number, size_t count) {
    return (struct tape_stretch){.first = first + (end - first) * number / count,
                                 .end = first + (end - first) * (number + 1) / count};
}

struct tape_peak tape_player_peak(const struct tape_player *player, enum trace_measure measure) {
    const struct selection *selection = player->selection;
    size_t first = tape_position(player->track, selection->from);
    size_t end = tape_position(player->track, selection->to);
    struct tape_stretch stretches[2 * PEAK_STRETCHES], *inside = stretches + PEAK_STRETCHES;
    for (size_t number = 0; number < PEAK_STRETCHES; number++) {
        stretches[number] = piece_of(0, first, number, PEAK_STRETCHES);
        inside[number] = piece_of(first, end > first ? end : first, number, PEAK_STRETCHES);
    }
    tape_player_measure(player, stretches, COUNT_OF(stretches));
    uint64_t level = 0;
    for (size_t number = 0; number < PEAK_STRETCHES; number++)
        level += stretches[number].change[measure];
    struct tape_peak peak = {(int64_t)level, selection->from, first};
    for (const struct tape_stretch *piece = inside; piece < inside + PEAK_STRETCHES; piece++) {
        int64_t height = (int64_t)(level + (uint64_t)piece->rise[measure]);
        if (height > peak.bytes)
            peak = (struct tape_peak){.bytes = height, .position = piece->top[measure]};
        level += piece->change[measure];
    }
    if (peak.position > first)
        peak.time = tape_time(player->track, peak.position - 1);
    return peak;
}

void tape_player_add_categories(const struct tape_player *player, size_t first, size_t end,
                                enum trace_measure measure, uint64_t *sums) {
    const struct tape *tape = player->tape;
    const uint32_t *codes = player->track->codes.items;
    const bool *is_selected = player->is_selected;
    size_t shared = tape->families.count;
    for (size_t position = first; position < end; position++) {
        size_t number = codes[position] >> TAPE_MOVE_SHIFT;
        if (number < shared && !is_selected[number])
            continue;
        const struct tape_move *move = &tape->moves.items[number];
        if (is_selected[move->family])
            sums[tape->families.items[move->family].category] +=
                tape_sign_of(codes[position]) * (uint64_t)move->amount.bytes[measure];
    }
}

// Single blocks are only counted, by code. The other moves are each made once, and are made in the
// order of their numbers, so those of a stretch are a range.
struct counting {
    const struct tape_player *player;
    size_t first, end;
    struct job_counts {
        uint64_t *by_code;
        uint32_t lowest, highest; // codes of the other moves; `highest` is zero if there are none
    } jobs[COUNTING_JOBS];
};

static void count_piece(size_t number, void *state) {
    struct counting *counting = state;
    const uint32_t *codes = counting->player->track->codes.items;
    size_t shared = counting->player->tape->families.count << TAPE_MOVE_SHIFT;
    struct tape_stretch piece = piece_of(counting->first, counting->end, number, COUNTING_JOBS);
    struct job_counts counts = {.by_code = allocate_zeroed(shared, sizeof(uint64_t))};
    for (size_t position = piece.first; position < piece.end; position++) {
        uint32_t code = codes[position];
        if (code < shared) {
            counts.by_code[code]++;
        } else {
            counts.lowest = counts.highest ? counts.lowest : code;
            counts.highest = code;
        }
    }
    counting->jobs[number] = counts;
}

static struct replay_sum sum_of(const struct tape_move *move, enum replay_mode mode,
                                enum trace_measure measure) {
    int64_t bytes = move->amount.bytes[measure], blocks = move->amount.blocks;
    if (move->is_abandon && mode != REPLAY_LIVE)
        return (struct replay_sum){0};
    if (mode == REPLAY_GAINS)
        return (struct replay_sum){bytes > 0 ? bytes : 0, blocks > 0 ? blocks : 0};
    return (struct replay_sum){(uint64_t)bytes, (uint64_t)blocks};
}

void tape_player_visit(const struct tape_player *player, size_t first, size_t end,
                       enum replay_mode mode, enum trace_measure measure, tape_visitor *visit,
                       void *state) {
    const struct tape *tape = player->tape;
    struct counting counting = {player, first, .end = end > first ? end : first};
    parallel_run(COUNTING_JOBS, counting.end - first, count_piece, &counting);
    for (struct job_counts *job = counting.jobs; job < counting.jobs + COUNTING_JOBS; job++) {
        for (uint32_t family = 1; family < tape->families.count; family++) {
            const uint64_t *counts = &job->by_code[family << TAPE_MOVE_SHIFT];
            uint64_t blocks = counts[0] - (mode == REPLAY_GAINS ? 0 : counts[TAPE_UNDOES]);
            uint64_t size = (uint64_t)tape->moves.items[family].amount.bytes[measure];
            if (blocks && player->is_selected[family])
                visit(family, (struct replay_sum){blocks * size, blocks}, false, state);
        }
        const struct tape_move *move = tape_move_of(tape, job->lowest);
        for (; job->highest && move <= tape_move_of(tape, job->highest); move++)
            if (player->is_selected[move->family])
                visit(move->family, sum_of(move, mode, measure), true, state);
        free(job->by_code);
    }
}
