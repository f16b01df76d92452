#include "query/memory/tape.h"

#include "base/map.h"
#include "trace/change_reader.h"

enum {
    PAGE_CLASSES = 256,
    IS_OF_REGIONS = 1, // in a class's code, where a change's has TAPE_UNDOES
};

struct tape_builder {
    struct tape *tape;
    const struct trace *trace;
    struct class_range classes;
    uint32_t *codes; // of a gain, by class from `classes.first`; zero if it is left out
    bool *is_changed, *is_page_changed; // in the current block: by class, and by page of classes
    byte_array payload;
    uint64_t time;
};

static uint64_t hash_class(const struct trace_class *row) {
    return hash_mix(map_pair(row->context, row->stack)) + map_pair(row->label, row->category) +
           hash_mix(row->requested ^ row->allocated << 32);
}

static uint32_t find_family(struct tape *tape, struct map *numbers, const struct trace_class *row) {
    uint64_t key = hash_class(row);
    for (uint64_t number; (number = map_get(numbers, key)); key = hash_mix(key) + 1)
        if (memcmp(&tape->families.items[number], row, sizeof *row) == 0)
            return (uint32_t)number;
    uint32_t family = (uint32_t)tape->families.count;
    map_put(numbers, key, family);
    ARRAY_PUSH(tape->families, *row);
    ARRAY_PUSH(tape->moves,
               {{1, {(int64_t)row->requested, (int64_t)row->allocated, 0}}, family, false, 0});
    return family;
}

// `selection` may be NULL for all classes, and `peers` for a family of each class's own context.
static struct tape_builder start(struct tape *tape, const struct trace *trace,
                                 const struct selection *selection, const struct peers *peers,
                                 struct class_range classes) {
    *tape = (struct tape){0};
    ARRAY_EXTEND(tape->families, 1);
    ARRAY_EXTEND(tape->moves, 1);
    struct tape_builder builder = {
        tape,
        trace,
        classes,
        allocate_zeroed(classes.end - classes.first, sizeof(uint32_t)),
        .is_changed = allocate_zeroed(trace->classes.count + PAGE_CLASSES, sizeof(bool)),
        .is_page_changed = allocate_zeroed(trace->classes.count / PAGE_CLASSES + 1, sizeof(bool))};
    struct map numbers = {0};
    for (uint32_t class = classes.first; class < classes.end; class ++) {
        if (selection && !selection_passes_class(selection, class))
            continue;
        struct trace_class row = trace->classes.items[class];
        row.context = peers ? peers->of_scope[row.context] : row.context;
        builder.codes[class - classes.first] =
            find_family(tape, &numbers, &row) << TAPE_MOVE_SHIFT |
            (class_account(trace, class) == ACCOUNT_REGIONS ? IS_OF_REGIONS : 0);
    }
    map_clear(&numbers);
    return builder;
}

static void finish(struct tape_builder *builder) {
    free(builder->codes);
    free(builder->is_changed);
    free(builder->is_page_changed);
    free(builder->payload.items);
}

static uint32_t add_move(struct tape_builder *builder, uint32_t code, uint32_t class,
                         struct trace_amount amount, bool is_abandon) {
    const struct trace *trace = builder->trace;
    ARRAY_PUSH(builder->tape->moves,
               {amount, code >> TAPE_MOVE_SHIFT, is_abandon,
                trace->contexts.items[trace->classes.items[class].context].unit});
    return (uint32_t)(builder->tape->moves.count - 1) << TAPE_MOVE_SHIFT;
}

// A mark that no change followed is used again. Time never goes back, whatever the file says.
static inline void set_time(struct tape_builder *builder, uint64_t time) {
    builder->time = time > builder->time ? time : builder->time;
    for (enum trace_account account = 0; account < ACCOUNT_COUNT; account++) {
        struct tape_track *track = &builder->tape->tracks[account];
        size_t count = track->marks.count;
        track->marks.count -= count && track->marks.items[count - 1].position == track->codes.count;
        ARRAY_PUSH(track->marks, {builder->time, track->codes.count});
    }
}

static bool add_block(struct tape_builder *builder, const struct trace_block *block,
                      struct error *error) {
    if (!trace_block_payload(builder->trace, block, &builder->payload, error))
        return false;
    struct tape *tape = builder->tape;
    for (struct tape_track *track = tape->tracks; track < tape->tracks + ACCOUNT_COUNT; track++)
        ARRAY_RESERVE(track->codes, track->codes.count + builder->payload.count);
    struct change_reader reader = change_reader_start(builder->trace, block, &builder->payload);
    const uint32_t *codes = builder->codes, first = builder->classes.first;
    const uint32_t count = builder->classes.end - first;
    bool *is_changed = builder->is_changed, *is_page_changed = builder->is_page_changed;
    set_time(builder, reader.time);
    for (enum change_type type; (type = change_reader_next(&reader)) != CHANGE_IS_END;) {
        if (type == CHANGE_IS_TIME) {
            set_time(builder, reader.time);
            continue;
        }
        uint32_t code = reader.class - first < count ? codes[reader.class - first] : 0;
        if (!code)
            continue;
        is_changed[reader.class] = is_page_changed[reader.class / PAGE_CLASSES] = true;
        struct tape_track *track = &tape->tracks[code & IS_OF_REGIONS];
        track->codes.items[track->codes.count++] =
            type <= CHANGE_IS_LOSS
                ? (code & ~IS_OF_REGIONS) | (type == CHANGE_IS_LOSS)
                : add_move(builder, code, reader.class, reader.amount, type == CHANGE_IS_ABANDON);
    }
    return !reader.bytes.failed || trace_block_malformed(builder->trace, block, error);
}

