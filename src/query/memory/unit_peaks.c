#include "query/memory/unit_peaks.h"

#include "query/memory/change_index.h"
#include "query/memory/tape.h"
#include "query/summaries.h"

// Sums wrap rather than overflow, and are read as signed.
struct unit_memory {
    uint32_t parent; // the nearest enclosing unit with the same account
    uint64_t held[MEASURE_COUNT];
    struct unit_peak peaks[MEASURE_COUNT];
};

struct unit_class {
    uint64_t requested, allocated;
    uint32_t unit; // the innermost that it counts toward, or zero
    bool is_selected;
};

struct peak_finder {
    const struct selection *selection;
    struct change_index index;
    struct unit_memory *units;
    uint32_t (*nearest)[ACCOUNT_COUNT]; // by unit: itself or the nearest around it of an account
    struct unit_class *classes;         // by class, or by family of a tape
    bool is_in_range;
};

// A process is measured by its own account, which its regions are carved from, if that was
// recorded.
static void choose_accounts(struct unit_row *rows, const struct selection *selection) {
    const struct trace *trace = selection->trace;
    bool has_own_memory = false;
    for (uint32_t class = 1; class < trace->classes.count; class ++) {
        uint32_t unit = trace->contexts.items[trace->classes.items[class].context].unit;
        if (class_account(trace, class) == ACCOUNT_REGIONS)
            rows[unit].account = ACCOUNT_REGIONS;
        else
            has_own_memory = true;
    }
    for (size_t number = trace->units.count - 1; number > 0; number--) {
        const struct trace_unit *unit = &trace->units.items[number];
        if (rows[number].account == ACCOUNT_REGIONS)
            rows[unit->parent].account = ACCOUNT_REGIONS;
        if (selection->category)
            rows[number].account = selection->account;
        else if (unit->kind == UNIT_PROCESS && has_own_memory)
            rows[number].account = ACCOUNT_PROCESS;
    }
}

static void link_units(struct peak_finder *finder, const struct unit_row *rows) {
    const struct trace *trace = finder->selection->trace;
    uint32_t(*nearest)[ACCOUNT_COUNT] = finder->nearest;
    for (uint32_t number = 1; number < trace->units.count; number++) {
        memcpy(nearest[number], nearest[trace->units.items[number].parent], sizeof *nearest);
        finder->units[number].parent = nearest[number][rows[number].account];
        nearest[number][rows[number].account] = number;
    }
}

static void link_classes(struct peak_finder *finder, const struct trace_class *rows, size_t count) {
    const struct selection *selection = finder->selection;
    const struct trace *trace = selection->trace;
    finder->classes = allocate_zeroed(count, sizeof *finder->classes);
    for (size_t class = 1; class < count; class ++) {
        const struct trace_class *row = &rows[class];
        uint32_t unit = trace->contexts.items[row->context].unit;
        if (selection->contexts[row->context] && selection->categories[row->category])
            finder->classes[class] = (struct unit_class){
                row->requested, row->allocated,
                finder->nearest[unit][trace->categories.items[row->category].account], true};
    }
}

static inline void add_bytes(struct unit_memory *unit, enum trace_measure measure, uint64_t bytes,
                             uint64_t time) {
    uint64_t held = unit->held[measure] += bytes;
    if ((int64_t)held > (int64_t)unit->peaks[measure].bytes)
        unit->peaks[measure] = (struct unit_peak){held, time};
}

static inline void add_block(struct unit_memory *units, struct unit_class class, uint64_t sign,
                             uint64_t time) {
    for (uint32_t unit = class.unit; unit; unit = units[unit].parent) {
        add_bytes(&units[unit], MEASURE_REQUESTED, sign * class.requested, time);
        add_bytes(&units[unit], MEASURE_ALLOCATED, sign * class.allocated, time);
    }
}

static void add_amount(struct peak_finder *finder, uint32_t unit, struct trace_amount amount,
                       uint64_t time) {
    for (; unit; unit = finder->units[unit].parent)
        for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
            add_bytes(&finder->units[unit], measure, (uint64_t)amount.bytes[measure], time);
}

// Plays the reader's changes before `time`.
static void play(struct peak_finder *finder, struct change_reader *open_reader, uint64_t time) {
    struct change_reader reader = *open_reader; // a copy stays in registers
    struct unit_memory *units = finder->units;
    const struct unit_class *classes = finder->classes;
    while (reader.time < time) {
        enum change_type type = change_reader_next(&reader);
        if (__builtin_expect(type <= CHANGE_IS_LOSS, 1)) {
            add_block(units, classes[reader.class], 1 - 2 * (uint64_t)(type == CHANGE_IS_LOSS),
                      reader.time);
        } else if (type == CHANGE_IS_END) {
            break;
        } else if (type != CHANGE_IS_TIME) {
            add_amount(finder, classes[reader.class].unit, reader.amount, reader.time);
        }
    }
    *open_reader = reader;
}

// Earlier peaks give way to what is held when the range starts.
static void enter_range(struct peak_finder *finder) {
    for (size_t number = 1; number < finder->selection->trace->units.count; number++) {
        struct unit_memory *unit = &finder->units[number];
        memset(unit->peaks, 0, sizeof unit->peaks);
        for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
            add_bytes(unit, measure, 0, finder->selection->from);
    }
    finder->is_in_range = true;
}

