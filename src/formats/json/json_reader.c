// YAJL pushes tokens and importers would rather pull them, so those of each piece of the input wait
// in a queue.
#include "formats/json/json_reader.h"

#include "base/bytes.h"

#include <inttypes.h>
#include <math.h>
#include <yajl/yajl_parse.h>

enum {
    LONGEST_VALUE = INPUT_LONGEST_LINE,
    DEEPEST_NESTING = 1 << 22,
    EXACT_DIGITS = 19, // that fit 64 bits
};

struct token {
    enum json_type type;
    size_t text; // where it starts in `texts`
    uint64_t line;
};

struct json_reader {
    struct input *input;
    yajl_handle parser;
    byte_array piece, texts;
    ARRAY(struct token) tokens;
    size_t next;
    size_t counted;      // the bytes of the piece whose line breaks are in `line`
    uint64_t line;       // of the parser
    uint64_t token_line; // of the caller
    size_t depth;        // of the parser
    size_t pending;      // bytes that were parsed since a piece last gave a token
    bool has_ended;      // no more tokens will be queued
    bool is_drained;     // and the caller has asked for more
    enum json_state state;
    struct error fault;
};

static void count_lines(struct json_reader *reader, size_t end) {
    end = end < reader->piece.count ? end : reader->piece.count;
    for (; reader->counted < end; reader->counted++)
        reader->line += reader->piece.items[reader->counted] == '\n';
}

static int push(struct json_reader *reader, enum json_type type, const void *text, size_t length) {
    count_lines(reader, yajl_get_bytes_consumed(reader->parser));
    size_t start = reader->texts.count;
    ARRAY_PUSH(reader->tokens, {type, start, reader->line});
    bytes_append(&reader->texts, text, length);
    for (size_t index = start; type == JSON_TEXT && index < start + length; index++)
        if (!reader->texts.items[index])
            reader->texts.items[index] = ' ';
    ARRAY_PUSH(reader->texts, 0);
    reader->depth += type == JSON_OBJECT || type == JSON_ARRAY;
    reader->depth -= type == JSON_CLOSE;
    return reader->depth <= DEEPEST_NESTING;
}

static int on_null(void *reader) {
    return push(reader, JSON_CONSTANT, "", 0);
}

static int on_flag(void *reader, int flag) {
    (void)flag;
    return on_null(reader);
}

// Ids are compared as text, and a script that rewrites a file may turn 7 into 7.0.
static int on_number(void *reader, const char *digits, size_t length) {
    if (length > 2 && memcmp(digits + length - 2, ".0", 2) == 0)
        length -= 2;
    return push(reader, JSON_NUMBER, digits, length);
}

static int on_text(void *reader, const unsigned char *text, size_t length) {
    return push(reader, JSON_TEXT, text, length);
}

static int on_key(void *reader, const unsigned char *text, size_t length) {
    return push(reader, JSON_KEY, text, length);
}

static int on_object(void *reader) {
    return push(reader, JSON_OBJECT, "", 0);
}

static int on_array(void *reader) {
    return push(reader, JSON_ARRAY, "", 0);
}

static int on_close(void *reader) {
    return push(reader, JSON_CLOSE, "", 0);
}

struct json_reader *json_reader_open(struct input *input) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_flag,
        .yajl_number = on_number,
        .yajl_string = on_text,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct json_reader *reader = allocate_zeroed(1, sizeof *reader);
    *reader = (struct json_reader){.input = input, .line = 1, .token_line = 1};
    reader->parser = yajl_alloc(&callbacks, NULL, reader);
    // Names may hold any bytes, as they may in a recording.
    yajl_config(reader->parser, yajl_dont_validate_strings, 1);
    return reader;
}

void json_reader_close(struct json_reader *reader) {
    yajl_free(reader->parser);
    free(reader->piece.items);
    free(reader->texts.items);
    free(reader->tokens.items);
    free(reader);
}

static void stop(struct json_reader *reader, enum json_state state, const char *cause) {
    reader->has_ended = true;
    reader->state = state;
    error_set(&reader->fault, "line %" PRIu64 ": %.*s", reader->line, (int)strcspn(cause, "\n"),
              cause);
}

// Tracers that print a comma after each event often end the list without taking the last one back.
static bool is_at_last_comma(const struct json_reader *reader) {
    size_t end = reader->counted;
    if (reader->depth != 1 || !end || reader->piece.items[end - 1] != ']')
        return false;
    return end + strspn((const char *)reader->piece.items + end, " \t\r\n") == reader->piece.count;
}

