#include "formats/pprof/pprof_tables.h"

#include "base/text.h"
#include "symbols/demangle.h"

#include <inttypes.h>

struct pprof_tables pprof_tables_make(struct import *import, const Pprof__Profile *profile) {
    struct pprof_tables tables = {.import = import, .profile = profile};
    for (size_t index = 0; index < profile->n_mappings; index++)
        map_put(&tables.mappings, profile->mappings[index]->id, (uint64_t)profile->mappings[index]);
    for (size_t index = 0; index < profile->n_functions; index++)
        map_put(&tables.functions, profile->functions[index]->id,
                (uint64_t)profile->functions[index]);
    for (size_t index = 0; index < profile->n_locations; index++)
        map_put(&tables.locations, profile->locations[index]->id,
                (uint64_t)profile->locations[index]);
    return tables;
}

void pprof_tables_clear(struct pprof_tables *tables) {
    map_clear(&tables->mappings);
    map_clear(&tables->functions);
    map_clear(&tables->locations);
    map_clear(&tables->first_frames);
    free(tables->frames.items);
}

static void miss(struct pprof_tables *tables, const char *what, uint64_t id) {
    if (!tables->missing) {
        tables->missing = what;
        tables->missing_id = id;
    }
}

struct slice pprof_text(struct pprof_tables *tables, int64_t index) {
    if ((uint64_t)index >= tables->profile->n_strings) {
        miss(tables, "string", (uint64_t)index);
        return slice_of("");
    }
    ProtobufCBinaryData text = tables->profile->strings[index];
    return text.len ? (struct slice){(const char *)text.data, text.len} : slice_of("");
}

static const void *follow(struct pprof_tables *tables, const struct map *map, const char *what,
                          uint64_t id) {
    const void *message = map_get_pointer(map, id);
    if (!message)
        miss(tables, what, id);
    return message;
}

static const char *copy_text(struct pprof_tables *tables, struct arena *arena, int64_t index) {
    struct slice text = pprof_text(tables, index);
    return arena_copy(arena, text.text, text.length);
}

static enum trace_frame_type type_of_module(const char *path) {
    static const char *const kernel[] = {"\\[kernel*", "*vmlinux", "*.ko", "*.ko.[xgz]*", NULL};
    static const char *const jit[] = {"\\[jit]", "\\[generated]", "*/perf-*.map", "*/jit-*.dump",
                                      NULL};
    if (text_matches_any(path, kernel))
        return FRAME_KERNEL;
    return text_matches_any(path, jit) ? FRAME_JIT : FRAME_NATIVE;
}

// A name that only repeats the symbol has not been demangled yet.
static const char *name_of(struct pprof_tables *tables, struct arena *arena,
                           const Pprof__Function *function) {
    const char *name = copy_text(tables, arena, function->name);
    const char *symbol = copy_text(tables, arena, function->symbol);
    if (*name && strcmp(name, symbol) != 0)
        return name;
    return is_mangled(symbol) ? demangle(arena, symbol) : symbol;
}

static void add_unnamed(struct pprof_tables *tables, const Pprof__Location *location,
                        const Pprof__Mapping *mapping, struct import_frame frame) {
    char *name = frame.module.length
                     ? allocate_format("%s+0x%" PRIx64, basename(frame.module.text),
                                       location->address - mapping->start + mapping->file_offset)
                     : allocate_format("0x%" PRIx64, location->address);
    frame.function = slice_of(name);
    frame.type = frame.type == FRAME_NATIVE ? FRAME_UNNAMED : frame.type;
    ARRAY_PUSH(tables->frames, import_frame(tables->import, &frame));
    tables->unnamed_count++;
    free(name);
}

static void add_frames(struct pprof_tables *tables, const Pprof__Location *location) {
    static const Pprof__Mapping no_mapping = PPROF__MAPPING__INIT;
    static const Pprof__Function no_function = PPROF__FUNCTION__INIT;
    // pprof itself puts up with a mapping that is missing.
    const Pprof__Mapping *mapping = map_get_pointer(&tables->mappings, location->mapping_id);
    mapping = mapping ? mapping : &no_mapping;
    struct arena arena = {0};
    struct import_frame frame = {.module = slice_of(copy_text(tables, &arena, mapping->path))};
    frame.type = type_of_module(frame.module.text);
    if (!location->n_lines)
        add_unnamed(tables, location, mapping, frame);
    for (size_t index = location->n_lines; index--; frame.type = FRAME_INLINED) {
        const Pprof__Line *line = location->lines[index];
        const Pprof__Function *function =
            line->function_id ? follow(tables, &tables->functions, "function", line->function_id)
                              : NULL;
        function = function ? function : &no_function;
        frame.function = slice_of(name_of(tables, &arena, function));
        frame.file = pprof_text(tables, function->file);
        frame.line = line->number > 0 && line->number <= UINT32_MAX ? (uint32_t)line->number : 0;
        if (frame.function.length)
            ARRAY_PUSH(tables->frames, import_frame(tables->import, &frame));
        else
            add_unnamed(tables, location, mapping, frame);
    }
    arena_clear(&arena);
}

static const uint32_t *frames_of(struct pprof_tables *tables, uint64_t id) {
    if (!map_get(&tables->first_frames, id)) {
        map_put(&tables->first_frames, id, tables->frames.count + 1);
        const Pprof__Location *location = follow(tables, &tables->locations, "location", id);
        if (location)
            add_frames(tables, location);
        ARRAY_PUSH(tables->frames, 0);
    }
    return &tables->frames.items[map_get(&tables->first_frames, id) - 1];
}

static bool is_process(struct pprof_tables *tables, uint64_t id, struct slice process) {
    const Pprof__Location *location = map_get_pointer(&tables->locations, id);
    if (!process.length || !location || location->mapping_id || location->n_lines != 1)
        return false;
    const Pprof__Function *function =
        map_get_pointer(&tables->functions, location->lines[0]->function_id);
    return function && import_string(tables->import, pprof_text(tables, function->name)) ==
                           import_string(tables->import, process);
}

uint32_t pprof_stack(struct pprof_tables *tables, const Pprof__Sample *sample,
                     struct slice process) {
    struct import *import = tables->import;
    size_t left = sample->n_location_ids;
    if (!left)
        return import_stack(import, 0,
                            import_named_frame(import, slice_of(MARKER_UNKNOWN), FRAME_MARKER));
    uint32_t stack = 0;
    if (is_process(tables, sample->location_ids[left - 1], process)) {
        stack = import_stack(import, 0, import_named_frame(import, process, FRAME_PROCESS));
        left--;
    }
    while (left--)
        for (const uint32_t *frame = frames_of(tables, sample->location_ids[left]); *frame; frame++)
            stack = import_stack(import, stack, *frame);
    return stack;
}

bool pprof_tables_check(const struct pprof_tables *tables, struct error *error) {
    if (tables->missing)
        return error_set(error, "it is cut off or damaged: its %s %" PRIu64 " is missing",
                         tables->missing, tables->missing_id);
    if (tables->unnamed_count)
        import_note(tables->import,
                    "%s address%s no name; 'pprof -proto PROGRAM FILE' writes a profile with names",
                    quantity_format(tables->unnamed_count, QUANTITY_COUNT).text,
                    tables->unnamed_count == 1 ? " has" : "es have");
    return true;
}
