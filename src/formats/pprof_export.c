// Writes one kind as a gzipped pprof profile.
//
// Messages that follow each other merge into one, so each sample, location and function is written
// as a profile of its own. Memory then follows the tree of stacks, not the sum of their depths.
#include "base/text.h"
#include "formats/exporter.h"
#include "formats/pprof.h"
#include "query/kinds.h"

#include <ctype.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MOST_LABELS = 6,
};

struct mapping {
    const char *path, *build_id;
    uint64_t end; // past the highest address in use; zero if there is none
    bool has_lines;
};

struct pprof_writer {
    const struct trace *trace;
    const struct profile *profile;
    FILE *stream;
    z_stream gzip;
    byte_array packed;
    bool has_counts; // as a first value

    struct interner strings;
    struct map functions; // by name and file
    struct map runs;      // of locations: by the run inside, and the next location outward
    ARRAY(bool) written_runs;
    ARRAY(struct mapping) mappings; // by module, and then the two for frames without one
    ARRAY(uint32_t) run;
    ARRAY(uint64_t) location_ids;
};

static void deflate_bytes(struct pprof_writer *writer, size_t size, int flush) {
    uint8_t buffer[1 << 14];
    writer->gzip.next_in = writer->packed.items;
    writer->gzip.avail_in = (uInt)size;
    do {
        writer->gzip.next_out = buffer;
        writer->gzip.avail_out = sizeof buffer;
        deflate(&writer->gzip, flush);
        fwrite(buffer, 1, sizeof buffer - writer->gzip.avail_out, writer->stream);
    } while (!writer->gzip.avail_out);
}

static void write_part(struct pprof_writer *writer, const Pprof__Profile *part) {
    ARRAY_RESERVE(writer->packed, pprof__profile__get_packed_size(part));
    deflate_bytes(writer, pprof__profile__pack(part, writer->packed.items), Z_NO_FLUSH);
}

#define MESSAGE(type) .base = PROTOBUF_C_MESSAGE_INIT(&pprof__##type##__descriptor)
#define WRITE_PART(writer, ...) write_part(writer, &(Pprof__Profile){MESSAGE(profile), __VA_ARGS__})

// Strict readers refuse a whole profile for one text that is not UTF-8.
static uint32_t add_string(struct pprof_writer *writer, const char *text) {
    char *valid = text_valid(text);
    uint32_t index = interner_add(&writer->strings, valid);
    free(valid);
    return index;
}

static uint32_t add_trace_string(struct pprof_writer *writer, trace_string string) {
    return add_string(writer, trace_text(writer->trace, string));
}

// Pyroscope and Parca join these names with colons into the name of a series.
static Pprof__ValueType value_type(struct pprof_writer *writer, const char *name,
                                   enum quantity_unit unit) {
    char *word = allocate_copy(name);
    for (char *next = word; *next; next++)
        *next = isalnum((unsigned char)*next) ? *next : '_';
    Pprof__ValueType type = {MESSAGE(value_type), .name = add_string(writer, word)};
    type.unit = add_string(writer, pprof_unit_name(unit));
    free(word);
    return type;
}

struct type_names {
    const char *kind, *count, *value, *period;
};

// Those of Go's own profiles, by which Pyroscope and Parca tell what they were given.
static struct type_names type_names_of(const struct profile *profile) {
    static const struct type_names known[] = {
        {KIND_CPU, "samples", "cpu", "cpu"},
        {KIND_ALLOC, "alloc_objects", "alloc_space", "space"},
        {KIND_LIVE, "inuse_objects", "inuse_space", "space"},
        {KIND_PEAK, "peak_inuse_objects", "peak_inuse_space", "space"},
    };
    for (size_t row = 0; row < COUNT_OF(known); row++)
        if (!strcmp(profile->kind, known[row].kind) || !strcmp(profile->kind, known[row].value))
            return known[row];
    return (struct type_names){profile->kind, profile->counted, profile->kind, profile->kind};
}

static bool counts_differ(const struct profile *profile) {
    ARRAY_EACH (entry, profile->entries)
        if (entry->count && entry->count != entry->value)
            return true;
    return false;
}

static int64_t sampling_period(const struct profile *profile) {
    const struct trace_property *frequency =
        trace_find_property(profile->trace, PROPERTY_FREQUENCY);
    bool is_timed = !strcmp(profile->kind, KIND_CPU) && frequency && frequency->number;
    return is_timed ? (int64_t)(1000000000 / frequency->number) : 1;
}

