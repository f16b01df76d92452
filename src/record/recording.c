#include "record/recording.h"

#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>

enum {
    MAX_NOTES = 40
};

const char *const record_source_names[] = {
    "cpu",     "heap", "scopes", "gc",          "dispatch", "objects", "compile",      "calls",
    "off-cpu", "io",   "faults", "cross-calls", "events",   "probes",  "instructions", NULL};

static trace_string source_name(struct recording *recording, unsigned source) {
    unsigned bit = (unsigned)__builtin_ffs((int)source);
    bool is_known = bit && bit < COUNT_OF(record_source_names);
    return is_known ? trace_writer_string(recording->writer, record_source_names[bit - 1]) : 0;
}

char *recording_command_line(const char *arguments, size_t size) {
    byte_array line = {0};
    for (size_t start = 0, length; start < size; start += length + 1) {
        const char *argument = arguments + start;
        length = strnlen(argument, size - start);
        bool needs_quotes =
            !length || memchr(argument, ' ', length) || memchr(argument, '\'', length);
        bytes_append(&line, " ", start > 0);
        bytes_append(&line, "'", needs_quotes);
        for (size_t index = 0; index < length; index++)
            bytes_append(&line, argument[index] == '\'' ? "'\\''" : argument + index,
                         argument[index] == '\'' ? 4 : 1);
        bytes_append(&line, "'", needs_quotes);
    }
    bytes_append(&line, "", 1);
    return (char *)line.items;
}

