#include "formats/json/chrome_event.h"

static uint32_t read_text(struct event_reader *events, struct json_reader *reader) {
    return interner_add(&events->texts, json_read_text(reader));
}

static void read_data(struct event_reader *events, struct json_reader *reader) {
    JSON_EACH_MEMBER (key, reader) {
        if (json_is(key, "cpuProfile")) {
            JSON_EACH_MEMBER (profile_key, reader)
                v8_profile_read_member(&events->piece, reader, profile_key);
        } else if (json_is(key, "timeDeltas") || json_is(key, "startTime") ||
                   json_is(key, "endTime")) {
            v8_profile_read_member(&events->piece, reader, key);
        }
    }
}

// The phase may come later, so any number may yet turn out to be a counter's.
static void read_argument(struct event_reader *events, struct json_reader *reader,
                          const char *key) {
    size_t start = events->series_names.count;
    bytes_append(&events->series_names, key, strlen(key) + 1);
    key = (const char *)events->series_names.items + start;
    enum json_type type = json_peek(reader);
    events->event.is_total |= json_is(key, "avg ms");
    if (type == JSON_OBJECT && json_is(key, "data"))
        read_data(events, reader);
    else if (type == JSON_TEXT && json_is(key, "name"))
        events->event.given_name = read_text(events, reader);
    else if (type == JSON_TEXT && json_is(key, "detail"))
        events->event.detail = read_text(events, reader);
    else if (!events->event.phase || events->event.phase == 'C')
        ARRAY_PUSH(events->values, {start, json_read_number(reader)});
}

static uint32_t *text_member(struct chrome_event *event, const char *key) {
    static const struct {
        const char *key;
        size_t offset;
    } members[] = {
        {"name", offsetof(struct chrome_event, name)},
        {"pid", offsetof(struct chrome_event, pid)},
        {"tid", offsetof(struct chrome_event, tid)},
        {"cat", offsetof(struct chrome_event, category)},
        {"id", offsetof(struct chrome_event, id)},
        {"sf", offsetof(struct chrome_event, frame)},
    };
    for (size_t row = 0; row < COUNT_OF(members); row++)
        if (json_is(key, members[row].key))
            return (uint32_t *)((char *)event + members[row].offset);
    return NULL;
}

static void read_member(struct event_reader *events, struct json_reader *reader, const char *key) {
    struct chrome_event *event = &events->event;
    uint32_t *text = text_member(event, key);
    if (text) {
        *text = read_text(events, reader);
    } else if (json_is(key, "ph")) {
        event->phase = *json_read_text(reader);
    } else if (json_is(key, "ts")) {
        event->time = json_read_number(reader);
    } else if (json_is(key, "dur")) {
        event->duration = json_read_number(reader);
    } else if (json_is(key, "tdur")) {
        event->thread_duration = json_read_number(reader);
    } else if (json_is(key, "weight")) {
        event->weight = json_read_number(reader);
    } else if (json_is(key, "id2")) {
        JSON_EACH_MEMBER (scope, reader)
            event->id = read_text(events, reader);
    } else if (json_is(key, "args")) {
        JSON_EACH_MEMBER (argument, reader)
            read_argument(events, reader, argument);
    }
}

void event_reader_read(struct event_reader *events, struct json_reader *reader) {
    events->event =
        (struct chrome_event){.time = NAN, .duration = NAN, .thread_duration = NAN, .weight = NAN};
    events->values.count = events->series_names.count = 0;
    v8_profile_clear(&events->piece);
    JSON_EACH_MEMBER (key, reader)
        read_member(events, reader, key);
}

void event_reader_clear(struct event_reader *events) {
    interner_clear(&events->texts);
    v8_profile_clear(&events->piece);
    free(events->values.items);
    free(events->series_names.items);
}
