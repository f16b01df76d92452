#include "record/agent/call_records.h"

#include "symbols/julia_sources.h"

static const struct {
    const char *kind;
    enum record_source source;
} site_types[SITE_TYPE_COUNT] = {
    [SITE_DYNAMIC_CALL] = {KIND_DYNAMIC_SITES, SOURCE_DISPATCH},
    [SITE_FUNCTION] = {KIND_CALLS, SOURCE_CALLS},
    [SITE_CONVERSION] = {KIND_CONVERT, SOURCE_DISPATCH},
};

struct texts {
    struct trace_writer *writer;
    const char *next, *end; // of a private copy, with a NUL at the end
};

static trace_string next_text(struct texts *texts) {
    const char *text = texts->next;
    texts->next += strlen(text);
    texts->next += texts->next < texts->end;
    return trace_writer_string(texts->writer, text);
}

static trace_string whole_path(struct process *process, trace_string file) {
    struct trace_writer *writer = process->recording->writer;
    if (!process->code.sources || !file)
        return file;
    if (!map_get(&process->calls.paths, file)) {
        char *path = julia_source_path(process->code.sources, trace_writer_text(writer, file));
        map_put(&process->calls.paths, file, trace_writer_string(writer, path));
        free(path);
    }
    return (trace_string)map_get(&process->calls.paths, file);
}

static struct counted_site read_site(const struct played_record *record) {
    struct recording *recording = record->process->recording;
    size_t size = (record->rest_count - record->small) * sizeof *record->rest;
    char *copy = allocate_zeroed(size + 1, 1);
    memcpy(copy, record->rest + record->small, size);
    struct texts texts = {recording->writer, copy, copy + size};
    struct counted_site site = {.label = next_text(&texts)};
    site.detail = next_text(&texts);
    for (size_t index = 0; index < record->small; index++) {
        struct trace_frame frame = {.function = next_text(&texts),
                                    .line = (uint32_t)record->rest[index],
                                    .type = index ? FRAME_INLINED : FRAME_JIT};
        frame.file = whole_path(record->process, next_text(&texts));
        site.stack =
            trace_writer_stack(recording->writer, site.stack, recording_location(recording, frame));
    }
    free(copy);
    return site;
}

void call_play_site(const struct played_record *record) {
    struct process *process = record->process;
    struct recording *recording = process->recording;
    uint64_t type = record->words[0], counter = record->words[1];
    if (type >= SITE_TYPE_COUNT || counter >= WIRE_SITE_COUNTERS ||
        record->small > WIRE_MAX_SITE_FRAMES || record->small > record->rest_count)
        return;
    struct counted_site site = read_site(record);
    recording_use_source(recording, site_types[type].source);
    site.kind = recording_kind(recording, site_types[type].kind, "count", SHAPE_EVENT);
    if (type != SITE_DYNAMIC_CALL) {
        ARRAY_EXTEND(process->calls.sites, counter + 1);
        process->calls.sites.items[counter] = site;
    } else if (process_records_costs(process, record->time)) {
        trace_writer_event(recording->writer, site.kind,
                           &(struct trace_event){.time = record->time,
                                                 .context = thread_context(record->thread),
                                                 .stack = site.stack,
                                                 .weight = 1,
                                                 .count = 1,
                                                 .label = site.label,
                                                 .detail = site.detail});
    }
}

void call_play_counters(const struct played_record *record) {
    recording_use_source(record->process->recording, SOURCE_CALLS);
    call_counts_attach(record->thread, record->words[0], record->words[1]);
}
