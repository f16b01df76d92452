// Folded stacks: "outer;inner WEIGHT" on each line, or "outer;inner BASE WEIGHT" to compare two
// profiles. A name may hold spaces and end in a number, so a file has two columns only if every
// line at its start has, or the user says so.
#include "formats/importer.h"
#include "formats/tracers/compat.h"

#include <xxhash.h>

enum {
    STRETCH_SIZE = 96, // a few frames
    KNOWN_STRETCHES = 1 << 17,
};

// Lines repeat the outer frames of earlier ones, and most of the time would go to finding those one
// by one. So a line is cut into stretches, and the stack at the end of each is remembered by a hash
// of all the text up to there.
struct known_stretch {
    uint64_t hash;
    uint32_t stack;
};

struct stretch {
    uint64_t hash;
    const char *end;
};

struct folded_reader {
    struct import *import;
    uint32_t kind;
    struct known_stretch *known;
    ARRAY(struct stretch) stretches; // of the current line
    byte_array stripped;
};

struct folded_line {
    struct slice stack;
    struct import_weight base, weight;
};

// What the lines at the start of a file are like.
struct survey {
    size_t readable, unreadable, with_two_columns;
    bool has_callees;
};

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static struct slice trim_end(struct slice text) {
    while (text.length && is_blank(text.text[text.length - 1]))
        text.length--;
    return text;
}

static struct slice trim(struct slice text) {
    while (text.length && is_blank(*text.text))
        text = (struct slice){text.text + 1, text.length - 1};
    return trim_end(text);
}

// "#3;f 1" is a stack: Julia has such names.
static bool says_nothing(struct slice line) {
    line = trim(line);
    return !line.length || (*line.text == '#' && (line.length == 1 || is_blank(line.text[1])));
}

// Takes the last word off `text`, if it is a number with a blank before it.
static bool take_weight(struct slice *text, struct import_weight *weight) {
    struct slice whole = trim_end(*text);
    size_t start = whole.length;
    while (start && !is_blank(whole.text[start - 1]))
        start--;
    text->length = start;
    return start &&
           import_parse_weight((struct slice){whole.text + start, whole.length - start}, weight);
}

static bool parse_line(struct slice text, bool has_two_columns, struct folded_line *line) {
    if (memchr(text.text, '\0', text.length) || !take_weight(&text, &line->weight) ||
        (has_two_columns && !take_weight(&text, &line->base)))
        return false;
    line->stack = trim(text);
    return true;
}

static void survey_line(struct survey *survey, struct slice text) {
    struct folded_line line;
    if (says_nothing(text))
        return;
    if (!parse_line(text, false, &line)) {
        survey->unreadable++;
        return;
    }
    survey->readable++;
    survey->has_callees |= memchr(line.stack.text, ';', line.stack.length) != NULL;
    survey->with_two_columns += parse_line(text, true, &line);
}

// Leaves in `head` the line that it cuts, if any.
static struct survey survey_head(struct slice *head) {
    struct survey survey = {0};
    bool is_whole = head->length < INPUT_HEAD_SIZE;
    for (const char *end; (end = memchr(head->text, '\n', head->length));) {
        size_t length = (size_t)(end - head->text);
        survey_line(&survey, (struct slice){head->text, length});
        *head = (struct slice){end + 1, head->length - length - 1};
    }
    if (is_whole) {
        survey_line(&survey, *head);
        head->length = 0;
    }
    return survey;
}

// Any text has a line that ends in a number, so that alone is not enough.
static bool recognises(struct slice head) {
    struct survey survey = survey_head(&head);
    bool cuts_deep_stack = head.length > INPUT_HEAD_SIZE / 2 &&
                           memchr(head.text, ';', head.length) &&
                           !memchr(head.text, '\0', head.length);
    return cuts_deep_stack || survey.has_callees ||
           (survey.readable && survey.readable >= survey.unreadable);
}

// The mark stays in the name: "f" and "f_[k]" are two frames, and are written back as they came.
static enum trace_frame_type type_of(struct slice name) {
    const char *end = name.text + name.length;
    if (name.length <= strlen("_[k]") || end[-1] != ']' || end[-3] != '[' || end[-4] != '_')
        return FRAME_NATIVE;
    switch (end[-2]) {
    case 'k':
        return FRAME_KERNEL;
    case 'j':
        return FRAME_JIT;
    case 'i':
        return FRAME_INLINED;
    default:
        return FRAME_NATIVE;
    }
}

