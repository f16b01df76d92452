#include "formats/json/trace_events.h"

#include "base/text.h"
#include "formats/json/chrome_event.h"
#include "formats/json/frame_links.h"
#include "formats/json/span_track.h"
#include "query/kinds.h"

// Added to the number of its text, where a pid or tid is a word or out of range.
#define FIRST_MADE_UP_ID 0x80000000U

// Each as the file spells it, in the reader's texts.
struct thread_key {
    uint32_t pid, tid;
};

// A thread's spans, or the asynchronous ones that share a category and an id.
struct track {
    struct thread_key thread;
    bool is_async;
    span_mark_array marks;
};

struct thread_profile {
    struct thread_key thread;
    struct v8_profile profile;
};

struct frame_sample {
    struct thread_key thread;
    uint32_t frame;
    struct import_sample sample;
};

struct trace_events {
    struct import *import;
    struct event_reader reader;
    struct map process_names, thread_names;
    ARRAY(struct track) tracks;
    struct map threads, async_groups, async_tracks; // numbers from 1
    ARRAY(struct thread_profile) profiles;
    struct map profile_numbers; // from 1, by pid and id
    struct frame_links frames;
    ARRAY(struct frame_sample) samples;
    uint64_t last_time, unusable_levels, rounded_levels;
    bool lost_one;
};

struct trace_events *trace_events_make(struct import *import) {
    struct trace_events *trace = allocate_zeroed(1, sizeof *trace);
    trace->import = import;
    trace->reader.piece = v8_profile_make(import);
    return trace;
}

void trace_events_free(struct trace_events *trace) {
    ARRAY_EACH (track, trace->tracks)
        free(track->marks.items);
    ARRAY_EACH (entry, trace->profiles)
        v8_profile_clear(&entry->profile);
    free(trace->tracks.items);
    free(trace->profiles.items);
    free(trace->samples.items);
    map_clear(&trace->process_names);
    map_clear(&trace->thread_names);
    map_clear(&trace->threads);
    map_clear(&trace->async_groups);
    map_clear(&trace->async_tracks);
    map_clear(&trace->profile_numbers);
    frame_links_clear(&trace->frames);
    event_reader_clear(&trace->reader);
    free(trace);
}

static const char *text_of(const struct trace_events *trace, uint64_t number) {
    return interner_text(&trace->reader.texts, (uint32_t)number);
}

// An id that is a word is also the name, unless there is another.
static uint32_t number_of_id(const struct trace_events *trace, uint32_t id, const char **name) {
    uint64_t number = 0;
    if (!id || (quantity_parse_count(text_of(trace, id), &number) && number < FIRST_MADE_UP_ID))
        return (uint32_t)number;
    *name = **name ? *name : text_of(trace, id);
    return FIRST_MADE_UP_ID + id;
}

static struct json_place place_of(const struct trace_events *trace, struct thread_key key) {
    const char *process = text_of(trace, map_get(&trace->process_names, key.pid));
    const char *name = text_of(trace, map_get(&trace->thread_names, map_pair(key.pid, key.tid)));
    uint32_t pid = number_of_id(trace, key.pid, &process),
             tid = number_of_id(trace, key.tid, &name);
    struct import_thread thread = {pid, tid, slice_of(process), slice_of(name)};
    return (struct json_place){import_thread(trace->import, &thread),
                               json_root(trace->import, process)};
}

static struct track *track_of(struct trace_events *trace, const struct chrome_event *event,
                              bool is_async) {
    struct map *numbers = is_async ? &trace->async_tracks : &trace->threads;
    uint64_t key = map_pair(event->pid, event->tid);
    if (is_async) {
        uint32_t group = map_number(&trace->async_groups, map_pair(event->pid, event->category));
        key = map_pair(group, event->id);
    }
    if (!map_get(numbers, key)) {
        ARRAY_PUSH(trace->tracks, {{event->pid, event->tid}, .is_async = is_async});
        map_put(numbers, key, trace->tracks.count);
    }
    return &trace->tracks.items[map_get(numbers, key) - 1];
}

// A span of clang's is named after the phase, and its detail says which function or header it was.
static uint32_t locate(const struct trace_events *trace, const struct chrome_event *event) {
    const char *name = event->name ? text_of(trace, event->name) : "(unnamed)";
    if (!event->detail)
        return import_named_frame(trace->import, slice_of(name), FRAME_SCOPE);
    char *detailed = allocate_format("%s: %s", name, text_of(trace, event->detail));
    uint32_t location = import_named_frame(trace->import, slice_of(detailed), FRAME_SCOPE);
    free(detailed);
    return location;
}

