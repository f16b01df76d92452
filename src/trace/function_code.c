#include "trace/function_code.h"

#include "base/order.h"

void function_code_clear(struct function_code *code) {
    free(code->ranges.items);
    free(code->bytes.items);
    free(code->places.items);
    free(code->lines.items);
    free(code->targets.items);
    free(code->locations.items);
    interner_clear(&code->texts);
    map_clear(&code->place_numbers);
    *code = (struct function_code){0};
}

static int by_number(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return ORDER_OF(first, second);
}

bool function_code_has_location(const struct function_code *code, const struct trace *trace,
                                uint32_t location) {
    const struct trace_location *row = &trace->locations.items[location];
    return row->module == code->module && function_code_range_at(code, row->address) &&
           (!code->locations.count || bsearch(&location, code->locations.items,
                                              code->locations.count, sizeof location, by_number));
}

const struct code_extent *function_code_range_at(const struct function_code *code,
                                                 uint64_t address) {
    ARRAY_EACH (range, code->ranges)
        if (address - range->address < range->size)
            return range;
    return NULL;
}

uint32_t function_code_place_at(const struct function_code *code, uint64_t address) {
    size_t next = ARRAY_FIRST_ABOVE(code->lines, address, address);
    return next ? code->lines.items[next - 1].place : 0;
}

const char *function_code_target_at(const struct function_code *code, uint64_t address) {
    size_t next = ARRAY_FIRST_ABOVE(code->targets, address, address);
    return next && code->targets.items[next - 1].address == address
               ? code->targets.items[next - 1].name
               : NULL;
}

const char *function_code_keep(struct function_code *code, const char *text) {
    return interner_text(&code->texts, interner_add(&code->texts, text));
}

void function_code_set_name(struct function_code *code, const char *name) {
    code->name = function_code_keep(code, name);
}

void function_code_rename(struct function_code *code, const char *name) {
    function_code_set_name(code, name);
    for (size_t index = 1; index < code->places.count; index++)
        if (!code->places.items[index].parent)
            code->places.items[index].function = code->name;
}

void function_code_add_range(struct function_code *code, uint64_t address, const void *bytes,
                             size_t size) {
    ARRAY_PUSH(code->ranges, {address, size, code->bytes.count});
    bytes_append(&code->bytes, bytes, size);
}

uint32_t function_code_add_place(struct function_code *code, struct code_place place) {
    if (!code->places.count)
        ARRAY_PUSH(code->places, {.function = "", .file = ""});
    place.function = function_code_keep(code, place.function);
    place.file = function_code_keep(code, place.file);
    // Places whose hashes collide take the following keys.
    uint64_t key =
        hash_mix(hash_mix(map_pair(place.parent, place.line)) ^ (uint64_t)place.function) ^
        (uint64_t)place.file;
    for (uint32_t known; (known = (uint32_t)map_get(&code->place_numbers, key)); key++) {
        const struct code_place *other = &code->places.items[known];
        if (other->parent == place.parent && other->line == place.line &&
            other->function == place.function && other->file == place.file)
            return known;
    }
    map_put(&code->place_numbers, key, code->places.count);
    ARRAY_PUSH(code->places, place);
    return (uint32_t)code->places.count - 1;
}

void function_code_add_line(struct function_code *code, uint64_t address, uint32_t place) {
    ARRAY_PUSH(code->lines, {address, place});
}

void function_code_add_target(struct function_code *code, uint64_t address, const char *name) {
    ARRAY_PUSH(code->targets, {address, function_code_keep(code, name)});
}

// Lines and targets both start with their address.
static int by_address(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return ORDER_OF(first, second);
}

static void sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *)) {
    if (count)
        qsort(items, count, size, compare);
}

void function_code_sort(struct function_code *code) {
    sort(code->lines.items, code->lines.count, sizeof *code->lines.items, by_address);
    sort(code->targets.items, code->targets.count, sizeof *code->targets.items, by_address);
    sort(code->locations.items, code->locations.count, sizeof *code->locations.items, by_number);
    size_t kept = 0;
    ARRAY_EACH (line, code->lines)
        if (!kept || (line->address != code->lines.items[kept - 1].address &&
                      line->place != code->lines.items[kept - 1].place))
            code->lines.items[kept++] = *line;
    code->lines.count = kept;
    kept = 0;
    ARRAY_EACH (target, code->targets)
        if (!kept || target->address != code->targets.items[kept - 1].address)
            code->targets.items[kept++] = *target;
    code->targets.count = kept;
}
