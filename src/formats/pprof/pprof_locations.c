#include "formats/pprof/pprof_locations.h"

#include "base/map.h"

struct mapping {
    const char *path, *build_id;
    uint64_t end; // past the highest address in use; zero if there is none
    bool has_lines;
};

struct pprof_locations {
    const struct trace *trace;
    struct pprof_stream *stream;
    struct map functions; // by name and file
    struct map runs;      // of locations: by the run inside, and the next location outward
    ARRAY(bool) written_runs;
    ARRAY(struct mapping) mappings; // by module, and then the two for frames without one
    ARRAY(uint32_t) run;
};

// With no symbol, pprof takes the name as it is, and does not cut off its parameters.
static uint64_t add_function(struct pprof_locations *writer, const struct trace_frame *frame) {
    uint64_t key = map_pair(frame->function, frame->file);
    uint64_t id = map_get(&writer->functions, key);
    if (id)
        return id;
    const char *name = trace_text(writer->trace, frame->function);
    Pprof__Function function = {PPROF_MESSAGE(function), .id = writer->functions.count + 1};
    function.name = pprof_stream_string(writer->stream, *name ? name : MARKER_UNKNOWN);
    function.file = pprof_stream_string(writer->stream, trace_text(writer->trace, frame->file));
    PPROF_WRITE(writer->stream, .n_functions = 1, .functions = &(Pprof__Function *){&function});
    map_put(&writer->functions, key, function.id);
    return function.id;
}

static const struct trace_frame *outer_frame(const struct trace *trace, uint32_t location) {
    return &trace->frames.items[trace->frames_of[location].first];
}

static uint32_t mapping_of(const struct trace *trace, uint32_t location) {
    uint32_t module = trace->locations.items[location].module;
    uint32_t type = outer_frame(trace, location)->type;
    if (module || (type != FRAME_KERNEL && type != FRAME_JIT))
        return module;
    return (uint32_t)trace->modules.count + (type == FRAME_JIT);
}

static void write_location(struct pprof_locations *writer, uint64_t id, const uint32_t *run,
                           size_t count) {
    const struct trace *trace = writer->trace;
    Pprof__Location location = {PPROF_MESSAGE(location), .id = id,
                                .mapping_id = mapping_of(trace, run[count - 1]),
                                .address = trace->locations.items[run[count - 1]].address};
    struct mapping *mapping = &writer->mappings.items[location.mapping_id];
    if (location.address >= mapping->end)
        mapping->end = quantity_add(location.address, 1);
    ARRAY(Pprof__Line) lines = {0};
    for (size_t index = 0; index < count; index++) {
        struct trace_frame_range range = trace->frames_of[run[index]];
        while (range.count--) {
            const struct trace_frame *frame = &trace->frames.items[range.first + range.count];
            ARRAY_PUSH(lines, {PPROF_MESSAGE(line), .function_id = add_function(writer, frame),
                               .number = frame->line});
            mapping->has_lines |= frame->line != 0;
        }
    }
    location.lines = allocate_zeroed(lines.count, sizeof *location.lines);
    ARRAY_EACH (line, lines)
        location.lines[location.n_lines++] = line;
    PPROF_WRITE(writer->stream, .n_locations = 1, .locations = &(Pprof__Location *){&location});
    free(location.lines);
    free(lines.items);
}

// An imported inlined frame has a location of its own, where pprof wants it in its caller's. So one
// of pprof's locations is a run of ours.
uint64_t pprof_locations_add(struct pprof_locations *writer, uint32_t *stack) {
    const struct trace *trace = writer->trace;
    uint64_t id = 0;
    uint32_t location;
    writer->run.count = 0;
    do {
        location = trace->stacks.items[*stack].location;
        *stack = trace->stacks.items[*stack].parent;
        ARRAY_PUSH(writer->run, location);
        id = map_number(&writer->runs, map_pair((uint32_t)id, location));
    } while (*stack && outer_frame(trace, location)->type == FRAME_INLINED);
    ARRAY_EXTEND(writer->written_runs, id + 1);
    if (!writer->written_runs.items[id])
        write_location(writer, id, writer->run.items, writer->run.count);
    writer->written_runs.items[id] = true;
    return id;
}

// Its id is one that no run gets.
uint64_t pprof_locations_add_process(struct pprof_locations *writer, trace_string name) {
    uint64_t key = map_pair(UINT32_MAX, name);
    uint64_t id = map_get(&writer->runs, key);
    if (id)
        return id;
    id = map_number(&writer->runs, key);
    Pprof__Line line = {PPROF_MESSAGE(line), .function_id = add_function(
                                                 writer, &(struct trace_frame){.function = name})};
    Pprof__Location location = {PPROF_MESSAGE(location), .id = id, .n_lines = 1,
                                .lines = &(Pprof__Line *){&line}};
    PPROF_WRITE(writer->stream, .n_locations = 1, .locations = &(Pprof__Location *){&location});
    return id;
}

static void list_mappings(struct pprof_locations *writer) {
    ARRAY_EACH (module, writer->trace->modules)
        ARRAY_PUSH(writer->mappings, {.path = trace_text(writer->trace, module->path),
                                      .build_id = trace_text(writer->trace, module->build_id)});
    ARRAY_PUSH(writer->mappings, {.path = PPROF_KERNEL_MODULE, .build_id = ""});
    ARRAY_PUSH(writer->mappings, {.path = PPROF_JIT_MODULE, .build_id = ""});
}

static bool is_program(const char *path) {
    return *path == '/' && !strstr(basename(path), ".so");
}

// Addresses are those of each module's file, so every mapping starts at zero.
static void write_mappings(struct pprof_locations *writer, bool of_programs) {
    for (size_t id = 1; id < writer->mappings.count; id++) {
        const struct mapping *row = &writer->mappings.items[id];
        if (!row->end || is_program(row->path) != of_programs)
            continue;
        Pprof__Mapping mapping = {PPROF_MESSAGE(mapping), .id = id, .end = row->end,
                                  .has_functions = true};
        mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = row->has_lines;
        mapping.path = pprof_stream_string(writer->stream, row->path);
        mapping.build_id = pprof_stream_string(writer->stream, row->build_id);
        PPROF_WRITE(writer->stream, .n_mappings = 1, .mappings = &(Pprof__Mapping *){&mapping});
    }
}

struct pprof_locations *pprof_locations_open(const struct trace *trace,
                                             struct pprof_stream *stream) {
    struct pprof_locations *writer = allocate_zeroed(1, sizeof *writer);
    *writer = (struct pprof_locations){.trace = trace, .stream = stream};
    list_mappings(writer);
    return writer;
}

void pprof_locations_close(struct pprof_locations *writer) {
    write_mappings(writer, true); // the first is taken for the program
    write_mappings(writer, false);
    map_clear(&writer->functions);
    map_clear(&writer->runs);
    free(writer->written_runs.items);
    free(writer->mappings.items);
    free(writer->run.items);
    free(writer);
}