static bool add_mark(struct trace_events *trace, enum span_mark_type type, bool is_async,
                     uint64_t time) {
    const struct chrome_event *event = &trace->reader.event;
    struct span_mark mark = {time, time, event->name, .type = type};
    long double duration = isnan(event->duration) ? event->thread_duration : event->duration;
    if (type == MARK_WHOLE && (isnan(duration) || duration == -1)) // it was still running
        mark.end = UINT64_MAX;
    else if (type == MARK_WHOLE &&
             (duration < 0 || !json_time((event->time + duration) * MICROSECOND, &mark.end)))
        return false;
    else if (mark.end > trace->last_time)
        trace->last_time = mark.end;
    if (type != MARK_END && !is_async && json_is(text_of(trace, event->category), CATEGORY_UNIT))
        mark.unit = event->name;
    else if (type != MARK_END)
        mark.location = locate(trace, event);
    struct track *track = track_of(trace, event, is_async);
    ARRAY_PUSH(track->marks, mark);
    return true;
}

static void add_levels(struct trace_events *trace, uint64_t time) {
    const struct chrome_event *event = &trace->reader.event;
    uint32_t context = place_of(trace, (struct thread_key){event->pid, event->tid}).context;
    ARRAY_EACH (level, trace->reader.values) {
        if (!(level->value >= 0 && level->value <= UINT64_MAX)) {
            trace->unusable_levels++;
            continue;
        }
        trace->rounded_levels += rintl(level->value) != level->value;
        const char *series = (const char *)trace->reader.series_names.items + level->series;
        series = json_is(series, "value") ? "" : series;
        char *name =
            allocate_format("%s%s%s%s%s", text_of(trace, event->name), event->id ? " " : "",
                            text_of(trace, event->id), *series ? " " : "", series);
        import_level(trace->import, context, slice_of(name), time, (uint64_t)rintl(level->value));
        free(name);
    }
}

static void add_name(struct trace_events *trace) {
    const struct chrome_event *event = &trace->reader.event;
    if (event->given_name && json_is(text_of(trace, event->name), "process_name"))
        map_put(&trace->process_names, event->pid, event->given_name);
    if (event->given_name && json_is(text_of(trace, event->name), "thread_name"))
        map_put(&trace->thread_names, map_pair(event->pid, event->tid), event->given_name);
}

// "Profile" comes from the thread that is sampled, and each "ProfileChunk" from the sampler's. A
// "CpuProfile" is whole.
static void add_piece(struct trace_events *trace, const char *name) {
    const struct chrome_event *event = &trace->reader.event;
    struct thread_key thread = {event->pid, event->tid};
    uint64_t key = map_pair(event->pid, event->id);
    if (json_is(name, "CpuProfile") || !map_get(&trace->profile_numbers, key)) {
        ARRAY_PUSH(trace->profiles, {thread, v8_profile_make(trace->import)});
        map_put(&trace->profile_numbers, key, trace->profiles.count);
    }
    struct thread_profile *entry =
        &trace->profiles.items[map_get(&trace->profile_numbers, key) - 1];
    if (json_is(name, "Profile")) {
        entry->thread = thread;
        entry->profile.start = event->time; // its own "startTime" may be by another clock
    }
    v8_profile_append(&entry->profile, &trace->reader.piece);
}

static bool add_sample(struct trace_events *trace) {
    const struct chrome_event *event = &trace->reader.event;
    struct import_sample sample = {.weight = {1, 0}, .count = 1};
    sample.has_time = json_time(event->time * MICROSECOND, &sample.time);
    if (!event->frame ||
        (!isnan(event->weight) && !import_weight_of_double((double)event->weight, &sample.weight)))
        return false;
    ARRAY_PUSH(trace->samples, {{event->pid, event->tid}, event->frame, sample});
    return true;
}

// Fails if it is unreadable. Instants, flows and the like have no weight, and are passed over.
static bool add_event(struct trace_events *trace) {
    const struct chrome_event *event = &trace->reader.event;
    const char *name = text_of(trace, event->name);
    if (event->phase == 'M') {
        add_name(trace);
        return true;
    }
    if (event->phase == 'P' && event->frame)
        return add_sample(trace);
    if ((event->phase == 'P' && (json_is(name, "Profile") || json_is(name, "ProfileChunk"))) ||
        json_is(name, "CpuProfile"))
        add_piece(trace, name);
    if (!event->phase || !strchr("XBEbeSFC", event->phase))
        return event->phase;
    uint64_t time;
    if (!json_time(event->time * MICROSECOND, &time))
        return false;
    trace->last_time = time > trace->last_time ? time : trace->last_time;
    if (event->phase == 'C') {
        add_levels(trace, time);
        return true;
    }
    if (event->phase == 'X')
        return (event->is_total && text_starts_with(name, "Total ")) ||
               add_mark(trace, MARK_WHOLE, false, time);
    return add_mark(trace, strchr("BbS", event->phase) ? MARK_BEGIN : MARK_END,
                    !strchr("BE", event->phase), time);
}

