// The aggregations that DTrace prints. An entry is the parts of its key and then its value:
//
//       bash                      a plain value, indented less than frames are
//                   unix`trap+0x2c7
//                                 a blank line between stack() and ustack()
//                   libc.so.1`read+0xa
//                     12          the value, after the key's last part if that is plain
#include "formats/scan.h"
#include "formats/tracers/compat.h"
#include "formats/tracers/keyed_stack.h"

#include <inttypes.h>

enum {
    USUAL_FRAME_INDENT = 14
};

static const char expected[] = "a frame, a key or the count that ends them";

struct reader {
    struct import *import;
    size_t frame_indent;
    struct keyed_stack key;
    // Under --compat every part of a key is a frame, or several.
    location_array compat_frames;
    ARRAY(size_t) compat_starts;
    ARRAY(uint64_t) open_lines; // the numbers of the entry's lines so far
    bool has_frames;
    char *undecided; // a number before any frame: a key if one follows at once, or else the value
    bool in_histogram, has_histograms;
    uint64_t histogram_events;
    uint64_t drops;
};

static bool is_sure_frame(struct slice text) {
    return scan_find(text, "`") ||
           (scan_starts_with(text, "0x") && scan_is_hexadecimal(scan_from(text, text.text + 2)));
}

// "CPU ID FUNCTION:NAME", and under it a line such as "0 64091 :tick-60s" for each probe that
// prints.
static bool is_heading(struct slice text) {
    struct slice first = scan_take_word(&text), second = scan_take_word(&text);
    if (scan_equals(first, "CPU"))
        return scan_equals(second, "ID") && scan_equals(scan_trim(text), "FUNCTION:NAME");
    return scan_is_decimal(first) && scan_is_decimal(second) &&
           scan_find(scan_take_word(&text), ":") && !scan_trim(text).length;
}

static bool is_histogram_heading(struct slice text) {
    return scan_starts_with(text, "value") && scan_find(text, "- Distribution -");
}

