// Runs a reading command inside the test, on a recording in memory, and collects what it prints.
#pragma once

#include "base/bytes.h"

struct outcome {
    int status;
    const char *out, *err; // valid until the next run
};

// `line` is split at spaces; the word FILE stands for the recording, which is also on standard
// input.
struct outcome run_on(byte_array recording, const char *line);

// The same on the sample recording.
struct outcome run(const char *line);

// Fails the test unless the text is JSON.
void assert_json(const char *text);

// The value at a path such as "0/tags/level", as text; valid until the next call.
const char *json_at(const char *text, const char *path);

// Fails the test unless each path has the value that follows it.
#define ASSERT_JSON_FIELDS(json, ...) assert_json_fields(json, (const char *[]){__VA_ARGS__, NULL})
void assert_json_fields(const char *json, const char *const *paths_and_values);