static void read_item(struct trace_events *trace, struct json_reader *reader,
                      bool (*add)(struct trace_events *), const char *expected) {
    uint64_t line = json_reader_line(reader);
    event_reader_read(&trace->reader, reader);
    const struct chrome_event *event = &trace->reader.event;
    bool is_filler = !event->phase && !event->name && !event->frame && isnan(event->time); // as {}
    if (json_reader_state(reader, NULL) != JSON_SOUND)
        trace->lost_one = true;
    else if (!is_filler && !add(trace))
        import_unreadable_line(trace->import, line, expected);
}

void trace_events_read(struct trace_events *trace, struct json_reader *reader) {
    JSON_EACH_ITEM (reader)
        read_item(trace, reader, add_event, "an event with \"ph\" and valid times");
}

void trace_events_read_sample(struct trace_events *trace, struct json_reader *reader) {
    read_item(trace, reader, add_sample, "a sample with \"sf\" and a valid weight");
}

void trace_events_read_frames(struct trace_events *trace, struct json_reader *reader) {
    struct interner *texts = &trace->reader.texts;
    JSON_EACH_MEMBER (id_text, reader) {
        uint32_t id = interner_add(texts, id_text), name = 0;
        JSON_EACH_MEMBER (key, reader) {
            if (json_is(key, "name"))
                name = interner_add(texts, json_read_text(reader));
            else if (json_is(key, "parent"))
                frame_links_set_parent(&trace->frames, id,
                                       interner_add(texts, json_read_text(reader)));
        }
        struct slice function = slice_of(text_of(trace, name));
        frame_links_add(&trace->frames, id,
                        import_named_frame(trace->import, function, FRAME_NATIVE));
    }
}

bool trace_events_lost_one(const struct trace_events *trace) {
    return trace->lost_one;
}

static void note_levels(struct import *import, uint64_t count, const char *what) {
    if (count)
        import_note_on(import, KIND_COUNTER, "%s: %s", what,
                       quantity_format(count, QUANTITY_COUNT).text);
}

static void add_tracks(struct trace_events *trace, bool are_async) {
    struct span_repairs repairs = {0};
    ARRAY_EACH (track, trace->tracks) {
        if (track->is_async != are_async)
            continue;
        thread_spans_nest(&track->marks, trace->last_time, &repairs);
        span_track_add(trace->import,
                       &(struct span_track){&track->marks, place_of(trace, track->thread),
                                            &trace->reader.texts, are_async});
        free(track->marks.items);
        track->marks = (span_mark_array){0};
    }
    const char *spans = are_async ? "asynchronous spans" : "spans";
    const char *kind = are_async ? KIND_ASYNC : KIND_WALL;
    if (repairs.unended)
        import_note_on(trace->import, kind, "%s without an end, which last as long as they can: %s",
                       spans, quantity_format(repairs.unended, QUANTITY_COUNT).text);
    if (repairs.stray_ends)
        import_note_on(trace->import, kind, "%s without a beginning, which are left out: %s", spans,
                       quantity_format(repairs.stray_ends, QUANTITY_COUNT).text);
    if (repairs.overlaps)
        import_note_on(trace->import, kind,
                       "%s that outlast the one around them: %s, cut short by %s in all", spans,
                       quantity_format(repairs.overlaps, QUANTITY_COUNT).text,
                       quantity_format(repairs.overlap_time, QUANTITY_NANOSECONDS).text);
}

static bool add_samples(struct trace_events *trace, struct error *error) {
    ARRAY_EACH (entry, trace->profiles)
        if (!v8_profile_finish(&entry->profile, place_of(trace, entry->thread), error))
            return false;
    ARRAY_EACH (entry, trace->samples) {
        struct json_place place = place_of(trace, entry->thread);
        entry->sample.kind = import_kind(trace->import, slice_of("samples"), QUANTITY_COUNT);
        entry->sample.context = place.context;
        entry->sample.stack = place.root;
        if (!frame_links_extend(&trace->frames, trace->import, entry->frame, &entry->sample.stack,
                                error))
            return false;
        import_sample(trace->import, &entry->sample);
    }
    return true;
}

bool trace_events_finish(struct trace_events *trace, struct error *error) {
    if (!add_samples(trace, error))
        return false;
    frame_links_note(&trace->frames, trace->import);
    add_tracks(trace, false);
    add_tracks(trace, true);
    note_levels(trace->import, trace->unusable_levels,
                "values of counters that are negative or not numbers, and are left out");
    note_levels(trace->import, trace->rounded_levels, "values of counters that are rounded");
    return true;
}
