#include "trace/tables.h"

#include "trace/columns.h"

#include <inttypes.h>

// Any ARRAY, seen without its item type.
struct __attribute__((may_alias)) table {
    uint8_t *items;
    size_t count, capacity;
};

static const size_t table_offsets[TABLE_LIMIT] = {
    [TABLE_STRINGS] = offsetof(struct trace, strings),
    [TABLE_PROPERTIES] = offsetof(struct trace, properties),
    [TABLE_SOURCES] = offsetof(struct trace, sources),
    [TABLE_KINDS] = offsetof(struct trace, kinds),
    [TABLE_CATEGORIES] = offsetof(struct trace, categories),
    [TABLE_MODULES] = offsetof(struct trace, modules),
    [TABLE_LOCATIONS] = offsetof(struct trace, locations),
    [TABLE_FRAMES] = offsetof(struct trace, frames),
    [TABLE_SOURCE_FILES] = offsetof(struct trace, source_files),
    [TABLE_STACKS] = offsetof(struct trace, stacks),
    [TABLE_PROCESSES] = offsetof(struct trace, processes),
    [TABLE_THREADS] = offsetof(struct trace, threads),
    [TABLE_UNITS] = offsetof(struct trace, units),
    [TABLE_TAGS] = offsetof(struct trace, tags),
    [TABLE_CONTEXTS] = offsetof(struct trace, contexts),
    [TABLE_CLASSES] = offsetof(struct trace, classes),
    [TABLE_GAPS] = offsetof(struct trace, gaps),
};

static struct table *table_of(const struct trace *trace, unsigned table) {
    return (struct table *)((char *)trace + table_offsets[table]);
}

static void extend(struct table *table, size_t count, size_t row_size) {
    table->items = array_extended(table->items, &table->count, &table->capacity, count, row_size);
}

void tables_create(struct trace *trace) {
    for (unsigned table = TABLE_STRINGS; table < TABLE_LIMIT; table++)
        extend(table_of(trace, table), 1, schema_of(table)->row_size);
    trace->strings.items[0] = "";
}

void tables_destroy(struct trace *trace) {
    for (unsigned table = TABLE_STRINGS; table < TABLE_LIMIT; table++)
        free(table_of(trace, table)->items);
    free(trace->frames_of);
    arena_clear(&trace->text);
}

void *trace_block_rows(const struct trace *trace, const struct trace_block *block,
                       struct error *error) {
    const struct block_header *header = &block->header;
    if (block->events)
        return memcpy(allocate_resized(NULL, header->rows, sizeof *block->events), block->events,
                      header->rows * sizeof *block->events);
    byte_array payload = {0};
    void *rows = NULL;
    if (trace_block_payload(trace, block, &payload, error)) {
        size_t limits[TABLE_LIMIT] = {0};
        for (unsigned table = TABLE_STRINGS; table < TABLE_LIMIT; table++)
            limits[table] = table_of(trace, table)->count + (table == header->table) * header->rows;
        const struct schema *schema = schema_of(header->table);
        struct byte_reader reader = {payload.items, payload.items + payload.count, false};
        rows = allocate_resized(NULL, header->rows, schema->row_size);
        if (!columns_decode(schema, reader, rows, header->rows, limits)) {
            trace_block_malformed(trace, block, error);
            free(rows);
            rows = NULL;
        }
    }
    free(payload.items);
    return rows;
}

static bool load_strings(struct trace *trace, const struct trace_block *block,
                         struct error *error) {
    byte_array payload = {0};
    bool loaded = trace_block_payload(trace, block, &payload, error);
    if (loaded) {
        size_t before = trace->strings.count;
        const char *text = arena_copy(&trace->text, (char *)payload.items, payload.count);
        const char *end = text + payload.count;
        size_t expected = before + block->header.rows;
        for (; text < end && trace->strings.count < expected; text += strlen(text) + 1)
            ARRAY_PUSH(trace->strings, text);
        if (text != end || trace->strings.count != expected) {
            trace->strings.count = before;
            loaded = trace_block_malformed(trace, block, error);
        }
    }
    free(payload.items);
    return loaded;
}

