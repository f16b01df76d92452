// A function's block, as "Machine code" in docs/format.md specifies it. It carries its own texts,
// so opening a recording costs nothing for them, and a block's size is known before it is added.
#include "trace/columns.h"
#include "trace/function_code.h"

enum {
    MOST_PAYLOAD = 64 << 20,
    FLAG_COUNTED = 1,
};

// One row type serves all the lists, whose columns each name the fields that they use.
struct row {
    uint64_t address, size;
    uint32_t number, function, file, line;
};

typedef ARRAY(struct row) row_array;

enum list {
    LIST_RANGES,
    LIST_PLACES,
    LIST_LINES,
    LIST_TARGETS,
    LIST_LOCATIONS,
    LIST_COUNT
};

#define COLUMN(field, coding, target) \
    { offsetof(struct row, field), sizeof(((struct row *)0)->field), CODING_##coding, target }
#define LIST(...)                                                  \
    {                                                              \
        .row_size = sizeof(struct row), .columns = { __VA_ARGS__ } \
    }

// Here TABLE_STRINGS stands for the block's own texts.
static const struct schema lists[LIST_COUNT] = {
    [LIST_RANGES] = LIST(COLUMN(address, DELTA, 0), COLUMN(size, PLAIN, 0)),
    [LIST_PLACES] = LIST(COLUMN(number, DELTA, 0), COLUMN(function, PLAIN, TABLE_STRINGS),
                         COLUMN(file, PLAIN, TABLE_STRINGS), COLUMN(line, DELTA, 0)),
    [LIST_LINES] = LIST(COLUMN(address, DELTA, 0), COLUMN(number, DELTA, 0)),
    [LIST_TARGETS] = LIST(COLUMN(address, DELTA, 0), COLUMN(function, DELTA, TABLE_STRINGS)),
    [LIST_LOCATIONS] = LIST(COLUMN(number, DELTA, TABLE_LOCATIONS)),
};

static void append_sized(byte_array *payload, const byte_array *part) {
    bytes_append_varint(payload, part->count);
    bytes_append(payload, part->items, part->count);
}

static void make_rows(const struct function_code *code, struct interner *texts,
                      row_array rows[LIST_COUNT]) {
    ARRAY_EACH (range, code->ranges)
        ARRAY_PUSH(rows[LIST_RANGES], {.address = range->address, .size = range->size});
    for (size_t index = 1; index < code->places.count; index++) {
        const struct code_place *place = &code->places.items[index];
        struct row row = {.number = place->parent, .line = place->line};
        row.function = interner_add(texts, place->function);
        row.file = interner_add(texts, place->file);
        ARRAY_PUSH(rows[LIST_PLACES], row);
    }
    ARRAY_EACH (line, code->lines)
        ARRAY_PUSH(rows[LIST_LINES], {.address = line->address, .number = line->place});
    ARRAY_EACH (target, code->targets)
        ARRAY_PUSH(rows[LIST_TARGETS],
                   {.address = target->address, .function = interner_add(texts, target->name)});
    ARRAY_EACH (location, code->locations)
        ARRAY_PUSH(rows[LIST_LOCATIONS], {.number = *location});
}

static void encode(const struct function_code *code, byte_array *payload) {
    struct interner texts = {0};
    row_array rows[LIST_COUNT] = {0};
    byte_array part = {0};
    make_rows(code, &texts, rows);
    bytes_append_varint(payload, code->module);
    bytes_append_varint(payload, code->is_counted ? FLAG_COUNTED : 0);
    append_sized(payload, &code->bytes);
    ARRAY_EACH (text, texts.texts)
        bytes_append(&part, *text, strlen(*text) + 1);
    append_sized(payload, &part);
    for (enum list list = 0; list < LIST_COUNT; list++) {
        part.count = 0;
        if (rows[list].count)
            columns_encode(&lists[list], rows[list].items, rows[list].count, &part);
        bytes_append_varint(payload, rows[list].count);
        append_sized(payload, &part);
        free(rows[list].items);
    }
    free(part.items);
    interner_clear(&texts);
}

uint64_t function_code_write(const struct function_code *code, struct trace_writer *writer,
                             uint64_t room) {
    byte_array payload = {0};
    encode(code, &payload);
    uint64_t size = payload.count <= MOST_PAYLOAD
                        ? trace_writer_function_code(writer, code->name, &payload, room)
                        : 0;
    free(payload.items);
    return size;
}

const char *function_code_block_name(const struct trace *trace, const struct trace_block *block) {
    if (block->header.table != TABLE_FUNCTION_CODE)
        return NULL;
    return block->header.function < trace->strings.count ? trace_text(trace, block->header.function)
                                                         : "";
}

static bool read_texts(struct byte_reader part, struct function_code *code, text_array *texts) {
    size_t size = (size_t)(part.end - part.next);
    if (size && part.end[-1])
        return false;
    const char *all = arena_copy(&code->texts.arena, (const char *)part.next, size);
    ARRAY_PUSH(*texts, "");
    for (const char *text = all; text < all + size; text += strlen(text) + 1) {
        if (!*text || texts->count > CODE_MOST_BYTES)
            return false;
        ARRAY_PUSH(*texts, text);
    }
    return true;
}

static bool read_list(struct byte_reader *reader, enum list list, const size_t limits[TABLE_LIMIT],
                      row_array *rows) {
    uint64_t count = bytes_read_varint(reader);
    struct byte_reader part = bytes_read_sized(reader);
    if (reader->failed || count > (uint64_t)(part.end - part.next) || count > CODE_MOST_BYTES)
        return false;
    if (!count)
        return true;
    ARRAY_EXTEND(*rows, count);
    return columns_decode(&lists[list], part, rows->items, count, limits);
}

static bool take_ranges(const row_array *rows, struct byte_reader bytes,
                        struct function_code *code) {
    if (!rows->count || rows->count > CODE_MOST_RANGES || bytes.end - bytes.next > CODE_MOST_BYTES)
        return false;
    ARRAY_EACH (row, *rows) {
        if (!row->size || row->size > (uint64_t)(bytes.end - bytes.next) ||
            row->address > UINT64_MAX - row->size)
            return false;
        ARRAY_EACH (other, code->ranges)
            if (other->address < row->address + row->size &&
                row->address < other->address + other->size)
                return false;
        function_code_add_range(code, row->address, bytes.next, row->size);
        bytes.next += row->size;
    }
    return bytes.next == bytes.end;
}

static bool take_places(const row_array *rows, const text_array *texts,
                        struct function_code *code) {
    uint16_t *depths = allocate_zeroed(rows->count + 1, sizeof *depths);
    if (rows->count)
        ARRAY_PUSH(code->places, {.function = "", .file = ""});
    ARRAY_EACH (row, *rows) {
        if (row->number >= code->places.count || depths[row->number] >= CODE_MOST_DEPTH)
            break;
        depths[code->places.count] = depths[row->number] + 1;
        ARRAY_PUSH(code->places,
                   {row->number, texts->items[row->function], texts->items[row->file], row->line});
    }
    free(depths);
    return !rows->count || code->places.count == rows->count + 1;
}

static bool take_rest(const row_array rows[LIST_COUNT], const text_array *texts,
                      struct function_code *code) {
    ARRAY_EACH (row, rows[LIST_LINES]) {
        if (row->number > rows[LIST_PLACES].count ||
            (code->lines.count && row->address <= row[-1].address))
            return false;
        function_code_add_line(code, row->address, row->number);
    }
    ARRAY_EACH (row, rows[LIST_TARGETS]) {
        if (code->targets.count && row->address <= row[-1].address)
            return false;
        ARRAY_PUSH(code->targets, {row->address, texts->items[row->function]});
    }
    ARRAY_EACH (row, rows[LIST_LOCATIONS]) {
        if (code->locations.count && row->number <= row[-1].number)
            return false;
        ARRAY_PUSH(code->locations, row->number);
    }
    return true;
}

static bool decode(const struct trace *trace, struct byte_reader reader,
                   struct function_code *code) {
    uint64_t module = bytes_read_varint(&reader);
    code->module = (uint32_t)module;
    code->is_counted = bytes_read_varint(&reader) & FLAG_COUNTED;
    struct byte_reader bytes = bytes_read_sized(&reader);
    text_array texts = {0};
    row_array rows[LIST_COUNT] = {0};
    bool is_sound =
        module < trace->modules.count && read_texts(bytes_read_sized(&reader), code, &texts);
    size_t limits[TABLE_LIMIT] = {
        [TABLE_STRINGS] = texts.count, [TABLE_LOCATIONS] = trace->locations.count};
    for (enum list list = 0; is_sound && list < LIST_COUNT; list++)
        is_sound = read_list(&reader, list, limits, &rows[list]);
    is_sound = is_sound && take_ranges(&rows[LIST_RANGES], bytes, code) &&
               take_places(&rows[LIST_PLACES], &texts, code) && take_rest(rows, &texts, code);
    for (enum list list = 0; list < LIST_COUNT; list++)
        free(rows[list].items);
    free(texts.items);
    return is_sound;
}

bool function_code_read(const struct trace *trace, const struct trace_block *block,
                        struct function_code *code, struct error *error) {
    const struct block_header *header = &block->header;
    byte_array payload = {0};
    bool is_sound =
        header->table == TABLE_FUNCTION_CODE && header->size && header->size <= MOST_PAYLOAD &&
        header->function < trace->strings.count &&
        trace_block_payload(trace, block, &payload, error) &&
        decode(trace, (struct byte_reader){payload.items, payload.items + payload.count, false},
               code);
    free(payload.items);
    if (is_sound)
        function_code_set_name(code, trace_text(trace, header->function));
    else
        function_code_clear(code);
    return is_sound || trace_block_malformed(trace, block, error);
}
