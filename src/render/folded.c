#include "render/folded.h"

#include "base/bytes.h"
#include "base/text.h"
#include "render/folded_order.h"

// A frame of the stack at hand.
struct level {
    size_t length;      // of the path up to it
    uint64_t unwritten; // of its own weight
};

struct folder {
    FILE *stream;
    const struct call_tree *tree;
    const struct node_change *changes; // by node, or NULL
    byte_array path;
    struct level *levels; // by depth
};

static void enter(struct folder *folder, const struct call_node *node) {
    folder->path.count = folder->levels[node->depth - 1].length;
    if (node->depth > 1)
        bytes_append(&folder->path, ";", 1);
    char *printable = text_printable(node->name);
    for (char *next = printable; (next = strchr(next, ';'));)
        *next = ':';
    bytes_append(&folder->path, printable, strlen(printable));
    free(printable);
    folder->levels[node->depth] = (struct level){folder->path.count, node->self};
}

static void write_line(struct folder *folder, uint32_t depth, uint64_t weight) {
    if (!depth || !weight)
        return;
    fwrite(folder->path.items, 1, folder->levels[depth].length, folder->stream);
    fprintf(folder->stream, " %s\n", quantity_format_plain(weight, folder->tree->unit).text);
    folder->levels[depth].unwritten -= weight;
}

// Ends the frames from `deepest` up to `depth`.
static void leave(struct folder *folder, uint32_t deepest, uint32_t depth) {
    for (; deepest >= depth; deepest--)
        write_line(folder, deepest, folder->levels[deepest].unwritten);
}

// A frame's own weight comes before, between and after its callees.
static void write_chart(struct folder *folder) {
    const struct call_tree *tree = folder->tree;
    for (uint32_t number = 1; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        leave(folder, node[-1].depth, node->depth);
        write_line(folder, node->depth - 1, tree->leads[number]);
        enter(folder, node);
    }
    leave(folder, tree->nodes[tree->node_count - 1].depth, 1);
}

static void write_columns(struct folder *folder, uint32_t number) {
    uint64_t base = folder->changes[number].base_self, current = folder->tree->nodes[number].self;
    if (!base && !current)
        return;
    fwrite(folder->path.items, 1, folder->path.count, folder->stream);
    fprintf(folder->stream, " %s %s\n", quantity_format_plain(base, folder->tree->unit).text,
            quantity_format_plain(current, folder->tree->unit).text);
}

static void write_sorted(struct folder *folder) {
    struct folded_step *steps = folded_order(folder->tree);
    for (const struct folded_step *step = steps; step->node; step++) {
        const struct call_node *node = &folder->tree->nodes[step->node];
        enter(folder, node);
        if (step->is_line && folder->changes)
            write_columns(folder, step->node);
        else if (step->is_line)
            write_line(folder, node->depth, node->self);
    }
    free(steps);
}

static void write_tree(FILE *stream, const struct call_tree *tree,
                       const struct node_change *changes) {
    struct folder folder = {stream, tree, changes,
                            .levels = allocate_zeroed(tree->depth + 1, sizeof *folder.levels)};
    if (tree->leads)
        write_chart(&folder);
    else
        write_sorted(&folder);
    free(folder.levels);
    free(folder.path.items);
}

void folded_write(FILE *stream, const struct call_tree *tree) {
    write_tree(stream, tree, NULL);
}

void folded_write_compared(FILE *stream, const struct compared_tree *compared) {
    write_tree(stream, &compared->tree, compared->changes);
}
