#include "formats/json/speedscope_import.h"
#include "formats/json/trace_events.h"

#define SPACES " \t\r\n"

struct document {
    struct import *import;
    struct json_reader *reader;
    struct trace_events *events;
    struct v8_profile v8;
    struct speedscope *speedscope;
    bool is_list, has_events, has_profiles;
};

// A folded stack may start with a bracket too, but not with one before a quoted key.
static bool recognises(struct slice head) {
    const char *next = head.text + strspn(head.text, SPACES);
    if (*next == '[')
        next += 1 + strspn(next + 1, SPACES);
    else if (*next != '{')
        return false;
    if (*next == '{')
        next += 1 + strspn(next + 1, SPACES);
    else if (*next == '"')
        return false;
    return *next == '"' || !next[strspn(next, "]}" SPACES)];
}

// V8's samples are numbers, and those of a trace are objects.
static void read_samples(struct document *document) {
    JSON_EACH_ITEM (document->reader) {
        if (json_peek(document->reader) == JSON_OBJECT)
            trace_events_read_sample(document->events, document->reader);
        else
            v8_profile_read_sample(&document->v8, document->reader);
    }
}

static void read_member(struct document *document, const char *key) {
    struct json_reader *reader = document->reader;
    if (json_is(key, "traceEvents")) {
        document->has_events = true;
        trace_events_read(document->events, reader);
    } else if (json_is(key, "stackFrames")) {
        document->has_events = true;
        trace_events_read_frames(document->events, reader);
    } else if (json_is(key, "samples")) {
        read_samples(document);
    } else if (json_is(key, "profiles")) {
        document->has_profiles = true;
        speedscope_read_profiles(document->speedscope, reader);
    } else if (json_is(key, "shared")) {
        speedscope_read_shared(document->speedscope, reader);
    } else if (json_is(key, "name")) {
        import_set_command(document->import, slice_of(json_read_text(reader)));
    } else {
        v8_profile_read_member(&document->v8, reader, key);
    }
}

// A list of events need not be closed: a tracer may be killed at any time.
static bool finish_events(struct document *document, struct error *error) {
    struct error fault;
    enum json_state state = json_reader_state(document->reader, &fault);
    if (state == JSON_MALFORMED && !import_options(document->import)->salvage)
        return error_set(error, "%s; --salvage reads the events before it", fault.message);
    if (state == JSON_MALFORMED)
        import_note(document->import, "the file was read only up to %s", fault.message);
    if (state == JSON_CUT && (!document->is_list || trace_events_lost_one(document->events)))
        import_note(document->import, "the file is cut off, and lacks what came later");
    return trace_events_finish(document->events, error);
}

static bool finish(struct document *document, struct error *error) {
    struct import *import = document->import;
    bool is_v8 = document->v8.nodes.count;
    if (document->has_events) {
        import_set_format(import, "trace-event", "Chrome trace events");
        return finish_events(document, error);
    }
    if (document->has_profiles)
        import_set_format(import, "speedscope", "a speedscope profile");
    else if (is_v8)
        import_set_format(import, "cpuprofile", "a V8 CPU profile");
    if (json_reader_state(document->reader, error) != JSON_SOUND)
        return false;
    if (document->has_profiles)
        return speedscope_finish(document->speedscope, error);
    if (is_v8)
        return v8_profile_finish(&document->v8, (struct json_place){0}, error);
    return error_set(error, "expected the \"traceEvents\" of Chrome, the \"nodes\" or \"head\" of "
                            "a V8 CPU profile, or the \"profiles\" of speedscope");
}

static bool read_document(struct import *import, struct input *input, struct error *error) {
    struct document document = {import, json_reader_open(input), trace_events_make(import),
                                v8_profile_make(import), .speedscope = speedscope_make(import)};
    document.is_list = document.has_events = json_peek(document.reader) == JSON_ARRAY;
    if (document.is_list) {
        trace_events_read(document.events, document.reader);
    } else {
        JSON_EACH_MEMBER (key, document.reader)
            read_member(&document, key);
    }
    json_peek(document.reader); // finds anything after the end
    bool is_read = finish(&document, error);
    speedscope_free(document.speedscope);
    v8_profile_clear(&document.v8);
    trace_events_free(document.events);
    json_reader_close(document.reader);
    return is_read;
}

const struct importer json_importer = {"json", "JSON (trace events, .cpuprofile, speedscope)",
                                       recognises, read_document};
