// The tables of memory. Changes are played one tick at a time, and added up within it.
#include "query/kinds.h"
#include "sql/change_stream.h"

static void note_memory(struct sql_source *source) {
    struct error error;
    if (!sql_source_note_kind(source, KIND_ALLOC))
        return;
    if (source->is_queried && !kind_check(source->trace, KIND_ALLOC, &error))
        caveats_add(&source->caveats, "%s", error.message);
    ARRAY_EACH (category, source->trace->categories)
        if (category->account == ACCOUNT_REGIONS)
            sql_source_note_kind(source, KIND_REGIONS);
}

static const struct trace_class *enter_class(struct sql_scan *scan, uint32_t number) {
    const struct trace_class *class = &scan->source->trace->classes.items[number];
    scan->origin = (struct sql_origin){class->context, class->stack, class->label, SITES_OF_MEMORY};
    return class;
}

// The last three of a table's own columns.
#define CLASS_COLUMNS                                                                      \
    {"account", SQL_TEXT, .help = "process or regions; never add the two"},                \
        {"category", SQL_TEXT, .help = "heap, mmap, objects, or a category of regions"}, { \
        "label", SQL_TEXT, .help = "the type, where it is known"                           \
    }

#define CLASS_VALUES(scan, class)                                                          \
    sql_account((scan)->source->trace->categories.items[(class)->category].account),       \
        sql_string(scan, (scan)->source->trace->categories.items[(class)->category].name), \
        sql_string(scan, (class)->label)

struct class_sum {
    uint32_t class;
    uint64_t first_change; // its place in the file
    struct trace_amount net, gained, abandoned;
};

struct memory_scan {
    struct change_stream stream;
    uint64_t time;
    ARRAY(struct class_sum) sums; // of the tick
    uint32_t *places;             // by class: where in `sums` it was last
};

static void release_memory(void *state) {
    struct memory_scan *memory = state;
    free(memory->stream.payload.items);
    free(memory->sums.items);
    free(memory->places);
}

static void add_change(struct memory_scan *memory, const struct change *change) {
    uint32_t *place = &memory->places[change->class];
    if (*place >= memory->sums.count || memory->sums.items[*place].class != change->class) {
        *place = (uint32_t)memory->sums.count;
        const struct change_stream *stream = &memory->stream;
        uint32_t offset = (uint32_t)(stream->reader.bytes.next - stream->payload.items);
        ARRAY_PUSH(memory->sums, {.class = change->class,
                                  .first_change = map_pair((uint32_t)stream->next_block, offset)});
    }
    struct class_sum *sum = &memory->sums.items[*place];
    struct trace_amount gain = {.blocks = change->amount.blocks > 0 ? change->amount.blocks : 0};
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
        gain.bytes[measure] = change->amount.bytes[measure] > 0 ? change->amount.bytes[measure] : 0;
    trace_amount_add(&sum->net, &change->amount, 1);
    trace_amount_add(&sum->gained, &gain, 1);
    if (change->is_abandoned)
        trace_amount_add(&sum->abandoned, &change->amount, -1);
}

static bool sum_tick(struct sql_scan *scan, struct memory_scan *memory) {
    const struct selection *selection = scan->source->selection;
    if (!memory->places) {
        note_memory(scan->source);
        memory->places = allocate_zeroed(selection->trace->classes.count, sizeof *memory->places);
        memory->stream.from =
            selection->from > scan->bounds.earliest ? selection->from : scan->bounds.earliest;
    }
    if (!change_stream_peek(scan, &memory->stream))
        return false;
    memory->time = memory->stream.reader.time;
    memory->sums.count = scan->position = 0;
    for (const struct change *change;
         (change = change_stream_take(scan, &memory->stream, memory->time));)
        add_change(memory, change);
    return !scan->failed;
}

static bool next_sum(struct sql_scan *scan) {
    struct memory_scan *memory = sql_scan_state(scan, sizeof *memory);
    if (scan->position == memory->sums.count && !sum_tick(scan, memory))
        return false;
    const struct class_sum *sum = &memory->sums.items[scan->position++];
    scan->identity = sum->first_change;
    const struct trace_class *class = enter_class(scan, sum->class);
    return SQL_ROW(scan, sql_unsigned(memory->time), sql_integer(sum->class),
                   sql_integer(sum->net.blocks), sql_integer(sum->net.bytes[MEASURE_REQUESTED]),
                   sql_integer(sum->net.bytes[MEASURE_ALLOCATED]),
                   sql_integer(sum->net.bytes[MEASURE_BACKING]), sql_integer(sum->gained.blocks),
                   sql_integer(sum->gained.bytes[MEASURE_REQUESTED]),
                   sql_integer(sum->gained.bytes[MEASURE_ALLOCATED]),
                   sql_integer(sum->abandoned.blocks),
                   sql_integer(sum->abandoned.bytes[MEASURE_REQUESTED]),
                   sql_known(class->requested), CLASS_VALUES(scan, class));
}

static const struct sql_column memory_columns[] = {
    {"time", SQL_INTEGER, ROLE_TIME, .help = "the start of the tick"},
    {"class_id", SQL_INTEGER, .help = "in classes"},
    {"blocks", SQL_INTEGER, .help = "gained less lost, so it may be negative"},
    {"requested", SQL_INTEGER, .help = "likewise, in bytes as asked for"},
    {"allocated", SQL_INTEGER, .help = "likewise, as the allocator rounded them"},
    {"backing", SQL_INTEGER, .help = "likewise, the segments under regions"},
    {"new_blocks", SQL_INTEGER, .help = "the gains alone"},
    {"new_requested", SQL_INTEGER, .help = "their bytes as asked for"},
    {"new_allocated", SQL_INTEGER, .help = "their bytes as rounded"},
    {"abandoned_blocks", SQL_INTEGER, .help = "lost because the process ended, and never freed"},
    {"abandoned_requested", SQL_INTEGER, .help = "their bytes as asked for"},
    {"size", SQL_INTEGER, .help = "as asked for, of one block; NULL if they differ"},
    CLASS_COLUMNS,
    {0},
};

