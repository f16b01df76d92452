// The content of a file or a pipe, as a stream: gunzipped, in UTF-8 if it was in UTF-16, and
// without a byte-order mark. Only the current line or chunk is in memory.
//
// A read that fails ends the stream early, and input_check then says why. An importer need not ask:
// the import fails with that cause whatever the importer returns.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    INPUT_HEAD_SIZE = 1 << 18,
    INPUT_LONGEST_LINE = 64 << 20,
};

// Some bytes, which need not end in a NUL. A zeroed slice is empty.
struct slice {
    const char *text;
    size_t length;
};

static inline struct slice slice_of(const char *text) {
    return (struct slice){text, strlen(text)};
}

struct input;

// The descriptor becomes the input's. `name` is for messages, and must outlive it.
struct input *input_open(int descriptor, const char *name);
void input_close(struct input *input);

// At least the first INPUT_HEAD_SIZE bytes, or all if there are fewer, with a NUL after them. It
// consumes nothing, and is valid until the first read.
struct slice input_head(struct input *input);

// The next line, blank or not, with a NUL in place of its LF or CRLF. False at the end. It is valid
// until the next read.
bool input_line(struct input *input, struct slice *line);

// Of the latest line, from 1.
uint64_t input_line_number(const struct input *input);

// The next bytes, however many are at hand. False at the end. They are valid until the next read.
// Readers of chunks keep much of what they read, so a file that expands beyond reason fails.
bool input_chunk(struct input *input, struct slice *chunk);

// All that is left, with a NUL after it, for a parser that cannot stream. Fails beyond `most`
// bytes.
bool input_rest(struct input *input, size_t most, struct slice *rest, struct error *error);

// Ends the stream with a failure.
__attribute__((format(printf, 2, 3))) void input_stop(struct input *input, const char *format, ...);

// Fails if a read has.
bool input_check(const struct input *input, struct error *error);

// Whether the failure is in the content, so that what came before it is sound.
bool input_is_damaged(const struct input *input);

// Whether the stream is the file's own bytes.
bool input_is_verbatim(const struct input *input);