static bool load_checkpoint(struct peak_finder *finder, size_t block, struct error *error) {
    const struct trace_block *checkpoint = finder->index.blocks.items[block].checkpoint;
    struct trace_holding *holdings = trace_block_rows(finder->index.trace, checkpoint, error);
    if (!holdings)
        return false;
    for (size_t row = 0; row < checkpoint->header.rows; row++)
        add_amount(finder, finder->classes[holdings[row].class].unit, holdings[row].amount, 0);
    free(holdings);
    return true;
}

static bool play_range(struct peak_finder *finder, struct error *error) {
    const struct selection *selection = finder->selection;
    struct change_index *index = &finder->index;
    *index = change_index_make(selection);
    link_classes(finder, selection->trace->classes.items, selection->trace->classes.count);
    size_t block = change_index_start(index, change_index_find(index, selection->from));
    if (block > index->first && !load_checkpoint(finder, block, error))
        return false;
    struct change_reader reader = {0};
    for (; block < index->blocks.count && reader.time < selection->to; block++) {
        if (!change_index_open(index, block, &reader, error))
            return false;
        play(finder, &reader, selection->from);
        if (!finder->is_in_range && reader.time >= selection->from)
            enter_range(finder);
        if (!reader.bytes.failed)
            play(finder, &reader, selection->to);
        if (reader.bytes.failed)
            return trace_block_malformed(index->trace, index->blocks.items[block].changes, error);
    }
    if (!finder->is_in_range)
        enter_range(finder);
    return true;
}

// Plays one account's changes from `from` up to `to`.
static void play_track(struct peak_finder *finder, const struct tape *tape,
                       enum trace_account account, uint64_t from, uint64_t to) {
    const struct tape_track *track = &tape->tracks[account];
    size_t shared = tape->families.count;
    ARRAY_EACH (mark, track->marks) {
        if (mark->time < from || mark->time >= to)
            continue;
        bool is_last = mark == &track->marks.items[track->marks.count - 1];
        size_t end = is_last ? track->codes.count : mark[1].position;
        for (size_t position = mark->position; position < end; position++) {
            uint32_t code = track->codes.items[position];
            const struct tape_move *move = tape_move_of(tape, code);
            if (code >> TAPE_MOVE_SHIFT < shared)
                add_block(finder->units, finder->classes[code >> TAPE_MOVE_SHIFT],
                          tape_sign_of(code), mark->time);
            else if (finder->classes[move->family].is_selected)
                add_amount(finder, finder->nearest[move->unit][account], move->amount, mark->time);
        }
    }
}

static void play_tape(struct peak_finder *finder, const struct tape *tape) {
    const struct selection *selection = finder->selection;
    link_classes(finder, tape->families.items, tape->families.count);
    for (enum trace_account account = 0; selection->from && account < ACCOUNT_COUNT; account++)
        play_track(finder, tape, account, 0, selection->from);
    enter_range(finder);
    for (enum trace_account account = 0; account < ACCOUNT_COUNT; account++)
        play_track(finder, tape, account, selection->from, selection->to);
}

// The kept tape does not say which compilation a single block is of. That is no loss if all are
// measured by their regions, which change by amounts.
static bool needs_single_blocks(const struct trace *trace, const struct unit_row *rows) {
    for (size_t number = 1; number < trace->units.count; number++)
        if (trace->units.items[number].kind != UNIT_PROCESS &&
            rows[number].account != ACCOUNT_REGIONS)
            return true;
    return false;
}

static bool play_changes(struct peak_finder *finder, const struct unit_row *rows,
                         struct error *error) {
    const struct selection *selection = finder->selection;
    const struct peers *peers = summaries_peers(selection->trace);
    bool is_narrow = peers && !peers_agree(selection, peers->of_scope);
    bool suits_tape = is_narrow || !needs_single_blocks(selection->trace, rows);
    const struct tape *kept = suits_tape ? summaries_tape(selection->trace) : NULL;
    if (!kept)
        return play_range(finder, error);
    struct tape part = {0};
    bool has_tape = !is_narrow || tape_make_part(&part, selection, kept, error);
    if (has_tape)
        play_tape(finder, is_narrow ? &part : kept);
    tape_clear(&part);
    return has_tape;
}

bool unit_peaks_find(struct unit_row *rows, const struct selection *selection,
                     struct error *error) {
    const struct trace *trace = selection->trace;
    struct peak_finder finder = {
        .selection = selection,
        .units = allocate_zeroed(trace->units.count, sizeof *finder.units),
        .nearest = allocate_zeroed(trace->units.count, sizeof *finder.nearest),
    };
    choose_accounts(rows, selection);
    link_units(&finder, rows);
    bool found = play_changes(&finder, rows, error);
    for (size_t number = 1; number < trace->units.count; number++)
        memcpy(rows[number].peaks, finder.units[number].peaks, sizeof rows[number].peaks);
    change_index_clear(&finder.index);
    free(finder.units);
    free(finder.nearest);
    free(finder.classes);
    return found;
}
