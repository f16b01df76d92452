#include "query/tape_player.h"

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
        if (!tape_make_part(player->own_tape, selection, peers, tape, error))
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

static inline const struct tape_move *move_of(const struct tape *tape, uint32_t code) {
    return &tape->moves.items[code >> TAPE_MOVE_SHIFT];
}

// One, minus one or zero. Which it is varies too much for the branch predictor.
static inline uint64_t factor_of(const struct tape_player *player, uint32_t code) {
    return (1 - 2 * (uint64_t)(code & TAPE_UNDOES)) *
           player->is_selected[move_of(player->tape, code)->family];
}

struct measuring {
    const struct tape_player *player;
    struct tape_stretch *stretches;
};

static void measure_stretch(size_t number, void *state) {
    const struct measuring *measuring = state;
    const struct tape_player *player = measuring->player;
    size_t first = measuring->stretches[number].first, end = measuring->stretches[number].end;
    struct tape_stretch stretch = {first, end, .top = {first, first, first}};
    for (size_t position = first; position < end; position++) {
        uint32_t code = player->track->codes.items[position];
        const int64_t *bytes = move_of(player->tape, code)->amount.bytes;
        uint64_t factor = factor_of(player, code);
#pragma GCC unroll 3
        for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
            stretch.change[measure] += factor * (uint64_t)bytes[measure];
            if (__builtin_expect((int64_t)stretch.change[measure] > stretch.rise[measure], 0)) {
                stretch.rise[measure] = (int64_t)stretch.change[measure];
                stretch.top[measure] = position + 1;
            }
        }
    }
    measuring->stretches[number] = stretch;
}

void tape_player_measure(const struct tape_player *player, struct tape_stretch *stretches,
                         size_t count) {
    parallel_run(count, measure_stretch, &(struct measuring){player, stretches});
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
    for (size_t position = first; position < end; position++) {
        uint32_t code = player->track->codes.items[position];
        const struct tape_move *move = move_of(player->tape, code);
        sums[player->tape->families.items[move->family].category] +=
            factor_of(player, code) * (uint64_t)move->amount.bytes[measure];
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
    parallel_run(COUNTING_JOBS, count_piece, &counting);
    uint32_t account_bit = player->selection->account == ACCOUNT_REGIONS ? TAPE_IS_OF_REGIONS : 0;
    for (struct job_counts *job = counting.jobs; job < counting.jobs + COUNTING_JOBS; job++) {
        for (uint32_t family = 1; family < tape->families.count; family++) {
            const uint64_t *counts = &job->by_code[family << TAPE_MOVE_SHIFT | account_bit];
            uint64_t blocks = counts[0] - (mode == REPLAY_GAINS ? 0 : counts[TAPE_UNDOES]);
            uint64_t size = (uint64_t)tape->moves.items[family].amount.bytes[measure];
            if (blocks && player->is_selected[family])
                visit(family, (struct replay_sum){blocks * size, blocks}, false, state);
        }
        const struct tape_move *move = move_of(tape, job->lowest);
        for (; job->highest && move <= move_of(tape, job->highest); move++)
            if (player->is_selected[move->family])
                visit(move->family, sum_of(move, mode, measure), true, state);
        free(job->by_code);
    }
}
