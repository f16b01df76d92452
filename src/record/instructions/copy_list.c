#include "record/instructions/copy_list.h"

#include "base/order.h"
#include "wire/copies.h"

enum {
    CODE_ALIGNMENT = 64
};

struct layout {
    byte_array bytes;
    struct wire_copies header;
    ARRAY(struct wire_copy) copies;
    ARRAY(struct copy_alias) aliases;
    ARRAY(struct copy_patch) detours;
};

static struct wire_span add_span(byte_array *bytes, const void *items, size_t count, size_t size) {
    ARRAY_EXTEND(*bytes, (bytes->count + sizeof(uint64_t) - 1) & -sizeof(uint64_t));
    struct wire_span span = {(uint32_t)bytes->count, (uint32_t)count};
    bytes_append(bytes, items, count * size);
    return span;
}

#define ADD_ARRAY(bytes, array) add_span(bytes, (array).items, (array).count, sizeof *(array).items)

static void include(struct wire_copies *header, uint64_t lowest, uint64_t highest) {
    header->lowest = lowest < header->lowest ? lowest : header->lowest;
    header->highest = highest > header->highest ? highest : header->highest;
}

static struct wire_span add_parts(struct layout *layout, const struct counting_copy *copy) {
    ARRAY(struct wire_copy_part) parts = {0};
    ARRAY_EACH (part, copy->parts) {
        ARRAY_PUSH(parts, {part->address, add_span(&layout->bytes, part->bytes, part->size, 1)});
        include(&layout->header, part->address, part->address + part->size);
    }
    struct wire_span span = ADD_ARRAY(&layout->bytes, parts);
    free(parts.items);
    return span;
}

static void add_copy(struct layout *layout, const struct counting_copy *copy, size_t number) {
    struct wire_copy row = {.number = (uint32_t)number,
                            .offset = (uint32_t)layout->header.code_size};
    row.bytes = ADD_ARRAY(&layout->bytes, copy->bytes);
    row.parts = add_parts(layout, copy);
    row.fixups = ADD_ARRAY(&layout->bytes, copy->fixups);
    row.patches = ADD_ARRAY(&layout->bytes, copy->patches);
    ARRAY_PUSH(layout->copies, row);
    ARRAY_EACH (alias, copy->aliases)
        ARRAY_PUSH(layout->aliases, {alias->original, row.offset + alias->offset, alias->depth,
                                     alias->stop_counter});
    ARRAY_EACH (patch, copy->patches) {
        if (patch->original != patch->address)
            ARRAY_PUSH(layout->detours, *patch);
        include(&layout->header, patch->address, patch->address);
    }
    include(&layout->header, copy->lowest, copy->highest);
    layout->header.code_size += (copy->bytes.count + CODE_ALIGNMENT - 1) & -(size_t)CODE_ALIGNMENT;
}

static int by_address(const void *left, const void *right) {
    uint64_t first = ((const struct copy_patch *)left)->address;
    uint64_t second = ((const struct copy_patch *)right)->address;
    return ORDER_OF(first, second);
}

byte_array copy_list_make(const struct copy_catalog *catalog, size_t first) {
    struct layout layout = {.header.lowest = UINT64_MAX};
    ARRAY_EXTEND(layout.bytes, sizeof layout.header);
    for (size_t number = first; number < catalog->functions.count; number++)
        add_copy(&layout, &catalog->functions.items[number].copy, number);
    ARRAY_SORT(layout.detours, by_address);
    layout.header.copies = ADD_ARRAY(&layout.bytes, layout.copies);
    layout.header.aliases = ADD_ARRAY(&layout.bytes, layout.aliases);
    layout.header.detours = ADD_ARRAY(&layout.bytes, layout.detours);
    memcpy(layout.bytes.items, &layout.header, sizeof layout.header);
    free(layout.copies.items);
    free(layout.aliases.items);
    free(layout.detours.items);
    return layout.bytes;
}
