#include "symbols/function_reader.h"

#include "symbols/demangle.h"
#include "symbols/function_ranges.h"
#include "symbols/instruction_walk.h"
#include "symbols/object.h"

#include <inttypes.h>
#include <stdio.h>

uint32_t function_reader_add_frames(struct function_code *code, struct named_frames frames) {
    uint32_t place = 0;
    for (size_t index = 0; index < frames.count && index < CODE_MOST_DEPTH; index++) {
        const struct named_frame *frame = &frames.frames[index];
        place = function_code_add_place(
            code, (struct code_place){place, frame->function, frame->file, frame->line});
    }
    return place;
}

static void add_target(struct function_code *code, uint64_t target, const char *symbol,
                       const char *suffix) {
    struct arena text = {0};
    char *name = allocate_format("%s%s", demangle(&text, symbol), suffix);
    function_code_add_target(code, target, name);
    free(name);
    arena_clear(&text);
}

static void name_target(const struct namer_tables *tables, uint64_t address, uint64_t target,
                        struct function_code *code) {
    const char *import = plt_find(tables->plt, tables->symbols, address);
    const struct symbol *symbol = import ? NULL : symbol_table_find(tables->symbols, address);
    const struct range *range = ranges_find(&tables->symbols->ranges, address);
    char offset[sizeof "+0x" + 16] = "";
    if (range && range->start != address)
        snprintf(offset, sizeof offset, "+0x%" PRIx64, address - range->start);
    if (import)
        add_target(code, target, import, "@plt");
    else if (symbol)
        add_target(code, target, symbol->text, offset);
}

void function_reader_name_target(struct namer *namer, struct image *image, uint64_t address,
                                 uint64_t target, struct function_code *code) {
    struct namer_tables tables = namer_tables(namer, image);
    if (tables.symbols)
        name_target(&tables, address, target, code);
}

static void name_reference(const struct namer_tables *tables, const range_table *relocations,
                           const struct instruction_walk *walk, struct function_code *code) {
    const struct range *relocation = ranges_before(relocations, walk->address + walk->size - 1);
    const char *import = walk->reference == REFERS_TO_MEMORY
                             ? plt_find_slot(tables->plt, tables->symbols, walk->target)
                             : NULL;
    if (relocation && relocation->start >= walk->address)
        add_target(code, walk->target, (const char *)relocation->value, "");
    else if (import)
        add_target(code, walk->target, import, "@got");
    else
        name_target(tables, walk->target, walk->target, code);
}

static bool are_same(struct named_frames frames, const struct function_code *code, uint32_t place) {
    size_t index = frames.count;
    for (; index && place; place = code->places.items[place].parent) {
        const struct named_frame *frame = &frames.frames[--index];
        const struct code_place *known = &code->places.items[place];
        if (frame->line != known->line || strcmp(frame->file, known->file) != 0 ||
            strcmp(frame->function, known->function) != 0)
            return false;
    }
    return !index && !place;
}

static void describe(struct namer *namer, struct image *image, const struct namer_tables *tables,
                     struct function_code *code) {
    range_table relocations = {0};
    struct map named = {0};
    if (image->is_object)
        object_list_references(image, &relocations);
    uint32_t place = 0;
    for (struct instruction_walk walk = {.code = code}; instruction_walk_next(&walk);) {
        if (tables->debug_info) {
            struct named_frames frames = namer_name(namer, image, walk.address);
            if (!are_same(frames, code, place))
                place = function_reader_add_frames(code, frames);
            function_code_add_line(code, walk.address, place);
        }
        if (!walk.reference || map_get(&named, walk.target) ||
            (walk.reference == REFERS_BY_JUMP && function_code_range_at(code, walk.target)))
            continue;
        map_put(&named, walk.target, true);
        name_reference(tables, &relocations, &walk, code);
    }
    map_clear(&named);
    free(relocations.items);
}

bool function_reader_read(struct namer *namer, struct image *image, uint64_t address,
                          struct function_code *code) {
    struct namer_tables tables = namer_tables(namer, image);
    if (!tables.symbols || (!code->ranges.count && !function_ranges_find(&tables, address, code)))
        return false;
    function_code_set_name(code,
                           namer_name(namer, image, code->ranges.items->address).frames->function);
    describe(namer, image, &tables, code);
    function_code_sort(code);
    return !image_was_overwritten(image);
}
