#include "formats/json/speedscope_import.h"

#include "base/interner.h"
#include "formats/json/frame_links.h"

#include <inttypes.h>

static const struct value_unit {
    const char *name, *kind;
    enum quantity_unit unit;
    long double scale;
} units[] = {
    {"none", "samples", QUANTITY_COUNT, 1},
    {"bytes", "bytes", QUANTITY_BYTES, 1},
    {"nanoseconds", "time", QUANTITY_NANOSECONDS, 1},
    {"microseconds", "time", QUANTITY_NANOSECONDS, MICROSECOND},
    {"milliseconds", "time", QUANTITY_NANOSECONDS, SECOND / 1000},
    {"seconds", "time", QUANTITY_NANOSECONDS, SECOND},
};

struct stack_node {
    uint32_t parent, frame;
};

// Sampled, each stack has a weight. Evented, each lasts from its value until the next.
struct speedscope_profile {
    uint32_t name; // in `texts`
    const struct value_unit *unit;
    bool is_evented;
    long double start;
    ARRAY(uint32_t) stacks;
    ARRAY(long double) values;
};

struct speedscope {
    struct import *import;
    struct interner texts;
    ARRAY(uint32_t) locations;      // by frame
    ARRAY(struct stack_node) nodes; // 0 is the empty stack
    struct map children;
    ARRAY(struct speedscope_profile) profiles;
    bool has_failed;
    struct error fault; // the first
};

struct speedscope *speedscope_make(struct import *import) {
    struct speedscope *file = allocate_zeroed(1, sizeof *file);
    file->import = import;
    ARRAY_EXTEND(file->nodes, 1);
    return file;
}

void speedscope_free(struct speedscope *file) {
    ARRAY_EACH (profile, file->profiles) {
        free(profile->stacks.items);
        free(profile->values.items);
    }
    free(file->profiles.items);
    free(file->locations.items);
    free(file->nodes.items);
    map_clear(&file->children);
    interner_clear(&file->texts);
    free(file);
}

static void refuse(struct speedscope *file, const struct json_reader *reader, const char *cause) {
    if (!file->has_failed)
        error_set(&file->fault, "line %" PRIu64 ": %s", json_reader_line(reader), cause);
    file->has_failed = true;
}

static void read_frame(struct speedscope *file, struct json_reader *reader) {
    const char *name = "", *path = "";
    uint32_t line = 0;
    JSON_EACH_MEMBER (key, reader) {
        const char **text = json_is(key, "name") ? &name : json_is(key, "file") ? &path : NULL;
        if (text)
            *text = interner_text(&file->texts, interner_add(&file->texts, json_read_text(reader)));
        else if (json_is(key, "line"))
            json_index(json_read_number(reader), &line);
    }
    struct import_frame frame = {slice_of(name), slice_of(path), .line = line};
    ARRAY_PUSH(file->locations, import_frame(file->import, &frame));
}

void speedscope_read_shared(struct speedscope *file, struct json_reader *reader) {
    JSON_EACH_MEMBER (key, reader) {
        if (!json_is(key, "frames"))
            continue;
        JSON_EACH_ITEM (reader)
            read_frame(file, reader);
    }
}

static uint32_t child_of(struct speedscope *file, const struct json_reader *reader, uint32_t parent,
                         long double number) {
    uint32_t frame = 0;
    if (!json_index(number, &frame))
        refuse(file, reader, "expected the number of a frame");
    uint32_t child = (uint32_t)map_get(&file->children, map_pair(parent, frame));
    if (!child) {
        child = (uint32_t)file->nodes.count;
        ARRAY_PUSH(file->nodes, {parent, frame});
        map_put(&file->children, map_pair(parent, frame), child);
    }
    return child;
}

static uint32_t read_stack(struct speedscope *file, struct json_reader *reader) {
    uint32_t stack = 0;
    if (json_peek(reader) != JSON_ARRAY)
        refuse(file, reader, "expected a sample, which is a list of frames");
    JSON_EACH_ITEM (reader)
        stack = child_of(file, reader, stack, json_read_number(reader));
    return stack;
}

// Returns the stack after it.
static uint32_t read_event(struct speedscope *file, struct json_reader *reader,
                           struct speedscope_profile *profile, uint32_t stack) {
    char type = 0;
    long double at = NAN, frame = NAN;
    JSON_EACH_MEMBER (key, reader) {
        if (json_is(key, "type"))
            type = *json_read_text(reader);
        else if (json_is(key, "at"))
            at = json_read_number(reader);
        else if (json_is(key, "frame"))
            frame = json_read_number(reader);
    }
    size_t count = profile->values.count;
    if ((type != 'O' && type != 'C') || isnan(at))
        refuse(file, reader, "expected an event with \"at\" and the type O or C");
    else if (count && at < profile->values.items[count - 1])
        refuse(file, reader, "an event is earlier than the one before it");
    else if (type == 'O')
        stack = child_of(file, reader, stack, frame);
    else if (!stack || file->nodes.items[stack].frame != frame)
        refuse(file, reader, "an event closes a frame that is not the innermost open one");
    else
        stack = file->nodes.items[stack].parent;
    if (count && at == profile->values.items[count - 1]) {
        profile->stacks.items[profile->stacks.count - 1] = stack;
    } else {
        ARRAY_PUSH(profile->stacks, stack);
        ARRAY_PUSH(profile->values, at);
    }
    return stack;
}