static void write_types(struct pprof_writer *writer, enum quantity_unit unit_of_kind) {
    const struct profile *profile = writer->profile;
    struct type_names names = type_names_of(profile);
    writer->has_counts = profile->count && strcmp(names.count, names.value) != 0 &&
                         (!quantity_is_count(profile->unit) || counts_differ(profile));
    Pprof__ValueType count = value_type(writer, names.count, QUANTITY_COUNT);
    Pprof__ValueType value =
        profile->weighs_count ? count : value_type(writer, names.value, profile->unit);
    Pprof__ValueType period = value_type(writer, names.period, unit_of_kind);
    Pprof__ValueType *types[] = {&count, &value};
    WRITE_PART(writer, .n_sample_types = 1 + writer->has_counts,
               .sample_types = types + !writer->has_counts, .default_type_name = value.name,
               .period_type = &period, .period = sampling_period(profile));
}

static void write_times(struct pprof_writer *writer, const struct selection *selection) {
    const struct trace_property *origin = trace_find_property(writer->trace, PROPERTY_START_TIME);
    uint64_t start = selection->from > selection->start ? selection->from : selection->start;
    uint64_t end = selection->to < selection->end ? selection->to : selection->end;
    if (!trace_has_times(writer->trace))
        return;
    WRITE_PART(writer, .start_time = origin ? (int64_t)(origin->number + start) : 0,
               .duration = end > start ? (int64_t)(end - start) : 0);
}

static void write_comment(struct pprof_writer *writer, const char *prefix, const char *text) {
    char *comment = allocate_format("%s%s", prefix, text);
    WRITE_PART(writer, .n_comments = 1, .comments = &(int64_t){add_string(writer, comment)});
    free(comment);
}

// A view of an imported file also names its other kinds, which this profile will not have.
static void write_comments(struct pprof_writer *writer, const struct selection *selection) {
    struct caveats caveats = trace_is_imported(writer->trace)
                                 ? caveats_make(selection, NULL)
                                 : caveats_of_profile(selection, writer->profile);
    const struct trace_property *command = trace_find_property(writer->trace, PROPERTY_COMMAND);
    if (command)
        write_comment(writer, "", trace_text(writer->trace, command->text));
    ARRAY_EACH (caveat, caveats.lines.texts)
        write_comment(writer, PPROF_NOTE, *caveat);
    caveats_clear(&caveats);
}

// With no symbol, pprof takes the name as it is, and does not cut off its parameters.
static uint64_t add_function(struct pprof_writer *writer, const struct trace_frame *frame) {
    uint64_t key = map_pair(frame->function, frame->file);
    uint64_t id = map_get(&writer->functions, key);
    if (id)
        return id;
    const char *name = trace_text(writer->trace, frame->function);
    Pprof__Function function = {MESSAGE(function), .id = writer->functions.count + 1};
    function.name = add_string(writer, *name ? name : MARKER_UNKNOWN);
    function.file = add_trace_string(writer, frame->file);
    WRITE_PART(writer, .n_functions = 1, .functions = &(Pprof__Function *){&function});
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

static void write_location(struct pprof_writer *writer, uint64_t id, const uint32_t *run,
                           size_t count) {
    const struct trace *trace = writer->trace;
    Pprof__Location location = {MESSAGE(location), .id = id,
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
            ARRAY_PUSH(lines, {MESSAGE(line), .function_id = add_function(writer, frame),
                               .number = frame->line});
            mapping->has_lines |= frame->line != 0;
        }
    }
    location.lines = allocate_zeroed(lines.count, sizeof *location.lines);
    ARRAY_EACH (line, lines)
        location.lines[location.n_lines++] = line;
    WRITE_PART(writer, .n_locations = 1, .locations = &(Pprof__Location *){&location});
    free(location.lines);
    free(lines.items);
}

