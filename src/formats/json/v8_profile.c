#include "formats/json/v8_profile.h"

#include "base/interner.h"
#include "base/order.h"
#include "base/text.h"
#include "formats/json/frame_links.h"

// A node whose members are still being read.
struct open_node {
    uint32_t id, parent;
    uint32_t function, url; // in `texts`
    long double line, hits;
    size_t first_child; // in `children`
};

struct node_reader {
    struct v8_profile *profile;
    struct json_reader *reader;
    struct interner texts;
    ARRAY(struct open_node) open;
    ARRAY(uint32_t) children; // of the open nodes
};

struct timed_sample {
    uint64_t time;
    uint32_t node, order;
};

struct v8_profile v8_profile_make(struct import *import) {
    return (struct v8_profile){.import = import, .start = NAN, .end = NAN};
}

void v8_profile_clear(struct v8_profile *profile) {
    free(profile->nodes.items);
    free(profile->edges.items);
    free(profile->samples.items);
    free(profile->times.items);
    *profile = v8_profile_make(profile->import);
}

static uint32_t read_id(struct json_reader *reader) {
    uint32_t id;
    return json_index(json_read_number(reader), &id) ? id + 1 : 0;
}

static void read_frame_member(struct node_reader *nodes, struct open_node *node, const char *key) {
    if (json_is(key, "functionName"))
        node->function = interner_add(&nodes->texts, json_read_text(nodes->reader));
    else if (json_is(key, "url"))
        node->url = interner_add(&nodes->texts, json_read_text(nodes->reader));
    else if (json_is(key, "lineNumber"))
        node->line = json_read_number(nodes->reader);
}

// Graphs merge frames by name, so a function without one is called after its place.
static uint32_t locate(const struct node_reader *nodes, const struct open_node *node) {
    const char *function = interner_text(&nodes->texts, node->function);
    const char *file = interner_text(&nodes->texts, node->url);
    if (json_is(function, "(root)"))
        return 0;
    if (text_starts_with(file, "file:///"))
        file += strlen("file://");
    uint32_t line = 0;
    if (*file)
        json_index(node->line + !nodes->profile->is_old, &line); // the new form counts from 0
    char *name = *function ? allocate_copy(function)
                 : *file   ? allocate_format("(anonymous %s:%u)", basename(file), line)
                           : allocate_copy("(anonymous)");
    // "(program)", "(idle)" and "(garbage collector)" are states of the engine.
    struct import_frame frame = {slice_of(name), slice_of(file), .line = line,
                                 .type = *function == '(' && !*file ? FRAME_MARKER : FRAME_JIT};
    uint32_t location = import_frame(nodes->profile->import, &frame);
    free(name);
    return location;
}

static void open_node(struct node_reader *nodes) {
    json_enter(nodes->reader, JSON_OBJECT);
    ARRAY_PUSH(nodes->open, {.line = NAN, .first_child = nodes->children.count});
}

static void close_node(struct node_reader *nodes) {
    struct v8_profile *profile = nodes->profile;
    struct open_node node = nodes->open.items[--nodes->open.count];
    if (!node.id) // the oldest files have neither ids nor samples
        node.id = UINT32_MAX - (uint32_t)profile->nodes.count;
    uint32_t hits = 0;
    json_index(node.hits, &hits);
    ARRAY_PUSH(profile->nodes, {node.id, locate(nodes, &node), hits});
    if (node.parent)
        ARRAY_PUSH(profile->edges, {node.parent, node.id});
    while (nodes->children.count > node.first_child)
        ARRAY_PUSH(profile->edges, {node.id, nodes->children.items[--nodes->children.count]});
    if (nodes->open.count)
        ARRAY_PUSH(nodes->children, node.id);
}

// Reads on in a list of children, up to its end or the start of a child that is a node itself.
static void read_children(struct node_reader *nodes) {
    while (json_next_item(nodes->reader)) {
        if (json_peek(nodes->reader) == JSON_OBJECT) {
            open_node(nodes);
            return;
        }
        ARRAY_PUSH(nodes->children, read_id(nodes->reader));
    }
}

