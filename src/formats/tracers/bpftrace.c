// The maps that bpftrace prints. Each is a kind, and an entry is its key in brackets and its value:
//
//     @reads[bash,                plain values and stacks, parted by ", "
//         vfs_read+1              a stack, or with kstack(perf): "ffffffffb4019501 vfs_read+1"
//     ,
//         read+18
//     ]: 12
#include "formats/scan.h"
#include "formats/tracers/bpftrace_maps.h"

static const char expected[] = "part of a map's entry, such as \"@[\", a frame or \"]: 12\"";

enum position {
    BETWEEN_ENTRIES,
    IN_KEY,
    IN_HISTOGRAM,
};

struct reader {
    struct import *import;
    enum position position;
    char *map;
    struct bpftrace_maps maps;
    ARRAY(uint64_t) open_lines; // the numbers of the entry's lines so far
    uint64_t histogram_events, histogram_rows;
    bool frames_are_indented;
};

// The length of the "@name" that starts an entry, or 0.
static size_t map_name_length(struct slice text) {
    if (!scan_starts_with(text, "@"))
        return 0;
    size_t length = 1;
    while (length < text.length &&
           (isalnum((unsigned char)text.text[length]) || text.text[length] == '_'))
        length++;
    return length < text.length && (text.text[length] == '[' || text.text[length] == ':') ? length
                                                                                          : 0;
}

static void finish_entry(struct reader *reader, struct import_weight weight) {
    bpftrace_add_entry(&reader->maps, reader->map, weight, reader->position == IN_HISTOGRAM);
    reader->open_lines.count = 0;
    reader->position = BETWEEN_ENTRIES;
}

// Ends an entry that has not met a value.
static void close_entry(struct reader *reader) {
    if (reader->position == IN_HISTOGRAM && reader->histogram_rows)
        finish_entry(reader, (struct import_weight){reader->histogram_events, 0});
    ARRAY_EACH (number, reader->open_lines)
        import_unreadable_line(reader->import, *number, expected);
    reader->open_lines.count = 0;
    keyed_stack_clear(&reader->maps.key);
    reader->position = BETWEEN_ENTRIES;
}

// A number, the "count 3, average 2, total 6" of stats(), or nothing before a histogram.
static void take_value(struct reader *reader, struct slice value) {
    if (scan_ends_with(value, " }"))
        value.length -= strlen(" }");
    if (scan_find(value, "average ") && scan_find(value, "total "))
        value = scan_last_word(value);
    struct import_weight weight;
    if (!value.length) {
        reader->position = IN_HISTOGRAM;
        reader->histogram_events = reader->histogram_rows = 0;
    } else if (import_parse_weight(value, &weight)) {
        finish_entry(reader, weight);
    } else {
        close_entry(reader);
    }
}

// A line's share of the key, outside its stacks.
static void take_key_text(struct reader *reader, struct slice text) {
    keyed_stack_end_part(&reader->maps.key);
    const char *end = scan_find_last(text, "]:");
    struct slice values = end ? scan_before(text, end) : text;
    if (!end && scan_ends_with(values, ","))
        values.length--;
    if (scan_starts_with(values, ","))
        values = scan_from(values, values.text + 1);
    while (values.length)
        keyed_stack_add_value(&reader->maps.key, scan_trim(scan_take_until(&values, ", ")));
    if (end)
        take_value(reader, scan_trim(scan_from(text, end + strlen("]:"))));
}

static void start_entry(struct reader *reader, struct slice text, size_t name_length) {
    free(reader->map);
    reader->map = allocate_format("%.*s", (int)name_length, text.text);
    reader->position = IN_KEY;
    struct slice rest = scan_from(text, text.text + name_length + 1);
    if (text.text[name_length] == '[')
        take_key_text(reader, rest);
    else
        take_value(reader, scan_trim(rest));
}

// "[64, 128)      3 |@@@@    |"
static bool take_histogram_row(struct reader *reader, struct slice text) {
    uint64_t events;
    if (!scan_ends_with(text, "|") ||
        !scan_number(scan_last_word(scan_take_until(&text, "|")), &events))
        return false;
    reader->histogram_events = quantity_add(reader->histogram_events, events);
    reader->histogram_rows++;
    return true;
}

static bool is_greeting(struct slice text) {
    return (scan_starts_with(text, "Attaching ") || scan_starts_with(text, "Attached ")) &&
           scan_find(text, " probe") && !scan_is_decimal(scan_last_word(text));
}

static bool take_message(struct reader *reader, struct slice text) {
    if (is_greeting(text))
        return true;
    uint64_t lost;
    if (!scan_equals(scan_take_word(&text), "Lost") || !scan_number(scan_take_word(&text), &lost))
        return false;
    reader->maps.lost = quantity_add(reader->maps.lost, lost);
    return true;
}

static void take_line(struct reader *reader, struct slice line, uint64_t number) {
    struct slice text = bpftrace_clean_line(line);
    if (!text.length || (reader->position == IN_HISTOGRAM && take_histogram_row(reader, text)))
        return;
    size_t name_length = map_name_length(text);
    if (name_length || reader->position == IN_HISTOGRAM)
        close_entry(reader);
    bool is_key = name_length || scan_starts_with(text, ",") || scan_starts_with(text, "]");
    bool is_indented = scan_indent(line);
    if (!name_length && (reader->position == BETWEEN_ENTRIES ||
                         (!is_key && !is_indented && reader->frames_are_indented))) {
        if (!take_message(reader, text))
            import_unreadable_line(reader->import, number, expected);
        return;
    }
    ARRAY_PUSH(reader->open_lines, number);
    if (name_length) {
        start_entry(reader, text, name_length);
    } else if (is_key) {
        take_key_text(reader, text);
    } else {
        bpftrace_add_frame(&reader->maps, text);
        reader->frames_are_indented |= is_indented;
    }
}

static bool recognise_bpftrace(struct slice head) {
    while (head.length) {
        struct slice text = bpftrace_clean_line(scan_take_line(&head));
        size_t name_length = map_name_length(text);
        if (is_greeting(text) || (name_length && text.text[name_length] == '[' &&
                                  (text.length == name_length + 1 || scan_ends_with(text, ",") ||
                                   scan_find(text, "]: "))))
            return true;
    }
    return false;
}

static bool read_bpftrace(struct import *import, struct input *input, struct error *error) {
    (void)error;
    struct reader reader = {.import = import, .maps.key.import = import};
    for (struct slice line; input_line(input, &line);)
        take_line(&reader, line, input_line_number(input));
    close_entry(&reader);
    bpftrace_finish(&reader.maps);
    free(reader.map);
    free(reader.open_lines.items);
    return true;
}

const struct importer bpftrace_importer = {"bpftrace", "bpftrace maps", recognise_bpftrace,
                                           read_bpftrace};
