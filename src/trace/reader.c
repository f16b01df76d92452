#include "trace/reader.h"

#include "base/progress.h"
#include "base/quantity.h"
#include "trace/assembly.h"
#include "trace/columns.h"
#include "trace/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

bool trace_block_malformed(const struct trace *trace, const struct trace_block *block,
                           struct error *error) {
    return error_set(error, "%s is damaged: the block at byte %zu is malformed", trace->name,
                     block->offset);
}

bool trace_block_payload(const struct trace *trace, const struct trace_block *block,
                         byte_array *payload, struct error *error) {
    const struct block_header *header = &block->header;
    ARRAY_RESERVE(*payload, header->size);
    payload->count = header->size;
    progress_add(header->stored_size);
    size_t size =
        ZSTD_decompress(payload->items, header->size, trace->data + block->offset + sizeof *header,
                        header->stored_size);
    return size == header->size || trace_block_malformed(trace, block, error);
}

bool trace_is_recording(const void *start, size_t size) {
    size_t compared = size < strlen(FORMAT_MAGIC) ? size : strlen(FORMAT_MAGIC);
    return size && memcmp(start, FORMAT_MAGIC, compared) == 0;
}

static bool map_file(struct trace *trace, int descriptor, struct error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_set(error, "cannot read %s: %m", trace->name);
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data != MAP_FAILED) {
        trace->data = data;
        trace->size = (size_t)status.st_size;
    } else if (status.st_size == 0) {
        error_set(error, "%s is empty, not a wick recording", trace->name);
    } else {
        error_set(error, "cannot read %s: %m", trace->name);
    }
    return data != MAP_FAILED;
}

static bool read_header(struct trace *trace, struct error *error) {
    struct file_header header;
    if (!trace_is_recording(trace->data, trace->size))
        return error_set(error, "%s is not a wick recording", trace->name);
    if (trace->size < sizeof header)
        return error_set(error, "%s is cut off inside its header and holds no data", trace->name);
    memcpy(&header, trace->data, sizeof header);
    trace->version = header.version;
    if (header.version == 0 || header.reserved)
        return error_set(error, "%s is damaged: its header is malformed", trace->name);
    if (header.version > FORMAT_VERSION)
        return error_set(error, "%s has format %u, and this wick reads up to %d: use a newer wick",
                         trace->name, header.version, FORMAT_VERSION);
    return true;
}

enum block_outcome {
    BLOCK_READ,
    BLOCK_CUT,
    BLOCK_DAMAGED,
    BLOCK_TOO_NEW,
};

static enum block_outcome bad_checksum(const struct trace *trace, size_t offset,
                                       struct error *error) {
    error_set(error, "%s is damaged: the block at byte %zu fails its checksum", trace->name,
              offset);
    return BLOCK_DAMAGED;
}

static bool has_checksum(const struct block_header *header) {
    return header->header_checksum ==
           XXH3_64bits(header, offsetof(struct block_header, header_checksum));
}

static bool breaks_limits(const struct block_header *header) {
    return header->size > FORMAT_MAX_PAYLOAD || header->rows > FORMAT_MAX_ROWS ||
           header->rows > header->size;
}

static uint64_t decoded_size(const struct block_header *header) {
    const struct schema *schema = schema_of(header->table);
    uint64_t as_rows = schema ? (uint64_t)header->rows * schema->row_size : 0;
    return as_rows > header->size ? as_rows : header->size;
}

// By the headers alone, so that a refusal costs nothing. Memory changes are read a block at a time,
// and a loop's are as regular as any made up, so only the largest block of those counts.
static bool check_expansion(const struct trace *trace, struct error *error) {
    uint64_t total = 0, largest_changes = 0;
    struct block_header header;
    for (size_t offset = sizeof(struct file_header); offset + sizeof header <= trace->size;
         offset += sizeof header + header.stored_size) {
        memcpy(&header, trace->data + offset, sizeof header);
        if (!has_checksum(&header) || breaks_limits(&header))
            break; // read_blocks says what is wrong
        if (header.table != TABLE_MEMORY)
            total += decoded_size(&header);
        else if (header.size > largest_changes)
            largest_changes = header.size;
    }
    total += largest_changes;
    uint64_t limit = FORMAT_FREE_EXPANSION + (uint64_t)FORMAT_MAX_EXPANSION * trace->size;
    return total <= limit ||
           error_set(error, "%s would expand to %s, and the limit for a file of its size is %s",
                     trace->name, quantity_format(total, QUANTITY_BYTES).text,
                     quantity_format(limit, QUANTITY_BYTES).text);
}

