#include "formats/json.h"

#include "base/allocate.h"
#include "base/progress.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_gen.h>

struct json {
    yajl_gen generator;
};

// yajl leaves the controls from U+0080 to U+009F as they are, and a terminal may obey them. It
// never splits a character, and in UTF-8 those are 0xc2 and then their own number.
static void print(void *stream, const char *text, size_t length) {
    const char *end = text + length;
    for (const char *next = text; (next = memchr(next, 0xc2, (size_t)(end - next))); next += 2) {
        if ((uint8_t)next[1] > 0x9f)
            continue;
        fwrite_unlocked(text, 1, (size_t)(next - text), stream);
        fprintf(stream, "\\u%04x", (uint8_t)next[1]);
        text = next + 2;
    }
    fwrite_unlocked(text, 1, (size_t)(end - text), stream);
}

struct json *json_begin_compact(FILE *stream) {
    struct json *json = allocate_zeroed(1, sizeof *json);
    json->generator = yajl_gen_alloc(NULL);
    yajl_gen_config(json->generator, yajl_gen_print_callback, print, stream);
    return json;
}

struct json *json_begin(FILE *stream) {
    progress_stop();
    struct json *json = json_begin_compact(stream);
    yajl_gen_config(json->generator, yajl_gen_beautify, 1);
    yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
    return json;
}

void json_end(struct json *json) {
    yajl_gen_free(json->generator);
    free(json);
}

static void write_string(struct json *json, const char *text) {
    char *valid = text_valid(text);
    yajl_gen_string(json->generator, (const unsigned char *)valid, strlen(valid));
    free(valid);
}

static yajl_gen after_key(struct json *json, const char *key) {
    if (key)
        write_string(json, key);
    return json->generator;
}

void json_open_object(struct json *json, const char *key) {
    yajl_gen_map_open(after_key(json, key));
}

void json_close_object(struct json *json) {
    yajl_gen_map_close(json->generator);
}

void json_open_array(struct json *json, const char *key) {
    yajl_gen_array_open(after_key(json, key));
}

void json_close_array(struct json *json) {
    yajl_gen_array_close(json->generator);
}

void json_text(struct json *json, const char *key, const char *text) {
    yajl_gen generator = after_key(json, key);
    if (text)
        write_string(json, text);
    else
        yajl_gen_null(generator);
}

void json_texts(struct json *json, const char *key, const char *const *texts, size_t count) {
    json_open_array(json, key);
    for (size_t index = 0; index < count; index++)
        json_text(json, NULL, texts[index]);
    json_close_array(json);
}

// YAJL's own integers are signed.
void json_number(struct json *json, const char *key, uint64_t number) {
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    yajl_gen_number(after_key(json, key), digits, (size_t)length);
}

void json_optional_number(struct json *json, const char *key, bool is_known, uint64_t number) {
    if (is_known)
        json_number(json, key, number);
    else
        json_text(json, key, NULL);
}

void json_quantity(struct json *json, const char *key, uint64_t value, enum quantity_unit unit) {
    json_verbatim(json, key, quantity_format_plain(value, unit).text);
}

// YAJL copies the text of a number without looking at it.
void json_verbatim(struct json *json, const char *key, const char *value) {
    yajl_gen_number(after_key(json, key), value, strlen(value));
}

void json_flag(struct json *json, const char *key, bool flag) {
    yajl_gen_bool(after_key(json, key), flag);
}

void json_share(struct json *json, const char *key, uint64_t part, uint64_t whole) {
    if (!whole) {
        json_text(json, key, NULL);
        return;
    }
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%.6g", (double)part / (double)whole);
    yajl_gen_number(after_key(json, key), digits, (size_t)length);
}
