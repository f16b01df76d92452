#include "symbols/jit_code.h"

#include <unistd.h>

enum {
    GRANULE = 512,
    MAX_FUNCTIONS = 1 << 21,
    MAX_LINKS = 1 << 23,
    // A granule has room for few functions, so older links than these are of code that is gone.
    OVERLAP_DEPTH = 128,
    USER_ADDRESS_BITS = 56,
};

void jit_code_clear(struct jit_code *code) {
    ARRAY_EACH (function, code->functions) {
        free(function->machine_code.bytes);
        free(function->lines.bytes);
        free(function->inlining.bytes);
        free(function->unwind_table.bytes);
    }
    ARRAY_EACH (placement, code->placements)
        map_clear(&placement->locations);
    free(code->functions.items);
    free(code->placements.items);
    free(code->links.items);
    free(code->replacements.items);
    map_clear(&code->granules);
    arena_clear(&code->names);
    *code = (struct jit_code){0};
}

uint32_t jit_code_add(struct jit_code *code, struct jit_function function, size_t length) {
    code->is_full |= code->functions.count >= MAX_FUNCTIONS;
    if (code->is_full)
        return 0;
    function.name =
        arena_copy(&code->names, function.name, length < JIT_MAX_NAME ? length : JIT_MAX_NAME);
    ARRAY_EXTEND(code->functions, 1);
    ARRAY_PUSH(code->functions, function);
    return (uint32_t)code->functions.count - 1;
}

static bool is_possible(uint64_t start, uint64_t size) {
    return size && size <= JIT_MAX_CODE_SIZE && !(start >> USER_ADDRESS_BITS);
}

// Also gives the latest use of any of them.
static const struct jit_placement *find_overlap(const struct jit_code *code, uint64_t start,
                                                uint64_t end, uint64_t *last_use) {
    const struct jit_placement *newest = NULL;
    for (uint64_t granule = start / GRANULE; granule * GRANULE < end; granule++) {
        uint64_t link = map_get(&code->granules, granule);
        for (int depth = 0; link && depth < OVERLAP_DEPTH; depth++) {
            const struct jit_placement *other =
                &code->placements.items[code->links.items[link].placement];
            link = code->links.items[link].next;
            if (other->start >= end || other->end <= start)
                continue;
            newest = !newest || other > newest ? other : newest;
            *last_use = other->last_use > *last_use ? other->last_use : *last_use;
        }
    }
    return newest;
}

const struct jit_placement *jit_code_overlap(const struct jit_code *code, uint64_t start,
                                             uint64_t size) {
    return is_possible(start, size) ? find_overlap(code, start, start + size, &(uint64_t){0})
                                    : NULL;
}

bool jit_code_place(struct jit_code *code, uint64_t start, uint64_t size, uint32_t function,
                    uint64_t time) {
    if (!is_possible(start, size))
        return false;
    code->is_full |= code->links.count + size / GRANULE >= MAX_LINKS;
    if (code->is_full)
        return true;
    uint64_t last_use = 0;
    bool has_replaced = find_overlap(code, start, start + size, &last_use);
    if (has_replaced)
        ARRAY_PUSH(code->replacements, time);
    code->was_late |= last_use > time;
    ARRAY_EXTEND(code->links, 1);
    for (uint64_t granule = start / GRANULE; granule * GRANULE < start + size; granule++) {
        ARRAY_PUSH(code->links,
                   {(uint32_t)code->placements.count, (uint32_t)map_get(&code->granules, granule)});
        map_put(&code->granules, granule, code->links.count - 1);
    }
    ARRAY_PUSH(code->placements, {.start = start,
                                  .end = start + size,
                                  .time = time,
                                  .function = function,
                                  .has_replaced = has_replaced});
    return true;
}

struct jit_placement *jit_code_find(struct jit_code *code, uint64_t address, uint64_t time) {
    struct jit_placement *found = NULL;
    for (uint64_t link = map_get(&code->granules, address / GRANULE); link;
         link = code->links.items[link].next) {
        struct jit_placement *placement =
            &code->placements.items[code->links.items[link].placement];
        if (address < placement->start || address >= placement->end)
            continue;
        if (placement->function)
            found = placement;
        if (placement->time <= time)
            break;
    }
    if (found && time > found->last_use)
        found->last_use = time;
    return found;
}

const uint8_t *jit_part_read(const struct jit_function *function, struct jit_part *part) {
    if (part->size && !part->bytes) {
        part->bytes = allocate_zeroed(part->size + 1UL, 1);
        if (pread(function->descriptor, part->bytes, part->size, (off_t)part->offset) != part->size)
            part->size = 0;
    }
    return part->size ? part->bytes : NULL;
}
