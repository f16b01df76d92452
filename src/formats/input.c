#include "formats/input.h"

#include "base/array.h"
#include "base/progress.h"
#include "base/quantity.h"
#include "formats/scan.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define UTF8_MARK "\xef\xbb\xbf"

enum {
    READ_SIZE = 1 << 17,
    MARK_SIZE = sizeof UTF8_MARK - 1,
    // Traces shrink by 10 to 30 times, and gzip can reach 1,000.
    MOST_EXPANSION = 200,
    FREE_EXPANSION = 128 << 20,
};

typedef ARRAY(char) char_array;

struct input {
    gzFile file; // zlib passes on what is not gzip
    const char *name;
    iconv_t converter;  // from UTF-16, or NULL
    char_array encoded; // what it has yet to convert
    char_array text;    // with room for a NUL
    size_t consumed;    // of `text`
    uint64_t line_number;
    bool has_ended, is_damaged;
    struct error failure; // empty until there is one
};

static void note_end(struct input *input) {
    int code;
    gzerror(input->file, &code);
    input->has_ended = true;
    input->is_damaged = code == Z_BUF_ERROR || code == Z_DATA_ERROR;
    if (input->is_damaged)
        error_set(&input->failure, "%s is damaged: its gzip stream is %s", input->name,
                  code == Z_BUF_ERROR ? "cut off" : "corrupt");
    else if (code != Z_OK)
        error_set(&input->failure, "cannot read %s: %m", input->name);
}

static void read_into(struct input *input, char_array *bytes) {
    ARRAY_RESERVE(*bytes, bytes->count + READ_SIZE + 1);
    int size = gzread(input->file, bytes->items + bytes->count, READ_SIZE);
    size_t added = size > 0 ? (size_t)size : 0;
    bytes->count += added;
    progress_add(added);
    if (size < READ_SIZE)
        note_end(input);
}

static void convert(struct input *input) {
    char_array *encoded = &input->encoded, *text = &input->text;
    size_t room = encoded->count * 2;
    ARRAY_RESERVE(*text, text->count + room + 1);
    char *from = encoded->items, *to = text->items + text->count;
    bool is_valid = iconv(input->converter, &from, &encoded->count, &to, &room) != (size_t)-1 ||
                    (errno == EINVAL && !input->has_ended);
    memmove(encoded->items, from, encoded->count);
    text->count = (size_t)(to - text->items);
    if (!is_valid && !*input->failure.message) {
        input->has_ended = input->is_damaged = true;
        error_set(&input->failure, "%s is damaged: it stops being UTF-16", input->name);
    }
}

// Keeps what has not been consumed, and moves it to the start.
static void read_more(struct input *input) {
    char_array *text = &input->text;
    if (input->consumed) {
        text->count -= input->consumed;
        memmove(text->items, text->items + input->consumed, text->count);
        input->consumed = 0;
    }
    read_into(input, input->converter ? &input->encoded : text);
    if (input->converter)
        convert(input);
}

static struct slice at_hand(const struct input *input) {
    return (struct slice){input->text.items + input->consumed, input->text.count - input->consumed};
}

static void start_converting(struct input *input) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1) {
        input_stop(input, "cannot convert %s from UTF-16: %m", input->name);
        return;
    }
    input->converter = converter;
    input->encoded = input->text;
    input->text = (char_array){0};
    convert(input);
}

struct input *input_open(int descriptor, const char *name) {
    struct input *input = allocate_zeroed(1, sizeof *input);
    input->name = name;
    ARRAY_RESERVE(input->text, 1);
    input->file = gzdopen(descriptor, "rb");
    if (!input->file) {
        input_stop(input, "cannot read %s: %m", name);
        close(descriptor);
        return input;
    }
    gzbuffer(input->file, READ_SIZE / 2); // reads of twice its size go around it
    read_more(input);
    if (scan_starts_with(at_hand(input), "\xff\xfe") ||
        scan_starts_with(at_hand(input), "\xfe\xff"))
        start_converting(input);
    else if (scan_starts_with(at_hand(input), UTF8_MARK))
        input->consumed = MARK_SIZE;
    return input;
}