static enum block_outcome verify_block(const struct trace *trace, struct trace_block *block,
                                       struct error *error) {
    struct block_header *header = &block->header;
    size_t available = trace->size - block->offset;
    if (available < sizeof *header)
        return BLOCK_CUT;
    memcpy(header, trace->data + block->offset, sizeof *header);
    if (!has_checksum(header))
        return bad_checksum(trace, block->offset, error);
    if (available - sizeof *header < header->stored_size)
        return BLOCK_CUT;
    if (header->payload_checksum !=
        XXH3_64bits(trace->data + block->offset + sizeof *header, header->stored_size))
        return bad_checksum(trace, block->offset, error);
    if (breaks_limits(header) || header->kind >= trace->kinds.count || trace->complete) {
        trace_block_malformed(trace, block, error);
        return BLOCK_DAMAGED;
    }
    return BLOCK_READ;
}

static enum block_outcome read_block(struct trace *trace, struct trace_block *block,
                                     struct error *error) {
    enum block_outcome outcome = verify_block(trace, block, error);
    if (outcome != BLOCK_READ)
        return outcome;
    const struct block_header *header = &block->header;
    bool is_known = schema_of(header->table);
    if (!is_known && header->flags & BLOCK_REQUIRED) {
        error_set(error, "%s holds data that this wick cannot read (table %u): use a newer wick",
                  trace->name, header->table);
        return BLOCK_TOO_NEW;
    }
    if (is_known && header->table < TABLE_LIMIT && !tables_load(trace, block, error))
        return BLOCK_DAMAGED;
    ARRAY_PUSH(trace->blocks, *block);
    trace->complete = header->table == TABLE_END;
    if (header->last_time > trace->end_time)
        trace->end_time = header->last_time;
    return BLOCK_READ;
}

static bool read_blocks(struct trace *trace, bool salvage, struct error *error) {
    struct trace_block block = {.offset = sizeof(struct file_header)};
    enum block_outcome outcome;
    while ((outcome = read_block(trace, &block, error)) == BLOCK_READ)
        block.offset += sizeof block.header + block.header.stored_size;
    if (outcome != BLOCK_DAMAGED)
        return outcome == BLOCK_CUT;
    trace->damage = allocate_copy(error->message);
    trace->complete = false;
    return salvage || error_set(error, "%s (--salvage reads what lies before it)", trace->damage);
}

struct trace *trace_open(const char *path, bool salvage, struct error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "cannot read %s: %m", path);
        return NULL;
    }
    struct trace *trace = trace_open_descriptor(descriptor, path, salvage, error);
    close(descriptor);
    return trace;
}

struct trace *trace_open_descriptor(int descriptor, const char *name, bool salvage,
                                    struct error *error) {
    struct trace *trace = trace_create(name);
    if (!map_file(trace, descriptor, error) || !read_header(trace, error) ||
        !check_expansion(trace, error) || !read_blocks(trace, salvage, error)) {
        trace_close(trace);
        return NULL;
    }
    tables_finish(trace);
    return trace;
}

static void release(struct trace *trace) {
    struct trace_attachment *attachment = trace->attachment;
    if (attachment)
        attachment->release(attachment);
    ARRAY_EACH (events, trace->event_arrays)
        free(*events);
    free(trace->event_arrays.items);
    free(trace->blocks.items);
    free(trace->name);
}

void trace_close(struct trace *trace) {
    if (!trace)
        return;
    if (trace->import.base)
        release(trace->import.base);
    free(trace->import.base);
    release(trace);
    if (trace->data)
        munmap((void *)trace->data, trace->size);
    tables_destroy(trace);
    free(trace->damage);
    free(trace);
}

void trace_attach(const struct trace *trace, struct trace_attachment *attachment) {
    struct trace_attachment *none = NULL;
    if (!atomic_compare_exchange_strong(&((struct trace *)trace)->attachment, &none, attachment))
        attachment->release(attachment);
}

const struct trace_property *trace_find_property(const struct trace *trace, const char *name) {
    for (size_t row = trace->properties.count - 1; row > 0; row--)
        if (strcmp(trace_text(trace, trace->properties.items[row].name), name) == 0)
            return &trace->properties.items[row];
    return NULL;
}

const char *trace_property_text(const struct trace *trace, const char *name,
                                const char *otherwise) {
    const struct trace_property *property = trace_find_property(trace, name);
    return property ? trace_text(trace, property->text) : otherwise;
}

uint32_t trace_find_kind(const struct trace *trace, const char *name) {
    for (uint32_t kind = 1; kind < trace->kinds.count; kind++)
        if (strcmp(trace_text(trace, trace->kinds.items[kind].name), name) == 0)
            return kind;
    return 0;
}

const char *trace_block_name(const struct trace *trace, const struct trace_block *block) {
    if (block->header.table == TABLE_EVENTS)
        return trace_text(trace, trace->kinds.items[block->header.kind].name);
    const struct schema *schema = schema_of(block->header.table);
    return schema ? schema->name : "unknown";
}
