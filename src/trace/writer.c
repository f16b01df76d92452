#include "trace/writer.h"

#include "base/interner.h"
#include "trace/change_writer.h"
#include "trace/columns.h"

#include <errno.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum {
    COMPRESSION_LEVEL = 3,
    // Noisy changes take several times as long to compress, and the usual level gains little on
    // them. Very regular ones are quick at any level, and a higher one saves a third.
    NOISY_RATIO = 3,
    NOISY_LEVEL = 1,
    REGULAR_RATIO = 24,
    REGULAR_LEVEL = 5,
    // Larger blocks compress better, but a query decodes a whole block to reach one moment in it.
    FULL_CHANGE_BYTES = 4 << 20,
    FULL_ROW_BYTES = 4 << 20,
    // Ratios that real recordings beat, for estimating the size of what is not yet compressed.
    EXPECTED_ROW_RATIO = 3,
    EXPECTED_CHANGE_RATIO = 1,
};

struct first_child {
    uint32_t location, stack;
};

struct trace_writer {
    int descriptor;
    char *name;
    int failure; // the errno of the first failed write
    uint64_t size, flushed_time;
    ZSTD_CCtx *compressor;
    byte_array payload, block;

    struct interner strings;
    // Most nodes have one child, made right after them, so most steps of a walk down the tree stay
    // within a cache line or two. Only the other children are in the map.
    ARRAY(struct first_child) first_children;
    struct map stacks;
    uint32_t row_counts[TABLE_LIMIT];
    byte_array rows[TABLE_LIMIT]; // not yet written
    ARRAY(byte_array) events;     // by kind
    byte_array code_blocks;       // finished, and waiting for the rows that they refer to
    size_t gathered_bytes;
    struct change_writer changes;
    int change_level; // chosen by how the previous block compressed
};

static void write_bytes(struct trace_writer *writer, const void *data, size_t size) {
    for (const char *next = data; size && !writer->failure;) {
        ssize_t written = write(writer->descriptor, next, size);
        if (written >= 0) {
            next += written;
            size -= (size_t)written;
            writer->size += (uint64_t)written;
        } else if (errno != EINTR) {
            writer->failure = errno;
        }
    }
}

static bool report(const struct trace_writer *writer, struct error *error) {
    return !writer->failure ||
           error_set(error, "cannot write %s: %s", writer->name, strerror(writer->failure));
}

// Leaves it in writer->block, which is empty after a failure.
static void make_block(struct trace_writer *writer, struct block_header header,
                       const byte_array *payload) {
    writer->block.count = 0;
    size_t bound = ZSTD_compressBound(payload->count);
    ARRAY_RESERVE(writer->block, sizeof header + bound);
    uint8_t *stored = writer->block.items + sizeof header;
    size_t stored_size =
        ZSTD_compressCCtx(writer->compressor, stored, bound, payload->items, payload->count,
                          header.table == TABLE_MEMORY ? writer->change_level : COMPRESSION_LEVEL);
    if (ZSTD_isError(stored_size) || payload->count > FORMAT_MAX_PAYLOAD) {
        writer->failure = ENOMEM;
        return;
    }
    header.size = (uint32_t)payload->count;
    header.stored_size = (uint32_t)stored_size;
    header.payload_checksum = XXH3_64bits(stored, stored_size);
    header.header_checksum = XXH3_64bits(&header, offsetof(struct block_header, header_checksum));
    memcpy(writer->block.items, &header, sizeof header);
    writer->block.count = sizeof header + stored_size;
}

static void write_block(struct trace_writer *writer, struct block_header header,
                        const byte_array *payload) {
    make_block(writer, header, payload);
    write_bytes(writer, writer->block.items, writer->block.count);
}

static void write_rows(struct trace_writer *writer, struct block_header header, const void *rows) {
    writer->payload.count = 0;
    columns_encode(schema_of(header.table), rows, header.rows, &writer->payload);
    write_block(writer, header, &writer->payload);
}

static struct trace_writer *make_writer(int descriptor, const char *name) {
    struct trace_writer *writer = allocate_zeroed(1, sizeof *writer);
    writer->descriptor = descriptor;
    writer->name = allocate_copy(name);
    writer->compressor = ZSTD_createCCtx();
    ARRAY_EXTEND(writer->first_children, 1);
    writer->changes.header = (struct block_header){.table = TABLE_MEMORY, .first_class = 1};
    writer->change_level = COMPRESSION_LEVEL;
    if (!writer->compressor)
        writer->failure = ENOMEM;
    return writer;
}

struct trace_writer *trace_writer_resume(int descriptor, const char *name, uint64_t end_offset) {
    struct trace_writer *writer = make_writer(descriptor, name);
    writer->size = end_offset;
    // Without its old end, a file that fails to grow is cut off and not damaged.
    if (ftruncate(descriptor, (off_t)end_offset) != 0 || lseek(descriptor, 0, SEEK_END) < 0)
        writer->failure = errno;
    return writer;
}