// An imported inlined frame has a location of its own, where pprof wants it in its caller's. So one
// of pprof's locations is a run of ours. Moves `stack` on to the run's caller.
static uint64_t add_location(struct pprof_writer *writer, uint32_t *stack) {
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

// The root of a recorded stack, as in a flame graph. Its id is one that no run gets.
static uint64_t add_process_location(struct pprof_writer *writer, trace_string name) {
    uint64_t key = map_pair(UINT32_MAX, name);
    uint64_t id = map_get(&writer->runs, key);
    if (id)
        return id;
    id = map_number(&writer->runs, key);
    Pprof__Line line = {MESSAGE(line), .function_id = add_function(
                                           writer, &(struct trace_frame){.function = name})};
    Pprof__Location location = {MESSAGE(location), .id = id, .n_lines = 1,
                                .lines = &(Pprof__Line *){&line}};
    WRITE_PART(writer, .n_locations = 1, .locations = &(Pprof__Location *){&location});
    return id;
}

struct labels {
    Pprof__Label rows[MOST_LABELS], *pointers[MOST_LABELS];
    size_t count;
};

static void add_label(struct pprof_writer *writer, struct labels *labels, const char *key,
                      trace_string text, uint32_t number) {
    if (!*trace_text(writer->trace, text) && !number)
        return;
    Pprof__Label *label = &labels->rows[labels->count];
    *label = (Pprof__Label){MESSAGE(label), .key = add_string(writer, key), .number = number};
    label->text = add_trace_string(writer, text);
    labels->pointers[labels->count++] = label;
}

static void write_sample(struct pprof_writer *writer, const struct profile_entry *entry) {
    const struct trace *trace = writer->trace;
    const struct trace_context *context = &trace->contexts.items[entry->context];
    const struct trace_thread *thread = &trace->threads.items[context->thread];
    const struct trace_unit *unit = &trace->units.items[context->unit];
    const struct trace_process *process =
        &trace->processes.items[context_process(trace, entry->context)];
    bool is_imported = trace_is_imported(trace);
    struct labels labels = {0};
    add_label(writer, &labels, PPROF_PROCESS, process->name, 0);
    add_label(writer, &labels, PPROF_PID, 0, process->pid);
    add_label(writer, &labels, PPROF_THREAD, thread->name, 0);
    add_label(writer, &labels, PPROF_TID, 0, thread->tid);
    if (!is_imported || unit->kind != UNIT_PROCESS)
        add_label(writer, &labels, PPROF_UNIT, unit->name, 0);
    add_label(writer, &labels, PPROF_LABEL, entry->label, 0);

    writer->location_ids.count = 0;
    for (uint32_t stack = entry->stack; stack;)
        ARRAY_PUSH(writer->location_ids, add_location(writer, &stack));
    if (!is_imported)
        ARRAY_PUSH(writer->location_ids, add_process_location(writer, process->name));
    int64_t values[] = {(int64_t)entry->count, (int64_t)entry->value};
    Pprof__Sample sample = {MESSAGE(sample),
                            .n_location_ids = writer->location_ids.count,
                            .location_ids = writer->location_ids.items,
                            .n_values = 1 + writer->has_counts,
                            .values = values + !writer->has_counts,
                            .n_labels = labels.count,
                            .labels = labels.pointers};
    WRITE_PART(writer, .n_samples = 1, .samples = &(Pprof__Sample *){&sample});
}

static void list_mappings(struct pprof_writer *writer) {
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
static void write_mappings(struct pprof_writer *writer, bool of_programs) {
    for (size_t id = 1; id < writer->mappings.count; id++) {
        const struct mapping *row = &writer->mappings.items[id];
        if (!row->end || is_program(row->path) != of_programs)
            continue;
        Pprof__Mapping mapping = {MESSAGE(mapping), .id = id, .end = row->end,
                                  .has_functions = true};
        mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = row->has_lines;
        mapping.path = add_string(writer, row->path);
        mapping.build_id = add_string(writer, row->build_id);
        WRITE_PART(writer, .n_mappings = 1, .mappings = &(Pprof__Mapping *){&mapping});
    }
}

static void write_strings(struct pprof_writer *writer) {
    for (uint32_t index = 0; index <= writer->strings.texts.count; index++) {
        const char *text = interner_text(&writer->strings, index);
        ProtobufCBinaryData data = {strlen(text), (uint8_t *)text};
        WRITE_PART(writer, .n_strings = 1, .strings = &data);
    }
}

static bool write_profile(struct export_job *job, const struct profile *profile,
                          struct error *error) {
    struct pprof_writer writer = {
        .trace = profile->trace, .profile = profile, .stream = job->stream};
    if (profile->total > INT64_MAX || profile->count > INT64_MAX)
        return error_set(error, "the total of %s is too large for pprof", profile->kind);
    if (deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return error_set(error, "cannot compress: out of memory");
    job->caveats = caveats_of_profile(job->selection, profile);
    write_types(&writer,
                profile->weighs_count ? kind_unit(profile->trace, profile->kind) : profile->unit);
    write_times(&writer, job->selection);
    write_comments(&writer, job->selection);
    list_mappings(&writer);
    ARRAY_EACH (entry, profile->entries) {
        if (!entry->value && !(writer.has_counts && entry->count))
            continue;
        write_sample(&writer, entry);
        job->count++;
    }
    write_mappings(&writer, true); // the first is taken for the program
    write_mappings(&writer, false);
    write_strings(&writer);
    deflate_bytes(&writer, 0, Z_FINISH);

    deflateEnd(&writer.gzip);
    interner_clear(&writer.strings);
    map_clear(&writer.functions);
    map_clear(&writer.runs);
    free(writer.packed.items);
    free(writer.written_runs.items);
    free(writer.mappings.items);
    free(writer.run.items);
    free(writer.location_ids.items);
    return true;
}

bool pprof_export(struct export_job *job, struct error *error) {
    struct query query = *job->query;
    query.keeps_workers = true;
    struct profile profile;
    bool is_written = profile_make(&profile, job->selection, &query, error) &&
                      kind_check_category(profile.kind, job->selection->category, error) &&
                      write_profile(job, &profile, error);
    profile_clear(&profile);
    return is_written;
}
