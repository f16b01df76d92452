// What `bpftrace -f json` prints: a message on each line, of which some hold a map. A key is one
// text, with commas between its parts and each stack as it would be printed:
//
//     {"type": "map", "data": {"@reads": {"bash,\n    vfs_read+1\n,\n    read+18\n": 12}}}
#include "formats/scan.h"
#include "formats/tracers/bpftrace_maps.h"

#include <yajl/yajl_tree.h>

static const char expected[] = "a message of bpftrace, with values that are not negative";

static yajl_val member(yajl_val object, const char *key) {
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

static bool read_number(yajl_val value, struct import_weight *weight) {
    return YAJL_IS_NUMBER(value) && import_parse_weight(slice_of(value->u.number.r), weight);
}

// A number, the total of stats(), or the events in the buckets of a histogram.
static bool read_weight(yajl_val value, struct import_weight *weight) {
    if (!YAJL_IS_ARRAY(value))
        return read_number(YAJL_IS_OBJECT(value) ? member(value, "total") : value, weight);
    *weight = (struct import_weight){0};
    for (size_t index = 0; index < value->u.array.len; index++) {
        struct import_weight events;
        if (!read_number(member(value->u.array.values[index], "count"), &events) || events.decimals)
            return false;
        weight->digits = quantity_add(weight->digits, events.digits);
    }
    return true;
}

static void read_key(struct bpftrace_maps *maps, struct slice key) {
    for (bool is_first = true; key.length; is_first = false) {
        struct slice line = scan_take_line(&key);
        if (!is_first && scan_indent(line)) {
            bpftrace_add_frame(maps, scan_trim(line));
            continue;
        }
        keyed_stack_end_part(&maps->key);
        while (line.length)
            keyed_stack_add_value(&maps->key, scan_trim(scan_take_until(&line, ",")));
    }
}

static bool read_entry(struct bpftrace_maps *maps, const char *map, const char *key,
                       yajl_val value) {
    struct import_weight weight;
    if (!read_weight(value, &weight))
        return false;
    read_key(maps, slice_of(key));
    bpftrace_add_entry(maps, map, weight, YAJL_IS_ARRAY(value));
    return true;
}

static bool read_map(struct bpftrace_maps *maps, const char *name, yajl_val map, bool is_stats) {
    if (!YAJL_IS_OBJECT(map) ||
        (is_stats && YAJL_IS_NUMBER(member(map, "average")) && member(map, "total")))
        return read_entry(maps, name, "", map);
    bool is_read = true;
    for (size_t index = 0; index < map->u.object.len; index++)
        is_read &= read_entry(maps, name, map->u.object.keys[index], map->u.object.values[index]);
    return is_read;
}

// What a script prints by other means is marked as such, and is passed over.
static bool read_message(struct bpftrace_maps *maps, yajl_val message) {
    yajl_val label = member(message, "type"), data = member(message, "data");
    if (!YAJL_IS_STRING(label))
        return false;
    const char *type = label->u.string;
    struct import_weight lost;
    if (strcmp(type, "lost_events") == 0 && read_number(member(data, "events"), &lost))
        maps->lost = quantity_add(maps->lost, lost.digits);
    bool is_stats = strcmp(type, "stats") == 0;
    if (!is_stats && strcmp(type, "map") != 0 && strcmp(type, "hist") != 0)
        return true;
    if (!YAJL_IS_OBJECT(data))
        return false;
    bool is_read = true;
    for (size_t index = 0; index < data->u.object.len; index++)
        is_read &=
            read_map(maps, data->u.object.keys[index], data->u.object.values[index], is_stats);
    return is_read;
}

// yajl frees a tree by recursion. A message nests a few levels, however large it is.
static bool is_shallow(struct slice line) {
    enum {
        DEEPEST = 64
    };
    int depth = 0;
    bool is_quoted = false;
    for (size_t index = 0; index < line.length && depth < DEEPEST; index++) {
        char letter = line.text[index];
        index += is_quoted && letter == '\\';
        is_quoted ^= letter == '"';
        if (!is_quoted)
            depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    }
    return !depth;
}

static bool recognises(struct slice head) {
    static const char *const starts[] = {
        "{\"type\": \"attached_probes\"", "{\"type\": \"map\", \"data\"",
        "{\"type\": \"hist\", \"data\"", "{\"type\": \"stats\", \"data\""};
    while (head.length) {
        struct slice line = scan_take_line(&head);
        for (size_t index = 0; index < COUNT_OF(starts); index++)
            if (scan_starts_with(line, starts[index]))
                return true;
    }
    return false;
}

static bool read_messages(struct import *import, struct input *input, struct error *error) {
    (void)error;
    struct bpftrace_maps maps = {.key.import = import};
    for (struct slice line; input_line(input, &line);) {
        line = bpftrace_clean_line(line);
        if (!line.length)
            continue;
        yajl_val message = is_shallow(line) ? yajl_tree_parse(line.text, NULL, 0) : NULL;
        if (!read_message(&maps, message))
            import_unreadable_line(import, input_line_number(input), expected);
        yajl_tree_free(message);
    }
    bpftrace_finish(&maps);
    return true;
}

const struct importer bpftrace_json_importer = {"bpftrace", "bpftrace's JSON", recognises,
                                                read_messages};