struct trace_writer *trace_writer_create(int descriptor, const char *name, struct error *error) {
    struct trace_writer *writer = make_writer(descriptor, name);
    struct file_header header = {.version = FORMAT_VERSION};
    memcpy(header.magic, FORMAT_MAGIC, sizeof header.magic);
    write_bytes(writer, &header, sizeof header);
    if (report(writer, error))
        return writer;
    trace_writer_destroy(writer);
    return NULL;
}

void trace_writer_destroy(struct trace_writer *writer) {
    if (!writer)
        return;
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        free(writer->rows[table].items);
    ARRAY_EACH (events, writer->events)
        free(events->items);
    free(writer->events.items);
    free(writer->changes.bytes.items);
    free(writer->changes.sums.items);
    map_clear(&writer->changes.sum_of_class);
    free(writer->payload.items);
    free(writer->block.items);
    free(writer->code_blocks.items);
    interner_clear(&writer->strings);
    map_clear(&writer->stacks);
    free(writer->first_children.items);
    ZSTD_freeCCtx(writer->compressor);
    free(writer->name);
    free(writer);
}

trace_string trace_writer_string(struct trace_writer *writer, const char *text) {
    size_t known = writer->strings.texts.count;
    trace_string string = interner_add(&writer->strings, text);
    if (string > known) {
        size_t size = strlen(text) + 1;
        bytes_append(&writer->rows[TABLE_STRINGS], text, size);
        writer->gathered_bytes += size;
    }
    return string;
}

const char *trace_writer_text(const struct trace_writer *writer, trace_string string) {
    return interner_text(&writer->strings, string);
}

uint32_t trace_writer_row(struct trace_writer *writer, enum trace_table table, const void *row) {
    const struct schema *schema = schema_of(table);
    byte_array *rows = &writer->rows[table];
    bytes_append(rows, row, schema->row_size);
    writer->gathered_bytes += schema->row_size;
    if (!schema->keyed)
        return ++writer->row_counts[table];
    uint32_t *id = (uint32_t *)(rows->items + rows->count - schema->row_size);
    if (!*id)
        *id = ++writer->row_counts[table];
    return *id;
}

static uint32_t add_stack(struct trace_writer *writer, uint32_t parent, uint32_t location) {
    uint32_t stack =
        trace_writer_row(writer, TABLE_STACKS, &(struct trace_stack){parent, location});
    ARRAY_PUSH(writer->first_children, {0});
    if (writer->first_children.items[parent].stack)
        map_put(&writer->stacks, map_pair(parent, location), stack);
    else
        writer->first_children.items[parent] = (struct first_child){location, stack};
    return stack;
}

uint32_t trace_writer_stack(struct trace_writer *writer, uint32_t parent, uint32_t location) {
    map_prefetch(&writer->stacks, map_pair(parent, location));
    struct first_child first = writer->first_children.items[parent];
    uint32_t stack = first.location == location || !first.stack
                         ? first.stack
                         : (uint32_t)map_get(&writer->stacks, map_pair(parent, location));
    return stack ? stack : add_stack(writer, parent, location);
}

uint32_t trace_writer_named_location(struct trace_writer *writer, struct trace_frame frame) {
    frame.location = trace_writer_row(writer, TABLE_LOCATIONS, &(struct trace_location){0});
    trace_writer_row(writer, TABLE_FRAMES, &frame);
    return frame.location;
}

void trace_writer_property(struct trace_writer *writer, const char *name, const char *text,
                           uint64_t number) {
    struct trace_property property = {.name = trace_writer_string(writer, name), .number = number};
    property.text = trace_writer_string(writer, text);
    trace_writer_row(writer, TABLE_PROPERTIES, &property);
}

void trace_writer_event(struct trace_writer *writer, uint32_t kind,
                        const struct trace_event *event) {
    ARRAY_EXTEND(writer->events, kind + 1);
    bytes_append(&writer->events.items[kind], event, sizeof *event);
    writer->gathered_bytes += sizeof *event;
}

bool trace_writer_source_text(struct trace_writer *writer, trace_string path, const char *text,
                              uint64_t max_size) {
    size_t size = strlen(text), end_size = sizeof(struct block_header) + ZSTD_compressBound(0);
    if (writer->size + sizeof(struct block_header) + ZSTD_compressBound(size) + end_size > max_size)
        return false;
    write_block(writer,
                (struct block_header){.table = TABLE_SOURCE_TEXT, .rows = size > 0, .path = path},
                &(byte_array){.items = (uint8_t *)text, .count = size});
    return true;
}

uint64_t trace_writer_function_code(struct trace_writer *writer, const char *name,
                                    const byte_array *payload, uint64_t room) {
    if (room <= sizeof(struct block_header) + strlen(name))
        return 0;
    struct block_header header = {
        .table = TABLE_FUNCTION_CODE, .rows = 1, .function = trace_writer_string(writer, name)};
    make_block(writer, header, payload);
    if (writer->block.count > room)
        return 0;
    bytes_append(&writer->code_blocks, writer->block.items, writer->block.count);
    return writer->block.count;
}

