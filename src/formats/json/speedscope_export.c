// A call tree as one evented profile of speedscope's: each node opens and closes once, so the file
// grows with the tree, where a list of samples would grow with its depth as well.
#include "formats/exporter.h"
#include "formats/json.h"
#include "query/kinds.h"
#include "query/stacks/call_tree.h"

// speedscope adds up a function over all its callers, so nodes that agree share a frame.
static uint32_t *write_frames(struct json *json, const struct call_tree *tree) {
    uint32_t *frames = allocate_zeroed(tree->node_count, sizeof *frames);
    struct interner texts = {0};
    struct map numbers = {0};
    json_open_object(json, "shared");
    json_open_array(json, "frames");
    for (uint32_t number = 1; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        uint64_t key = map_pair(interner_add(&texts, node->name), interner_add(&texts, node->file));
        if (!map_get(&numbers, key)) {
            map_put(&numbers, key, numbers.count + 1);
            json_open_object(json, NULL);
            json_text(json, "name", node->name);
            if (*node->file)
                json_text(json, "file", node->file);
            if (node->line)
                json_number(json, "line", node->line);
            json_close_object(json);
        }
        frames[number] = (uint32_t)map_get(&numbers, key) - 1;
    }
    json_close_array(json);
    json_close_object(json);
    map_clear(&numbers);
    interner_clear(&texts);
    return frames;
}

static void write_event(struct json *json, const char *type, uint32_t frame, const char *at) {
    json_open_object(json, NULL);
    json_text(json, "type", type);
    json_number(json, "frame", frame);
    json_verbatim(json, "at", at);
    json_close_object(json);
}

// Returns the number of stacks.
static uint64_t write_events(struct json *json, const struct call_tree *tree,
                             const uint32_t *frames) {
    uint64_t at = 0, stacks = 0;
    uint64_t *ends = allocate_zeroed(tree->depth + 1, sizeof *ends); // of the open nodes, by depth
    json_open_array(json, "events");
    for (uint32_t number = 1; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        at = quantity_add(at, tree->leads ? tree->leads[number] : 0);
        write_event(json, "O", frames[number], quantity_format_plain(at, tree->unit).text);
        ends[node->depth] = quantity_add(at, node->total);
        stacks += node->self > 0;
        for (uint32_t open = number; open && tree->nodes[open].end == number + 1;
             open = tree->nodes[open].parent) {
            at = ends[tree->nodes[open].depth];
            write_event(json, "C", frames[open], quantity_format_plain(at, tree->unit).text);
        }
    }
    json_close_array(json);
    free(ends);
    return stacks;
}

static void write_file(struct export_job *job, const struct call_tree *tree, const char *kind) {
    const struct trace *trace = job->selection->trace;
    struct json *json = json_begin_compact(job->stream);
    json_open_object(json, NULL);
    json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_text(json, "exporter", "wick");
    json_text(json, "name", trace_property_text(trace, PROPERTY_COMMAND, basename(trace->name)));
    uint32_t *frames = write_frames(json, tree);
    json_open_array(json, "profiles");
    json_open_object(json, NULL);
    json_text(json, "type", "evented");
    json_text(json, "name", kind);
    json_text(json, "unit",
              quantity_is_count(tree->unit) ? "none" : quantity_unit_name(tree->unit));
    json_number(json, "startValue", 0);
    json_quantity(json, "endValue", tree->nodes->total, tree->unit);
    job->count = write_events(json, tree, frames);
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
    json_end(json);
    fputc('\n', job->stream);
    free(frames);
}

bool speedscope_export(struct export_job *job, struct error *error) {
    struct profile profile;
    struct call_tree tree = {0};
    bool is_made = profile_make(&profile, job->selection, job->query, error) &&
                   kind_check_category(profile.kind, job->selection->category, error) &&
                   call_tree_make(&tree, &profile, &job->query->shape, error);
    if (is_made) {
        job->caveats = caveats_of_profile(job->selection, &profile);
        write_file(job, &tree, profile.kind);
    }
    if (is_made && tree.nodes->self)
        caveats_add(&job->caveats, "left out %s that has no stack",
                    quantity_format(tree.nodes->self, tree.unit).text);
    call_tree_clear(&tree);
    profile_clear(&profile);
    return is_made;
}