static void describe_run(struct recording *recording) {
    struct trace_writer *writer = recording->writer;
    byte_array arguments = {0};
    for (char **argument = recording->options->command; *argument; argument++)
        bytes_append(&arguments, *argument, strlen(*argument) + 1);
    char *line = recording_command_line((char *)arguments.items, arguments.count);
    if (arguments.count)
        trace_writer_property(writer, PROPERTY_COMMAND, line, 0);
    free(line);
    free(arguments.items);

    struct utsname system;
    uname(&system);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    trace_writer_property(writer, PROPERTY_WICK_VERSION, WICK_VERSION, 0);
    trace_writer_property(writer, PROPERTY_KERNEL, system.release, 0);
    trace_writer_property(writer, PROPERTY_START_TIME, "",
                          (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    if (recording->options->delay)
        trace_writer_property(writer, PROPERTY_DELAY, "", recording->options->delay);
}

void recording_add_source(struct recording *recording, enum record_source source,
                          const char *method) {
    struct trace_source row = {source_name(recording, source),
                               trace_writer_string(recording->writer, method)};
    trace_writer_row(recording->writer, TABLE_SOURCES, &row);
}

void recording_use_source(struct recording *recording, enum record_source source) {
    if (!(recording->described_sources & source))
        recording_add_source(recording, source, "as the program reports it");
    recording->described_sources |= source;
}

uint32_t recording_kind(struct recording *recording, const char *name, const char *unit,
                        enum trace_shape shape) {
    struct trace_writer *writer = recording->writer;
    struct trace_kind row = {.name = trace_writer_string(writer, name), .shape = shape};
    if (!map_get(&recording->kinds, row.name)) {
        row.unit = trace_writer_string(writer, unit);
        map_put(&recording->kinds, row.name, trace_writer_row(writer, TABLE_KINDS, &row));
    }
    return (uint32_t)map_get(&recording->kinds, row.name);
}

uint32_t recording_category(struct recording *recording, trace_string name,
                            enum trace_account account) {
    struct trace_writer *writer = recording->writer;
    uint32_t category = (uint32_t)map_get(&recording->categories, map_pair(name, account));
    if (category)
        return category;
    struct trace_category row = {name, account};
    // A query names a category, so one of regions cannot share a name with the process's own.
    const char *text = trace_writer_text(writer, name);
    if (account == ACCOUNT_REGIONS &&
        (strcmp(text, "heap") == 0 || strcmp(text, "mmap") == 0 || strcmp(text, "objects") == 0)) {
        char *other = allocate_format("%s-regions", text);
        row.name = trace_writer_string(writer, other);
        free(other);
    }
    category = trace_writer_row(writer, TABLE_CATEGORIES, &row);
    map_put(&recording->categories, map_pair(name, account), category);
    return category;
}

uint32_t recording_location(struct recording *recording, struct trace_frame frame) {
    // A frame is too large for one key, so its name and file are first given a number.
    uint64_t named = map_pair(frame.function, frame.file);
    if (!map_get(&recording->named_frames, named)) {
        map_put(&recording->named_frames, named, recording->named_frames.count + 1);
        if (frame.file)
            naming_request_source(recording->modules.naming,
                                  trace_writer_text(recording->writer, frame.file));
    }
    uint64_t key =
        map_pair((uint32_t)map_get(&recording->named_frames, named) << 3 | frame.type, frame.line);
    if (!map_get(&recording->named_locations, key))
        map_put(&recording->named_locations, key,
                trace_writer_named_location(recording->writer, frame));
    return (uint32_t)map_get(&recording->named_locations, key);
}

void recording_use_wall_kind(struct recording *recording) {
    if (!recording->wall_kind)
        recording->wall_kind = recording_kind(recording, KIND_WALL, "nanoseconds", SHAPE_SPAN);
}

void recording_clear(struct recording *recording) {
    for (size_t index = 0; index < SCRIPT_FORKS; index++)
        free(recording->script_forks[index].calls.items);
    kept_code_clear(&recording->kept_code);
    map_clear(&recording->kinds);
    map_clear(&recording->categories);
    map_clear(&recording->named_frames);
    map_clear(&recording->named_locations);
    interner_clear(&recording->notes);
    interner_clear(&recording->runtime_options);
    free(recording->watchers.items);
    free(recording->unwinder);
}

void recording_describe(struct recording *recording) {
    struct trace_writer *writer = recording->writer;
    uint32_t flags = recording->settings.flags;
    describe_run(recording);
    if (flags & WIRE_CPU) {
        recording_add_source(recording, SOURCE_CPU,
                             flags & WIRE_PERF_KERNEL ? "perf, with kernel stacks"
                             : flags & WIRE_PERF
                                 ? "perf, with kernel time as [kernel]"
                                 : "the agent's timer, with kernel time as [kernel]");
        trace_writer_property(writer, PROPERTY_FREQUENCY, "", recording->options->frequency);
        recording->cpu_kind = recording_kind(recording, KIND_CPU, "nanoseconds", SHAPE_EVENT);
    }
    if (flags & WIRE_HEAP) {
        recording_add_source(recording, SOURCE_HEAP, "every call of the allocator and of mmap");
        recording->resident_kind = recording_kind(recording, KIND_RESIDENT, "bytes", SHAPE_LEVEL);
        recording->heap_category =
            recording_category(recording, trace_writer_string(writer, "heap"), ACCOUNT_PROCESS);
        recording->mmap_category =
            recording_category(recording, trace_writer_string(writer, "mmap"), ACCOUNT_PROCESS);
    }
    if (flags & WIRE_SCOPES) {
        recording_use_source(recording, SOURCE_SCOPES);
        recording->wall_kind = recording_kind(recording, KIND_WALL, "nanoseconds", SHAPE_SPAN);
        recording->regions_kind = recording_kind(recording, KIND_REGIONS, "count", SHAPE_EVENT);
    }
    static const char *const names[MARK_COUNT] = {
        MARKER_TRUNCATED,   MARKER_KERNEL,   MARKER_WICK,   MARKER_STARTUP,
        MARKER_NOT_SAMPLED, MARKER_COMPILER, MARKER_UNKNOWN};
    for (enum marker marker = 0; marker < MARK_COUNT; marker++) {
        struct trace_frame frame = {.function = trace_writer_string(writer, names[marker]),
                                    .type = FRAME_MARKER};
        recording->markers[marker] = trace_writer_named_location(writer, frame);
    }
}

static void write_note(struct recording *recording, enum trace_gap_type type, unsigned source,
                       const char *text) {
    struct trace_gap row = {.type = type,
                            .source = source_name(recording, source),
                            .text = trace_writer_string(recording->writer, text)};
    trace_writer_row(recording->writer, TABLE_GAPS, &row);
}

void recording_remark(struct recording *recording, unsigned source, const char *text) {
    write_note(recording, GAP_NOTE, source, text);
}

void recording_mark_sampled(struct recording *recording, unsigned source, const char *text) {
    write_note(recording, GAP_SAMPLED, source, text);
}

void recording_note(struct recording *recording, unsigned source, const char *format, ...) {
    char text[2 * WIRE_MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t known = recording->notes.texts.count;
    const char *kept =
        known < MAX_NOTES ? text : "more programs were recorded only in part than are listed here";
    if (interner_add(&recording->notes, kept) > known)
        recording_remark(recording, known < MAX_NOTES ? source : 0, kept);
}

void recording_add_runtime_options(struct recording *recording, const char *text) {
    if (recording->runtime_options.texts.count < MAX_NOTES)
        interner_add(&recording->runtime_options, text);
}

void recording_say_runtime_options(struct recording *recording) {
    byte_array list = {0};
    ARRAY_EACH (text, recording->runtime_options.texts) {
        bytes_append(&list, "; ", list.count ? 2 : 0);
        bytes_append(&list, *text, strlen(*text));
    }
    if (list.count) {
        bytes_append(&list, "", 1);
        trace_writer_property(recording->writer, "runtime_options", (char *)list.items, 0);
        char *line = allocate_format("set for %s (--no-runtime-options sets nothing)", list.items);
        recording->options->say(line);
        free(line);
    }
    free(list.items);
}

void recording_gap(struct recording *recording, enum trace_gap_type type, unsigned source,
                   uint32_t process, uint64_t *count) {
    struct trace_gap row = {type, source_name(recording, source), process, 0, *count};
    if (*count)
        trace_writer_row(recording->writer, TABLE_GAPS, &row);
    *count = 0;
}