static void read_events(struct speedscope *file, struct json_reader *reader,
                        struct speedscope_profile *profile) {
    uint32_t stack = 0;
    profile->is_evented = true;
    profile->stacks.count = profile->values.count = 0;
    JSON_EACH_ITEM (reader)
        stack = read_event(file, reader, profile, stack);
    if (stack)
        refuse(file, reader, "the events end with a frame that was never closed");
}

static const struct value_unit *read_unit(struct speedscope *file, struct json_reader *reader) {
    const char *name = json_read_text(reader);
    for (size_t row = 0; row < COUNT_OF(units); row++)
        if (json_is(name, units[row].name))
            return &units[row];
    refuse(file, reader,
           "expected the unit none, bytes, nanoseconds, microseconds, milliseconds or seconds");
    return units;
}

static void read_profile(struct speedscope *file, struct json_reader *reader) {
    struct speedscope_profile profile = {.unit = units};
    JSON_EACH_MEMBER (key, reader) {
        if (json_is(key, "name")) {
            profile.name = interner_add(&file->texts, json_read_text(reader));
        } else if (json_is(key, "unit")) {
            profile.unit = read_unit(file, reader);
        } else if (json_is(key, "startValue")) {
            profile.start = json_read_number(reader);
        } else if (json_is(key, "events") && !profile.stacks.count) {
            read_events(file, reader, &profile);
        } else if (json_is(key, "samples") && !profile.stacks.count) {
            profile.is_evented = false;
            JSON_EACH_ITEM (reader)
                ARRAY_PUSH(profile.stacks, read_stack(file, reader));
        } else if (json_is(key, "weights") && !profile.values.count) {
            JSON_EACH_ITEM (reader)
                ARRAY_PUSH(profile.values, json_read_number(reader));
        }
    }
    if (profile.stacks.count != profile.values.count)
        refuse(file, reader, "a profile does not have one weight for each sample");
    ARRAY_PUSH(file->profiles, profile);
}

void speedscope_read_profiles(struct speedscope *file, struct json_reader *reader) {
    JSON_EACH_ITEM (reader)
        read_profile(file, reader);
}

// The ends are rounded rather than their difference, so that errors do not add up.
static bool weigh(const struct value_unit *unit, long double from, long double to,
                  struct import_weight *weight) {
    long double scale = unit->scale, size = fmaxl(fabsl(from), fabsl(to));
    unsigned decimals = 0;
    for (;
         unit->unit == QUANTITY_COUNT && decimals < QUANTITY_MOST_DECIMALS && size * scale < 1e17L;
         decimals++)
        scale *= 10;
    long double digits = rintl(to * scale) - rintl(from * scale);
    if (!(digits >= 0 && digits <= UINT64_MAX))
        return false;
    *weight = (struct import_weight){(uint64_t)digits, decimals};
    for (; weight->decimals && weight->digits % 10 == 0; weight->decimals--)
        weight->digits /= 10;
    return true;
}

static bool add_profile(struct speedscope *file, struct frame_links *links,
                        const struct speedscope_profile *profile, struct json_place place,
                        struct error *error) {
    const struct value_unit *unit = profile->unit;
    uint32_t kind = import_kind(file->import, slice_of(unit->kind), unit->unit);
    long double time = isnan(profile->start) ? 0 : profile->start;
    for (size_t index = 0; index + profile->is_evented < profile->stacks.count; index++) {
        const long double *value = &profile->values.items[index];
        uint32_t node = profile->stacks.items[index];
        struct import_sample sample = {kind, place.root, .context = place.context};
        bool is_weighed = profile->is_evented ? weigh(unit, value[0], value[1], &sample.weight)
                                              : weigh(unit, 0, *value, &sample.weight);
        if (!is_weighed)
            return error_set(error, "weight %zu is negative, too large or not a number", index + 1);
        time = profile->is_evented ? *value : time;
        sample.has_time =
            unit->unit == QUANTITY_NANOSECONDS && json_time(time * unit->scale, &sample.time);
        time += *value;
        if (!node) // a gap, in which nothing ran
            continue;
        if (!frame_links_extend(links, file->import, node, &sample.stack, error))
            return false;
        import_sample(file->import, &sample);
    }
    return true;
}

// Several profiles are usually threads.
static struct json_place place_of(const struct speedscope *file, size_t index) {
    const char *name = interner_text(&file->texts, file->profiles.items[index].name);
    if (file->profiles.count == 1)
        return (struct json_place){0};
    struct import_thread thread = {.tid = (uint32_t)index + 1, .name = slice_of(name)};
    return (struct json_place){import_thread(file->import, &thread), json_root(file->import, name)};
}

bool speedscope_finish(struct speedscope *file, struct error *error) {
    if (file->has_failed)
        return error_set(error, "%s", file->fault.message);
    for (size_t id = 1; id < file->nodes.count; id++)
        if (file->nodes.items[id].frame >= file->locations.count)
            return error_set(error, "a stack has frame %u, but only %zu frames are defined",
                             file->nodes.items[id].frame, file->locations.count);
    struct frame_links links = {0};
    for (uint32_t id = 1; id < file->nodes.count; id++) {
        struct stack_node node = file->nodes.items[id];
        frame_links_add(&links, id, file->locations.items[node.frame]);
        frame_links_set_parent(&links, id, node.parent);
    }
    bool added = true;
    for (size_t index = 0; added && index < file->profiles.count; index++)
        added =
            add_profile(file, &links, &file->profiles.items[index], place_of(file, index), error);
    frame_links_clear(&links);
    return added;
}