static void stop_at_error(struct json_reader *reader) {
    count_lines(reader, yajl_get_bytes_consumed(reader->parser));
    unsigned char *cause = yajl_get_error(reader->parser, 0, NULL, 0);
    if (reader->depth > DEEPEST_NESTING)
        stop(reader, JSON_MALFORMED, "values are nested more than 4 million deep");
    else
        stop(reader, is_at_last_comma(reader) ? JSON_CUT : JSON_MALFORMED, (const char *)cause);
    yajl_free_error(reader->parser, cause);
}

// YAJL scans an unfinished string again for each piece, so pieces grow along with it.
static void parse_piece(struct json_reader *reader) {
    reader->piece.count = reader->counted = 0;
    struct slice chunk;
    while (reader->piece.count <= reader->pending && input_chunk(reader->input, &chunk))
        bytes_append(&reader->piece, chunk.text, chunk.length);
    if (!reader->piece.count) {
        stop(reader, reader->depth ? JSON_CUT : JSON_SOUND, "the file ends inside a value");
        return;
    }
    ARRAY_PUSH(reader->piece, 0);
    if (yajl_parse(reader->parser, reader->piece.items, --reader->piece.count) != yajl_status_ok) {
        stop_at_error(reader);
        return;
    }
    count_lines(reader, reader->piece.count);
    reader->pending = reader->tokens.count ? 0 : reader->pending + reader->piece.count;
    if (reader->pending > LONGEST_VALUE)
        stop(reader, JSON_MALFORMED, "a value is longer than 64 MiB");
}

enum json_type json_peek(struct json_reader *reader) {
    while (reader->next == reader->tokens.count) {
        reader->is_drained = reader->has_ended;
        if (reader->has_ended)
            return JSON_NOTHING;
        reader->next = reader->tokens.count = reader->texts.count = 0;
        parse_piece(reader);
    }
    reader->token_line = reader->tokens.items[reader->next].line;
    return reader->tokens.items[reader->next].type;
}

enum json_state json_reader_state(const struct json_reader *reader, struct error *error) {
    if (!reader->is_drained)
        return JSON_SOUND;
    if (error && reader->state != JSON_SOUND)
        *error = reader->fault;
    return reader->state;
}

uint64_t json_reader_line(const struct json_reader *reader) {
    return reader->token_line;
}

// Of the token that was peeked at.
static const char *take_text(struct json_reader *reader) {
    return (const char *)reader->texts.items + reader->tokens.items[reader->next++].text;
}

void json_skip(struct json_reader *reader) {
    ptrdiff_t depth = 0;
    for (enum json_type type; (type = json_peek(reader));) {
        reader->next++;
        depth += (type == JSON_OBJECT || type == JSON_ARRAY) - (type == JSON_CLOSE);
        if (depth <= 0)
            return;
    }
}

const char *json_read_text(struct json_reader *reader) {
    enum json_type type = json_peek(reader);
    if (type == JSON_TEXT || type == JSON_NUMBER)
        return take_text(reader);
    json_skip(reader);
    return "";
}

long double json_read_number(struct json_reader *reader) {
    const char *text = json_read_text(reader);
    uint64_t whole = 0;
    size_t digits = 0;
    for (; digits < EXACT_DIGITS && text[digits] >= '0' && text[digits] <= '9'; digits++)
        whole = whole * 10 + (uint64_t)(text[digits] - '0');
    if (digits && !text[digits])
        return whole;
    char *end;
    long double number = strtold(text, &end);
    return end == text || *end || !isfinite(number) ? NAN : number;
}

bool json_enter(struct json_reader *reader, enum json_type container) {
    if (json_peek(reader) != container) {
        json_skip(reader);
        return false;
    }
    reader->next++;
    return true;
}

const char *json_next_key(struct json_reader *reader) {
    while (json_next_item(reader)) {
        if (json_peek(reader) == JSON_KEY)
            return take_text(reader);
        json_skip(reader);
    }
    return NULL;
}

bool json_next_item(struct json_reader *reader) {
    enum json_type type = json_peek(reader);
    reader->next += type == JSON_CLOSE;
    return type != JSON_CLOSE && type != JSON_NOTHING;
}