const struct sql_table sql_memory = {"memory",       "what each class gained and lost in each tick",
                                     memory_columns, GROUP_COUNT,
                                     true,           next_sum,
                                     release_memory};

struct account_total {
    struct trace_amount held, peak;
    bool is_changed;
};

struct total_scan {
    struct change_stream stream;
    bool has_started;
    uint64_t time;
    struct account_total accounts[ACCOUNT_COUNT];
};

static void release_totals(void *state) {
    free(((struct total_scan *)state)->stream.payload.items);
}

static void play_until(struct sql_scan *scan, struct total_scan *totals, uint64_t time) {
    for (const struct change *change; (change = change_stream_take(scan, &totals->stream, time));) {
        struct account_total *total =
            &totals->accounts[class_account(scan->source->trace, change->class)];
        total->is_changed = true;
        trace_amount_add(&total->held, &change->amount, 1);
        for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
            if (total->held.bytes[measure] > total->peak.bytes[measure])
                total->peak.bytes[measure] = total->held.bytes[measure];
    }
}

// What is held when the range starts makes a first tick.
static bool play_tick(struct sql_scan *scan, struct total_scan *totals) {
    uint64_t from = scan->source->selection->from;
    if (!totals->has_started)
        note_memory(scan->source);
    if (!totals->has_started && from) {
        play_until(scan, totals, from - 1);
        totals->time = from;
    } else if (change_stream_peek(scan, &totals->stream)) {
        totals->time = totals->stream.reader.time;
    } else {
        return false;
    }
    totals->has_started = true;
    for (enum trace_account account = 0; account < ACCOUNT_COUNT; account++)
        totals->accounts[account].peak = totals->accounts[account].held;
    play_until(scan, totals, totals->time);
    return !scan->failed;
}

static bool next_total(struct sql_scan *scan) {
    struct total_scan *totals = sql_scan_state(scan, sizeof *totals);
    do {
        for (enum trace_account account = 0; account < ACCOUNT_COUNT; account++) {
            struct account_total *total = &totals->accounts[account];
            if (!total->is_changed)
                continue;
            total->is_changed = false;
            scan->identity = totals->time * ACCOUNT_COUNT + account;
            const int64_t *held = total->held.bytes, *peak = total->peak.bytes;
            bool is_backed = account == ACCOUNT_REGIONS;
            return SQL_ROW(scan, sql_unsigned(totals->time), sql_account(account),
                           sql_integer(total->held.blocks), sql_integer(held[MEASURE_REQUESTED]),
                           sql_integer(held[MEASURE_ALLOCATED]),
                           is_backed ? sql_integer(held[MEASURE_BACKING]) : SQL_NONE,
                           sql_integer(peak[MEASURE_REQUESTED]),
                           sql_integer(peak[MEASURE_ALLOCATED]),
                           is_backed ? sql_integer(peak[MEASURE_BACKING]) : SQL_NONE);
        }
    } while (play_tick(scan, totals));
    return false;
}

static const struct sql_column total_columns[] = {
    {"time", SQL_INTEGER, ROLE_TIME, .help = "the start of the tick"},
    {"account", SQL_TEXT, .help = "process or regions"},
    {"blocks", SQL_INTEGER, .help = "held at the end of the tick"},
    {"requested", SQL_INTEGER, .help = "their bytes as asked for"},
    {"allocated", SQL_INTEGER, .help = "their bytes as rounded"},
    {"backing", SQL_INTEGER, .help = "the segments under regions"},
    {"peak_requested", SQL_INTEGER, .help = "the most at any instant of the tick"},
    {"peak_allocated", SQL_INTEGER, .help = "likewise"},
    {"peak_backing", SQL_INTEGER, .help = "likewise"},
    {0},
};

const struct sql_table sql_memory_totals = {
    "memory_totals", "all that is held, after each tick", total_columns, 0, true, next_total,
    release_totals};

static bool next_class(struct sql_scan *scan) {
    const struct selection *selection = scan->source->selection;
    struct optional_number id = scan->bounds.id;
    size_t end = selection->trace->classes.count;
    if (id.given && id.value < end)
        end = id.value + 1;
    if (!scan->position) {
        note_memory(scan->source);
        scan->position = id.given && id.value ? id.value - 1 : 0;
    }
    while (++scan->position < end) {
        if (!selection_passes_class(selection, (uint32_t)scan->position))
            continue;
        scan->identity = scan->position;
        const struct trace_class *class = enter_class(scan, (uint32_t)scan->position);
        return SQL_ROW(scan, sql_unsigned(scan->position), sql_known(class->requested),
                       sql_known(class->allocated), CLASS_VALUES(scan, class));
    }
    return false;
}

static const struct sql_column class_columns[] = {
    {"id", SQL_INTEGER, ROLE_ID, .help = "equal classes may have several"},
    {"size", SQL_INTEGER, .help = "as asked for, of one block; NULL if they differ"},
    {"allocated_size", SQL_INTEGER, .help = "the same, as the allocator rounded it"},
    CLASS_COLUMNS,
    {0},
};

const struct sql_table sql_classes = {
    "classes", "what blocks of memory have in common", class_columns, GROUP_COUNT, true, next_class,
    NULL};