// What the schema cannot say. Parents come before their children, so no walk can loop.
static bool is_sound(unsigned table, const void *row, size_t number) {
    switch (table) {
    case TABLE_STACKS:
        return ((const struct trace_stack *)row)->parent < number;
    case TABLE_PROCESSES:
        return ((const struct trace_process *)row)->parent < number;
    case TABLE_UNITS:
        return ((const struct trace_unit *)row)->parent < number;
    case TABLE_CONTEXTS:
        return ((const struct trace_context *)row)->parent < number;
    case TABLE_CATEGORIES:
        return ((const struct trace_category *)row)->account < ACCOUNT_COUNT;
    default:
        return true;
    }
}

static bool are_sound(const struct block_header *header, const uint8_t *rows, size_t count) {
    const struct schema *schema = schema_of(header->table);
    for (size_t index = 0; index < header->rows; index++) {
        const void *row = rows + index * schema->row_size;
        size_t number = schema->keyed ? *(const uint32_t *)row : count;
        if (!number || number > count || !is_sound(header->table, row, number))
            return false;
        count += number == count;
    }
    return true;
}

bool tables_load(struct trace *trace, const struct trace_block *block, struct error *error) {
    const struct block_header *header = &block->header;
    if (header->table == TABLE_STRINGS)
        return load_strings(trace, block, error);
    const struct schema *schema = schema_of(header->table);
    struct table *table = table_of(trace, header->table);
    uint8_t *rows = trace_block_rows(trace, block, error);
    bool loaded = rows && (are_sound(header, rows, table->count) ||
                           trace_block_malformed(trace, block, error));
    if (loaded && !schema->keyed) {
        table->items = array_reserved(table->items, &table->capacity, table->count + header->rows,
                                      schema->row_size);
        memcpy(table->items + table->count * schema->row_size, rows,
               header->rows * schema->row_size);
        table->count += header->rows;
    }
    for (size_t index = 0; loaded && schema->keyed && index < header->rows; index++) {
        const uint8_t *row = rows + index * schema->row_size;
        size_t number = *(const uint32_t *)row;
        extend(table, number + 1, schema->row_size);
        memcpy(table->items + number * schema->row_size, row, schema->row_size);
    }
    free(rows);
    return loaded;
}

// Names reach the file a moment after their locations, so the last ones of a cut file have none.
static void name_by_address(struct trace *trace, uint32_t number) {
    const struct trace_location *location = &trace->locations.items[number];
    const char *path = trace_text(trace, trace->modules.items[location->module].path);
    char *name = location->module
                     ? allocate_format("%s+0x%" PRIx64, basename(path), location->address)
                     : allocate_copy(MARKER_UNKNOWN);
    trace->frames_of[number] = (struct trace_frame_range){(uint32_t)trace->frames.count, 1};
    ARRAY_PUSH(trace->frames, {.location = number,
                               .function = (trace_string)trace->strings.count,
                               .type = location->module ? FRAME_UNNAMED : FRAME_MARKER});
    ARRAY_PUSH(trace->strings, arena_copy(&trace->text, name, strlen(name)));
    free(name);
}

void tables_finish(struct trace *trace) {
    trace->frames_of = allocate_zeroed(trace->locations.count, sizeof *trace->frames_of);
    for (uint32_t frame = 1; frame < trace->frames.count; frame++) {
        struct trace_frame_range *range = &trace->frames_of[trace->frames.items[frame].location];
        if (range->count && range->first + range->count == frame)
            range->count++;
        else
            *range = (struct trace_frame_range){frame, 1};
    }
    for (uint32_t location = 0; location < trace->locations.count; location++)
        if (!trace->frames_of[location].count)
            name_by_address(trace, location);
    for (size_t number = 1; number < trace->units.count; number++) {
        struct trace_unit *unit = &trace->units.items[number];
        if (unit->state == UNIT_OPEN)
            unit->end = trace->end_time;
        if (unit->end < unit->start)
            unit->end = unit->start;
    }
}
