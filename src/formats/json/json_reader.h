// Reads JSON from an input one value at a time, so that a file of any size needs little memory.
//
// It is lenient about types: a value that is not what the caller asks for is skipped, and reads as
// absent. After a syntax error or a cut every loop ends at once, and json_reader_state says why.
#pragma once

#include "formats/input.h"

enum json_type {
    JSON_NOTHING, // the end of the input
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_TEXT,
    JSON_NUMBER,
    JSON_CONSTANT, // true, false or null
    JSON_KEY,
    JSON_CLOSE,
};

enum json_state {
    JSON_SOUND,
    JSON_CUT, // the input ended inside a value
    JSON_MALFORMED,
};

struct json_reader;

struct json_reader *json_reader_open(struct input *input);
void json_reader_close(struct json_reader *reader);

// Of what has been consumed. Unless that is sound, `error`, which may be NULL, says why and where.
enum json_state json_reader_state(const struct json_reader *reader, struct error *error);

// Where the latest value that was peeked at or read starts, from 1.
uint64_t json_reader_line(const struct json_reader *reader);

enum json_type json_peek(struct json_reader *reader);
void json_skip(struct json_reader *reader);

// A string, or the digits of a number; else "". It is valid until the reader is next used.
const char *json_read_text(struct json_reader *reader);

// A finite number, in quotes or not; else NAN. A long double holds any 64-bit integer exactly.
long double json_read_number(struct json_reader *reader);

bool json_enter(struct json_reader *reader, enum json_type container);
const char *json_next_key(struct json_reader *reader);
bool json_next_item(struct json_reader *reader);

// Declares `key`, which is valid until the reader is next used. A value that is not read is
// skipped. Neither loop may be left early, unless reading ends there.
#define JSON_EACH_MEMBER(key, reader)                                                        \
    for (const char *(key) = json_enter(reader, JSON_OBJECT) ? json_next_key(reader) : NULL; \
         (key); (key) = json_next_key(reader))

// The body must read or skip one value.
#define JSON_EACH_ITEM(reader)                                                               \
    for (bool has_item = json_enter(reader, JSON_ARRAY) && json_next_item(reader); has_item; \
         has_item = json_next_item(reader))

static inline bool json_is(const char *text, const char *word) {
    return strcmp(text, word) == 0;
}