static uint32_t add_frames(struct import *import, uint32_t stack, const char *next,
                           const char *end) {
    while (next < end) {
        const char *separator = memchr(next, ';', (size_t)(end - next));
        struct slice name = {next, (size_t)((separator ? separator : end) - next)};
        stack = import_stack(import, stack, import_named_frame(import, name, type_of(name)));
        next += name.length + 1;
    }
    return stack;
}

static struct known_stretch *place_of(const struct folded_reader *reader, uint64_t hash) {
    return &reader->known[hash % KNOWN_STRETCHES];
}

static void cut_stretches(struct folded_reader *reader, const char *next, const char *end) {
    reader->stretches.count = 0;
    for (uint64_t hash = 0; end - next > STRETCH_SIZE;) {
        const char *last = memchr(next + STRETCH_SIZE, ';', (size_t)(end - next - STRETCH_SIZE));
        if (!last)
            return;
        hash = XXH3_64bits_withSeed(next, (size_t)(last - next), hash);
        __builtin_prefetch(place_of(reader, hash));
        next = last + 1;
        ARRAY_PUSH(reader->stretches, {hash, next});
    }
}

static uint32_t add_stack(struct folded_reader *reader, struct slice text) {
    const char *next = text.text, *end = next + text.length;
    cut_stretches(reader, next, end);
    const struct stretch *stretches = reader->stretches.items;
    size_t done = reader->stretches.count;
    while (done && place_of(reader, stretches[done - 1].hash)->hash != stretches[done - 1].hash)
        done--;
    uint32_t stack = done ? place_of(reader, stretches[done - 1].hash)->stack : 0;
    for (next = done ? stretches[done - 1].end : next; done < reader->stretches.count; done++) {
        stack = add_frames(reader->import, stack, next, stretches[done].end);
        *place_of(reader, stretches[done].hash) =
            (struct known_stretch){stretches[done].hash, stack};
        next = stretches[done].end;
    }
    stack = add_frames(reader->import, stack, next, end);
    if (text.length && end[-1] == ';') // the last frame is blank
        stack = import_stack(reader->import, stack,
                             import_named_frame(reader->import, slice_of(""), FRAME_NATIVE));
    return stack;
}

static void add_line(struct folded_reader *reader, const struct folded_line *line,
                     bool has_two_columns) {
    struct slice stack = line->stack;
    if (import_options(reader->import)->compat & COMPAT_STRIP_HEX)
        stack = compat_strip_hex(stack, &reader->stripped);
    struct import_sample sample = {
        .kind = reader->kind, .stack = add_stack(reader, stack), .weight = line->weight};
    import_sample(reader->import, &sample);
    if (has_two_columns) {
        sample.weight = line->base;
        sample.is_base = true;
        import_sample(reader->import, &sample);
    }
}

static bool read_folded(struct import *import, struct input *input, struct error *error) {
    (void)error;
    struct folded_reader reader = {.import = import,
                                   .kind = import_kind(import, slice_of("samples"), QUANTITY_COUNT),
                                   .known = allocate_zeroed(KNOWN_STRETCHES, sizeof *reader.known)};
    struct slice text = input_head(input);
    struct survey survey = survey_head(&text);
    unsigned columns = import_options(import)->columns;
    while (input_line(input, &text)) {
        if (!survey.readable) // the first stack is longer than the head
            survey_line(&survey, text);
        if (says_nothing(text))
            continue;
        bool has_two_columns =
            columns ? columns == 2 : survey.readable && survey.with_two_columns == survey.readable;
        struct folded_line line;
        if (parse_line(text, has_two_columns, &line))
            add_line(&reader, &line, has_two_columns);
        else
            import_unreadable_line(import, input_line_number(input),
                                   has_two_columns ? "a stack and two weights"
                                                   : "a stack and a weight, as in 'main;parse 12'");
    }
    free(reader.known);
    free(reader.stripped.items);
    free(reader.stretches.items);
    return true;
}

const struct importer folded_importer = {"folded", "folded stacks", recognises, read_folded};