struct change_writer *trace_writer_changes(struct trace_writer *writer) {
    return &writer->changes;
}

bool trace_writer_is_full(const struct trace_writer *writer) {
    return writer->changes.bytes.count >= FULL_CHANGE_BYTES ||
           writer->gathered_bytes >= FULL_ROW_BYTES;
}

uint64_t trace_writer_size(const struct trace_writer *writer) {
    return writer->size;
}

uint64_t trace_writer_expected_size(const struct trace_writer *writer) {
    return writer->size + writer->code_blocks.count + writer->gathered_bytes / EXPECTED_ROW_RATIO +
           writer->changes.bytes.count / EXPECTED_CHANGE_RATIO;
}

static void flush_table(struct trace_writer *writer, enum trace_table table) {
    byte_array *rows = &writer->rows[table];
    // Until the data that follows is written too, the file is whole only up to the last flush.
    struct block_header header = {
        .table = table, .first_time = writer->flushed_time, .last_time = writer->flushed_time};
    if (!rows->count)
        return;
    if (table == TABLE_STRINGS) {
        header.rows = (uint32_t)writer->strings.texts.count - writer->row_counts[table];
        writer->row_counts[table] += header.rows;
        write_block(writer, header, rows);
    } else {
        header.rows = (uint32_t)(rows->count / schema_of(table)->row_size);
        write_rows(writer, header, rows->items);
    }
    rows->count = 0;
}

static void flush_events(struct trace_writer *writer, uint32_t kind) {
    byte_array *bytes = &writer->events.items[kind];
    const struct trace_event *events = (const struct trace_event *)bytes->items;
    struct block_header header = {.table = TABLE_EVENTS, .kind = kind, .first_time = UINT64_MAX};
    header.rows = (uint32_t)(bytes->count / sizeof *events);
    for (size_t row = 0; row < header.rows; row++) {
        if (events[row].time < header.first_time)
            header.first_time = events[row].time;
        if (events[row].time + events[row].duration > header.last_time)
            header.last_time = events[row].time + events[row].duration;
    }
    if (header.rows)
        write_rows(writer, header, events);
    bytes->count = 0;
}

static int level_after(size_t size, size_t stored_size) {
    if (size < NOISY_RATIO * stored_size)
        return NOISY_LEVEL;
    return size > REGULAR_RATIO * stored_size ? REGULAR_LEVEL : COMPRESSION_LEVEL;
}

static void flush_changes(struct trace_writer *writer) {
    struct change_writer *changes = &writer->changes;
    change_writer_end_sums(changes);
    if (!changes->header.rows)
        return;
    changes->header.last_time = changes->time;
    write_block(writer, changes->header, &changes->bytes);
    writer->change_level = level_after(changes->bytes.count, writer->block.count);
    changes->total_changes += changes->header.rows;
    changes->bytes.count = 0;
    changes->header = (struct block_header){.table = TABLE_MEMORY,
                                            .first_class = changes->highest_class + 1,
                                            .first_time = changes->time};
    memcpy(changes->header.maximum, changes->total, sizeof changes->total);
}

bool trace_writer_flush(struct trace_writer *writer, uint64_t now, struct error *error) {
    for (enum trace_table table = TABLE_STRINGS; table < TABLE_LIMIT; table++)
        flush_table(writer, table);
    for (uint32_t kind = 0; kind < writer->events.count; kind++)
        flush_events(writer, kind);
    flush_changes(writer);
    write_bytes(writer, writer->code_blocks.items, writer->code_blocks.count);
    writer->code_blocks.count = 0;
    writer->gathered_bytes = 0;
    writer->flushed_time = now;
    return report(writer, error);
}

bool trace_writer_mark_time(struct trace_writer *writer, struct error *error) {
    uint64_t now = writer->flushed_time;
    write_block(writer,
                (struct block_header){.table = TABLE_STRINGS, .first_time = now, .last_time = now},
                &(byte_array){0});
    return report(writer, error);
}

bool trace_writer_checkpoint(struct trace_writer *writer, uint64_t now,
                             const struct trace_holding *holdings, size_t count,
                             struct error *error) {
    trace_writer_flush(writer, now, error);
    struct block_header header = {.table = TABLE_CHECKPOINT,
                                  .rows = (uint32_t)count,
                                  .first_time = writer->changes.header.first_time,
                                  .last_time = writer->changes.header.first_time};
    if (count <= FORMAT_MAX_ROWS)
        write_rows(writer, header, holdings);
    return report(writer, error);
}

bool trace_writer_finish(struct trace_writer *writer, uint64_t now, struct error *error) {
    trace_writer_flush(writer, now, error);
    write_block(writer, (struct block_header){.table = TABLE_END, .last_time = now},
                &(byte_array){0});
    return report(writer, error);
}