void input_close(struct input *input) {
    gzclose(input->file);
    if (input->converter)
        iconv_close(input->converter);
    free(input->encoded.items);
    free(input->text.items);
    free(input);
}

static struct slice gather(struct input *input, size_t size) {
    while (!input->has_ended && at_hand(input).length < size)
        read_more(input);
    input->text.items[input->text.count] = '\0';
    return at_hand(input);
}

struct slice input_head(struct input *input) {
    return gather(input, INPUT_HEAD_SIZE);
}

// The LF or the end that closes the next line, or NULL if there is no line.
static char *find_line_end(struct input *input) {
    for (size_t searched = 0;; read_more(input)) {
        struct slice rest = at_hand(input);
        char *end = memchr(rest.text + searched, '\n', rest.length - searched);
        searched = end ? (size_t)(end - rest.text) : rest.length;
        if (searched > INPUT_LONGEST_LINE) {
            input_stop(input, "line %" PRIu64 " of %s is longer than %d MiB, which is the limit",
                       input->line_number + 1, input->name, INPUT_LONGEST_LINE >> 20);
            return NULL;
        }
        if (end)
            return end;
        if (input->has_ended && !input->line_number && rest.length > 1 &&
            memchr(rest.text, '\r', rest.length - 1))
            input_stop(input, "the lines of %s end in CR alone; tr '\\r' '\\n' converts them",
                       input->name);
        // Half of a line could read as a whole one with a smaller weight.
        if (input->has_ended)
            return rest.length && !*input->failure.message ? input->text.items + input->text.count
                                                           : NULL;
    }
}

bool input_line(struct input *input, struct slice *line) {
    char *end = find_line_end(input);
    if (!end)
        return false;
    char *start = input->text.items + input->consumed;
    input->consumed += (size_t)(end - start);
    input->consumed += input->consumed < input->text.count;
    input->line_number++;
    while (end > start && end[-1] == '\r')
        end--;
    *end = '\0';
    *line = (struct slice){start, (size_t)(end - start)};
    if (scan_starts_with(*line, UTF8_MARK)) // of a file that was appended to another
        *line = (struct slice){start + MARK_SIZE, line->length - MARK_SIZE};
    return true;
}

uint64_t input_line_number(const struct input *input) {
    return input->line_number;
}

bool input_chunk(struct input *input, struct slice *chunk) {
    z_off_t stored = gzoffset(input->file); // a pipe has none
    if (stored >= 0 && gztell(input->file) > FREE_EXPANSION + stored * MOST_EXPANSION)
        input_stop(input, "%s expands to more than %d times its size; gunzip it if that is right",
                   input->name, MOST_EXPANSION);
    *chunk = gather(input, 1);
    input->consumed = input->text.count;
    return chunk->length;
}

bool input_rest(struct input *input, size_t most, struct slice *rest, struct error *error) {
    *rest = gather(input, quantity_add(most, 1));
    input->consumed = input->text.count;
    return rest->length <= most || error_set(error, "it is larger than %s, which is the limit",
                                             quantity_format(most, QUANTITY_BYTES).text);
}

void input_stop(struct input *input, const char *format, ...) {
    if (!*input->failure.message || input->is_damaged) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(input->failure.message, sizeof input->failure.message, format, arguments);
        va_end(arguments);
    }
    input->has_ended = true;
    input->is_damaged = false;
    input->consumed = input->text.count;
}

bool input_check(const struct input *input, struct error *error) {
    return !*input->failure.message || error_set(error, "%s", input->failure.message);
}

bool input_is_damaged(const struct input *input) {
    return input->is_damaged;
}

bool input_is_verbatim(const struct input *input) {
    return input->file && gzdirect(input->file) && !input->converter;
}