static void read_node_member(struct node_reader *nodes, const char *key) {
    struct open_node *node = &nodes->open.items[nodes->open.count - 1];
    if (json_is(key, "id")) {
        node->id = read_id(nodes->reader);
    } else if (json_is(key, "parent")) {
        node->parent = read_id(nodes->reader);
    } else if (json_is(key, "hitCount")) {
        node->hits = json_read_number(nodes->reader);
    } else if (json_is(key, "callFrame")) {
        JSON_EACH_MEMBER (frame_key, nodes->reader)
            read_frame_member(nodes, node, frame_key);
    } else if (!json_is(key, "children")) {
        read_frame_member(nodes, node, key);
    } else if (json_enter(nodes->reader, JSON_ARRAY)) {
        read_children(nodes);
    }
}

// With all that is nested in it, which may be too deep for recursion.
static void read_node(struct node_reader *nodes) {
    if (json_peek(nodes->reader) != JSON_OBJECT) {
        json_skip(nodes->reader);
        return;
    }
    for (open_node(nodes); nodes->open.count;) {
        const char *key = json_next_key(nodes->reader);
        if (key) {
            read_node_member(nodes, key);
            continue;
        }
        close_node(nodes);
        if (nodes->open.count)
            read_children(nodes);
    }
}

static void read_nodes(struct v8_profile *profile, struct json_reader *reader, bool is_tree) {
    struct node_reader nodes = {.profile = profile, .reader = reader};
    profile->is_old = is_tree;
    if (is_tree) {
        read_node(&nodes);
    } else {
        JSON_EACH_ITEM (reader)
            read_node(&nodes);
    }
    interner_clear(&nodes.texts);
    free(nodes.open.items);
    free(nodes.children.items);
}

void v8_profile_read_sample(struct v8_profile *profile, struct json_reader *reader) {
    ARRAY_PUSH(profile->samples, read_id(reader));
}

void v8_profile_read_member(struct v8_profile *profile, struct json_reader *reader,
                            const char *key) {
    if (json_is(key, "nodes") || json_is(key, "head")) {
        read_nodes(profile, reader, json_is(key, "head"));
    } else if (json_is(key, "samples")) {
        JSON_EACH_ITEM (reader)
            v8_profile_read_sample(profile, reader);
    } else if (json_is(key, "timeDeltas") || json_is(key, "timestamps")) {
        JSON_EACH_ITEM (reader)
            ARRAY_PUSH(profile->times, (double)json_read_number(reader));
    } else if (json_is(key, "startTime")) {
        profile->start = json_read_number(reader);
    } else if (json_is(key, "endTime")) {
        profile->end = json_read_number(reader);
    }
}

void v8_profile_append(struct v8_profile *profile, const struct v8_profile *piece) {
    ARRAY_EACH (node, piece->nodes)
        ARRAY_PUSH(profile->nodes, *node);
    ARRAY_EACH (edge, piece->edges)
        ARRAY_PUSH(profile->edges, *edge);
    ARRAY_EACH (sample, piece->samples)
        ARRAY_PUSH(profile->samples, *sample);
    ARRAY_EACH (time, piece->times)
        ARRAY_PUSH(profile->times, *time);
    profile->start = isnan(profile->start) ? piece->start : profile->start;
    profile->end = isnan(piece->end) ? profile->end : piece->end;
    profile->is_old |= piece->is_old;
}

static int compare_samples(const void *left_sample, const void *right_sample) {
    const struct timed_sample *left = left_sample, *right = right_sample;
    if (left->time != right->time)
        return ORDER_OF(left->time, right->time);
    return ORDER_OF(left->order, right->order);
}