// `latest` is by unit: the last block that mentioned it, plus one.
static void note_mentions(struct tape_builder *builder, uint32_t block, uint32_t *latest) {
    const struct trace *trace = builder->trace;
    for (size_t page = 0; page <= trace->classes.count / PAGE_CLASSES; page++) {
        if (!builder->is_page_changed[page])
            continue;
        builder->is_page_changed[page] = false;
        for (size_t class = page * PAGE_CLASSES; class < (page + 1) * PAGE_CLASSES; class ++) {
            if (!builder->is_changed[class])
                continue;
            builder->is_changed[class] = false;
            uint32_t unit = trace->contexts.items[trace->classes.items[class].context].unit;
            if (latest[unit] != block + 1)
                ARRAY_PUSH(builder->tape->mentions, {block, unit});
            latest[unit] = block + 1;
        }
    }
}

static void find_unit_classes(struct tape *tape, const struct trace *trace) {
    tape->unit_classes = allocate_zeroed(trace->units.count, sizeof *tape->unit_classes);
    for (uint32_t class = 1; class < trace->classes.count; class ++) {
        uint32_t unit = trace->contexts.items[trace->classes.items[class].context].unit;
        struct class_range *range = &tape->unit_classes[unit];
        *range = (struct class_range){range->end ? range->first : class, class + 1};
    }
}

bool tape_make(struct tape *tape, const struct trace *trace, const struct peers *peers,
               struct error *error) {
    struct tape_builder builder =
        start(tape, trace, NULL, peers, (struct class_range){1, (uint32_t)trace->classes.count});
    find_unit_classes(tape, trace);
    uint32_t *latest = allocate_zeroed(trace->units.count, sizeof *latest);
    bool made = true;
    for (uint32_t block = 0; made && block < trace->blocks.count; block++) {
        if (trace->blocks.items[block].header.table != TABLE_MEMORY)
            continue;
        made = add_block(&builder, &trace->blocks.items[block], error);
        note_mentions(&builder, block, latest);
    }
    free(latest);
    finish(&builder);
    return made;
}

struct class_range tape_classes_of(const struct tape *whole, const struct selection *selection) {
    if (!whole)
        return (struct class_range){1, (uint32_t)selection->trace->classes.count};
    struct class_range all = {UINT32_MAX, 0};
    for (size_t unit = 0; unit < selection->trace->units.count; unit++) {
        struct class_range own = whole->unit_classes[unit];
        if (!selection->units[unit] || !own.end)
            continue;
        all.first = own.first < all.first ? own.first : all.first;
        all.end = own.end > all.end ? own.end : all.end;
    }
    return all.end ? all : (struct class_range){1, 1};
}

// By block: whether it may change a selected class. The caller frees the array.
static bool *find_blocks(const struct selection *selection, const struct tape *whole) {
    const struct trace *trace = selection->trace;
    bool *is_needed = allocate_zeroed(trace->blocks.count, sizeof *is_needed);
    if (!whole) {
        for (size_t block = 0; block < trace->blocks.count; block++)
            is_needed[block] = trace->blocks.items[block].header.table == TABLE_MEMORY;
        return is_needed;
    }
    ARRAY_EACH (mention, whole->mentions)
        is_needed[mention->block] |= selection->units[mention->unit];
    return is_needed;
}

bool tape_make_part(struct tape *tape, const struct selection *selection, const struct tape *whole,
                    struct error *error) {
    const struct trace *trace = selection->trace;
    struct tape_builder builder =
        start(tape, trace, selection, NULL, tape_classes_of(whole, selection));
    bool *is_needed = find_blocks(selection, whole), made = true;
    for (size_t block = 0; made && block < trace->blocks.count; block++)
        made = !is_needed[block] || add_block(&builder, &trace->blocks.items[block], error);
    free(is_needed);
    finish(&builder);
    return made;
}

void tape_clear(struct tape *tape) {
    for (enum trace_account account = 0; account < ACCOUNT_COUNT; account++) {
        free(tape->tracks[account].codes.items);
        free(tape->tracks[account].marks.items);
    }
    free(tape->families.items);
    free(tape->moves.items);
    free(tape->unit_classes);
    free(tape->mentions.items);
    *tape = (struct tape){0};
}

// The number of marks that are before `limit` in time or in position.
static size_t count_marks(const struct tape_track *track, struct tape_mark limit) {
    size_t low = 0, high = track->marks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct tape_mark *mark = &track->marks.items[middle];
        if (mark->time < limit.time || mark->position < limit.position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t tape_position(const struct tape_track *track, uint64_t time) {
    size_t mark = count_marks(track, (struct tape_mark){.time = time});
    return mark < track->marks.count ? track->marks.items[mark].position : track->codes.count;
}

uint64_t tape_time(const struct tape_track *track, size_t position) {
    size_t count = count_marks(track, (struct tape_mark){.position = position + 1});
    return track->marks.items[count - 1].time;
}
