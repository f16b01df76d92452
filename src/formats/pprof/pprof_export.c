// Writes one kind as a gzipped pprof profile.
#include "formats/exporter.h"
#include "formats/pprof/pprof_locations.h"
#include "query/kinds.h"

#include <ctype.h>

enum {
    MOST_LABELS = 6,
};

struct pprof_writer {
    const struct trace *trace;
    const struct profile *profile;
    struct pprof_stream *stream;
    struct pprof_locations *locations;
    bool has_counts; // as a first value
    ARRAY(uint64_t) location_ids;
};

// Pyroscope and Parca join these names with colons into the name of a series.
static Pprof__ValueType value_type(struct pprof_writer *writer, const char *name,
                                   enum quantity_unit unit) {
    char *word = allocate_copy(name);
    for (char *next = word; *next; next++)
        *next = isalnum((unsigned char)*next) ? *next : '_';
    Pprof__ValueType type = {PPROF_MESSAGE(value_type),
                             .name = pprof_stream_string(writer->stream, word)};
    type.unit = pprof_stream_string(writer->stream, pprof_unit_name(unit));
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
    PPROF_WRITE(writer->stream, .n_sample_types = 1 + writer->has_counts,
                .sample_types = types + !writer->has_counts, .default_type_name = value.name,
                .period_type = &period, .period = sampling_period(profile));
}

static void write_times(struct pprof_writer *writer, const struct selection *selection) {
    const struct trace_property *origin = trace_find_property(writer->trace, PROPERTY_START_TIME);
    uint64_t start = selection->from > selection->start ? selection->from : selection->start;
    uint64_t end = selection->to < selection->end ? selection->to : selection->end;
    if (!trace_has_times(writer->trace))
        return;
    PPROF_WRITE(writer->stream, .start_time = origin ? (int64_t)(origin->number + start) : 0,
                .duration = end > start ? (int64_t)(end - start) : 0);
}

static void write_comment(struct pprof_writer *writer, const char *prefix, const char *text) {
    char *comment = allocate_format("%s%s", prefix, text);
    PPROF_WRITE(writer->stream, .n_comments = 1,
                .comments = &(int64_t){pprof_stream_string(writer->stream, comment)});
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

struct labels {
    Pprof__Label rows[MOST_LABELS], *pointers[MOST_LABELS];
    size_t count;
};

static void add_label(struct pprof_writer *writer, struct labels *labels, const char *key,
                      trace_string text, uint32_t number) {
    if (!*trace_text(writer->trace, text) && !number)
        return;
    Pprof__Label *label = &labels->rows[labels->count];
    *label = (Pprof__Label){PPROF_MESSAGE(label), .key = pprof_stream_string(writer->stream, key),
                            .number = number};
    label->text = pprof_stream_string(writer->stream, trace_text(writer->trace, text));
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
        ARRAY_PUSH(writer->location_ids, pprof_locations_add(writer->locations, &stack));
    if (!is_imported)
        ARRAY_PUSH(writer->location_ids,
                   pprof_locations_add_process(writer->locations, process->name));
    int64_t values[] = {(int64_t)entry->count, (int64_t)entry->value};
    Pprof__Sample sample = {PPROF_MESSAGE(sample),
                            .n_location_ids = writer->location_ids.count,
                            .location_ids = writer->location_ids.items,
                            .n_values = 1 + writer->has_counts,
                            .values = values + !writer->has_counts,
                            .n_labels = labels.count,
                            .labels = labels.pointers};
    PPROF_WRITE(writer->stream, .n_samples = 1, .samples = &(Pprof__Sample *){&sample});
}

static bool write_profile(struct export_job *job, const struct profile *profile,
                          struct error *error) {
    if (profile->total > INT64_MAX || profile->count > INT64_MAX)
        return error_set(error, "the total of %s is too large for pprof", profile->kind);
    struct pprof_writer writer = {profile->trace, profile,
                                  .stream = pprof_stream_open(job->stream)};
    if (!writer.stream)
        return error_set(error, "cannot compress: out of memory");
    job->caveats = caveats_of_profile(job->selection, profile);
    write_types(&writer,
                profile->weighs_count ? kind_unit(profile->trace, profile->kind) : profile->unit);
    write_times(&writer, job->selection);
    write_comments(&writer, job->selection);
    writer.locations = pprof_locations_open(writer.trace, writer.stream);
    ARRAY_EACH (entry, profile->entries) {
        if (!entry->value && !(writer.has_counts && entry->count))
            continue;
        write_sample(&writer, entry);
        job->count++;
    }
    pprof_locations_close(writer.locations);
    pprof_stream_close(writer.stream);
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