// Deltas can be negative, so the file's order is not quite that of time. `samples` has room for one
// more, which gets the time at which the last ends.
static bool order_samples(const struct v8_profile *profile, struct timed_sample *samples,
                          struct error *error) {
    size_t count = profile->samples.count;
    if (profile->times.count < count)
        return error_set(error, "a profile has %zu samples but %zu times", count,
                         profile->times.count);
    long double time = isnan(profile->start) ? 0 : profile->start;
    for (size_t index = 0; index < count; index++) {
        time = profile->times.items[index] + (profile->is_old ? 0 : time);
        samples[index] = (struct timed_sample){0, profile->samples.items[index], (uint32_t)index};
        if (!json_time(time * MICROSECOND, &samples[index].time))
            return error_set(error, "sample %zu has no valid time", index + 1);
    }
    qsort(samples, count, sizeof *samples, compare_samples);
    long double end = profile->end * (profile->is_old ? SECOND : MICROSECOND);
    if (profile->is_old && profile->times.count > count)
        end = profile->times.items[count] * MICROSECOND;
    uint64_t last = samples[count - 1].time;
    if (!json_time(end, &samples[count].time) || samples[count].time < last)
        samples[count].time = last + (count > 1 ? (last - samples[0].time) / (count - 1) : 0);
    return true;
}

// Each lasts until the next, as in Chrome's own tools.
static bool add_samples(const struct v8_profile *profile, struct frame_links *links,
                        struct import_sample like, struct error *error) {
    struct timed_sample *samples = allocate_zeroed(profile->samples.count + 1, sizeof *samples);
    bool added = order_samples(profile, samples, error);
    like.count = 1;
    like.has_time = true;
    for (size_t index = 0; added && index < profile->samples.count; index++) {
        struct import_sample sample = like;
        sample.time = samples[index].time;
        sample.weight.digits = samples[index + 1].time - sample.time;
        added =
            frame_links_extend(links, profile->import, samples[index].node, &sample.stack, error);
        if (added)
            import_sample(profile->import, &sample);
    }
    free(samples);
    return added;
}

// Without times, the hits share the profile's length evenly.
static bool add_hits(const struct v8_profile *profile, struct frame_links *links,
                     struct json_place place, struct error *error) {
    uint64_t hits = 0;
    ARRAY_EACH (node, profile->nodes)
        hits += node->hits;
    long double length = (profile->end - profile->start) * (profile->is_old ? SECOND : MICROSECOND);
    bool has_length = length >= 1 && length < INT64_MAX;
    ARRAY_EACH (node, profile->nodes) {
        if (!node->hits)
            continue;
        struct import_sample sample = {
            has_length ? import_kind(profile->import, slice_of(KIND_CPU), QUANTITY_NANOSECONDS)
                       : import_kind(profile->import, slice_of("samples"), QUANTITY_COUNT),
            place.root, place.context, .count = node->hits};
        sample.weight.digits =
            has_length ? (uint64_t)llrintl(length * node->hits / hits) : node->hits;
        if (!frame_links_extend(links, profile->import, node->id, &sample.stack, error))
            return false;
        import_sample(profile->import, &sample);
    }
    return true;
}

bool v8_profile_finish(const struct v8_profile *profile, struct json_place place,
                       struct error *error) {
    struct frame_links links = {0};
    ARRAY_EACH (node, profile->nodes)
        frame_links_add(&links, node->id, node->location);
    ARRAY_EACH (edge, profile->edges)
        frame_links_set_parent(&links, edge->child, edge->parent);
    bool added;
    if (profile->samples.count && (profile->times.count || !profile->is_old)) {
        uint32_t kind = import_kind(profile->import, slice_of(KIND_CPU), QUANTITY_NANOSECONDS);
        struct import_sample like = {kind, place.root, .context = place.context};
        added = add_samples(profile, &links, like, error);
    } else {
        added = add_hits(profile, &links, place, error);
    }
    frame_links_note(&links, profile->import);
    frame_links_clear(&links);
    return added;
}
