// JSON on a stream, through YAJL. Text may hold any bytes: it comes out as valid UTF-8. The caller
// checks the stream for errors.
//
// Every value takes its `key`, which is NULL in an array and at the top.
#pragma once

#include "base/quantity.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json;

struct json *json_begin(FILE *stream);
struct json *json_begin_compact(FILE *stream); // without spaces or line breaks
void json_end(struct json *json);

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

void json_text(struct json *json, const char *key, const char *text); // NULL is null
void json_number(struct json *json, const char *key, uint64_t number);
void json_optional_number(struct json *json, const char *key, bool is_known,
                          uint64_t number); // or null
void json_quantity(struct json *json, const char *key, uint64_t value, enum quantity_unit unit);
void json_texts(struct json *json, const char *key, const char *const *texts, size_t count);
void json_flag(struct json *json, const char *key, bool flag);

// `value` is JSON already.
void json_verbatim(struct json *json, const char *key, const char *value);

// A number between 0 and 1, or null if `whole` is zero.
void json_share(struct json *json, const char *key, uint64_t part, uint64_t whole);