static bool is_kernel_module(struct slice module) {
    static const char *const names[] = {"unix", "genunix", "kernel", "mach_kernel", "vmlinux"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (scan_equals(module, names[index]))
            return true;
    return scan_starts_with(module, "kernel.");
}

static void add_part(struct reader *reader, struct slice text, bool is_frame) {
    const char *tick = scan_find(text, "`");
    struct import_frame frame = {.function = text,
                                 .module = scan_before(text, tick ? tick : text.text)};
    if (is_kernel_module(frame.module) || printed_frame_is_in_kernel(text))
        frame.type = FRAME_KERNEL;
    if (import_options(reader->import)->compat) {
        ARRAY_PUSH(reader->compat_starts, reader->compat_frames.count);
        compat_dtrace_frame(reader->import, &frame, &reader->compat_frames);
    } else if (is_frame) {
        frame.function = printed_frame_without_offset(text);
        keyed_stack_add_frame(&reader->key, frame);
    } else {
        keyed_stack_end_part(&reader->key);
        while (text.length)
            keyed_stack_add_value(&reader->key, scan_trim(scan_take_until(&text, "  ")));
    }
    reader->has_frames |= is_frame;
}

static uint32_t finish_compat_stack(struct reader *reader) {
    uint32_t stack = 0;
    while (reader->compat_starts.count) {
        size_t start = reader->compat_starts.items[--reader->compat_starts.count];
        for (size_t index = start; index < reader->compat_frames.count; index++)
            stack = import_stack(reader->import, stack, reader->compat_frames.items[index]);
        reader->compat_frames.count = start;
    }
    return stack;
}

static void finish_entry(struct reader *reader, struct import_weight weight) {
    uint32_t stack = finish_compat_stack(reader);
    import_sample(reader->import,
                  &(struct import_sample){
                      .kind = import_kind(reader->import, slice_of("samples"), QUANTITY_COUNT),
                      .stack = stack ? stack : keyed_stack_finish(&reader->key),
                      .weight = weight});
    reader->open_lines.count = 0;
    reader->in_histogram = reader->has_frames = false;
}

static void drop_entry(struct reader *reader) {
    ARRAY_EACH (number, reader->open_lines)
        import_unreadable_line(reader->import, *number, expected);
    reader->open_lines.count = 0;
    reader->compat_frames.count = reader->compat_starts.count = 0;
    reader->has_frames = false;
    keyed_stack_clear(&reader->key);
}

// "1024 |@@@@      12". Any other line ends the histogram.
static bool take_histogram_row(struct reader *reader, struct slice text) {
    uint64_t events;
    if (scan_find(text, " |") && scan_number(scan_last_word(text), &events)) {
        reader->histogram_events = quantity_add(reader->histogram_events, events);
        return true;
    }
    finish_entry(reader, (struct import_weight){reader->histogram_events, 0});
    return false;
}

// dtrace's messages, which are in the file if its standard error was.
static bool take_message(struct reader *reader, struct slice text) {
    if (scan_starts_with(text, "^C"))
        text = scan_trim(scan_from(text, text.text + 2));
    if (!text.length || is_heading(text))
        return true;
    if (!scan_equals(scan_take_word(&text), "dtrace:"))
        return false;
    uint64_t count;
    if (scan_number(scan_take_word(&text), &count) && scan_find(text, " drop")) {
        reader->drops = quantity_add(reader->drops, count);
        return true;
    }
    return scan_find(text, " matched ") || scan_find(text, " has exited");
}

static bool looks_like_number(struct slice word) {
    word = scan_from(word, word.text + scan_starts_with(word, "-"));
    return scan_is_decimal(scan_take_until(&word, ".")) && (!word.length || scan_is_decimal(word));
}

static void take_value(struct reader *reader, struct slice value) {
    struct import_weight weight;
    if (import_parse_weight(value, &weight))
        finish_entry(reader, weight);
    else
        drop_entry(reader);
}

static void decide_number(struct reader *reader, bool is_key) {
    if (reader->undecided && is_key)
        add_part(reader, slice_of(reader->undecided), false);
    else if (reader->undecided)
        take_value(reader, slice_of(reader->undecided));
    free(reader->undecided);
    reader->undecided = NULL;
}

static void take_line(struct reader *reader, struct slice line, uint64_t number) {
    struct slice text = scan_trim(line), value = scan_last_word(text);
    struct slice before = scan_before(text, value.text);
    bool has_value = looks_like_number(value) && (!before.length || scan_ends_with(before, "  ") ||
                                                  scan_ends_with(before, "\t"));
    size_t indent = scan_indent(line);
    bool is_frame =
        text.length && !has_value && (indent >= reader->frame_indent || is_sure_frame(text));
    decide_number(reader, is_frame);
    if (!text.length) {
        keyed_stack_end_part(&reader->key);
        return;
    }
    if ((reader->in_histogram && take_histogram_row(reader, text)) || take_message(reader, text))
        return;
    if (!indent && !is_frame && !has_value) {
        import_unreadable_line(reader->import, number, expected);
        return;
    }
    ARRAY_PUSH(reader->open_lines, number);
    if (is_histogram_heading(text)) {
        reader->in_histogram = reader->has_histograms = true;
        reader->histogram_events = 0;
        return;
    }
    if (before.length || !has_value)
        add_part(reader, has_value ? scan_trim(before) : text, is_frame || is_sure_frame(before));
    if (has_value && reader->has_frames)
        take_value(reader, value);
    else if (has_value)
        reader->undecided = scan_copy(value);
}

struct survey {
    bool is_dtrace;
    size_t frame_indent;
};

// Folded stacks that were made from DTrace's have its frames too, but a weight on the same line.
static struct survey survey_head(struct slice head) {
    struct survey survey = {0};
    size_t latest_indent = SIZE_MAX;
    while (head.length) {
        struct slice line = scan_take_line(&head), text = scan_trim(line);
        if (scan_starts_with(text, "CPU") && is_heading(text)) {
            survey.is_dtrace = true;
        } else if (is_sure_frame(text) && !looks_like_number(scan_last_word(text))) {
            latest_indent = scan_indent(line);
        } else if (latest_indent != SIZE_MAX &&
                   (scan_is_decimal(text) || is_histogram_heading(text) ||
                    (scan_indent(line) && scan_is_decimal(scan_last_word(text))))) {
            return (struct survey){true, latest_indent};
        }
    }
    survey.frame_indent = latest_indent == SIZE_MAX ? USUAL_FRAME_INDENT : latest_indent;
    return survey;
}

static bool recognise_dtrace(struct slice head) {
    return survey_head(head).is_dtrace;
}

static bool read_dtrace(struct import *import, struct input *input, struct error *error) {
    (void)error;
    struct reader reader = {.import = import,
                            .frame_indent = survey_head(input_head(input)).frame_indent,
                            .key.import = import};
    for (struct slice line; input_line(input, &line);)
        take_line(&reader, line, input_line_number(input));
    decide_number(&reader, false);
    if (reader.in_histogram)
        take_histogram_row(&reader, slice_of(""));
    drop_entry(&reader);
    if (reader.drops)
        import_note(import, "DTrace dropped %" PRIu64 " records while it traced", reader.drops);
    if (reader.has_histograms)
        import_note(import, KEYED_HISTOGRAM_NOTE);
    free(reader.compat_frames.items);
    free(reader.compat_starts.items);
    free(reader.open_lines.items);
    return true;
}

const struct importer dtrace_importer = {"dtrace", "DTrace aggregations", recognise_dtrace,
                                         read_dtrace};
