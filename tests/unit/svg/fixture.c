// Draws the tree on standard input, so that a test can state a tree beside what it expects of it.
//
//   svg_fixture UNIT WIDTH DIRECTION TITLE SUBTITLE [NOTE]... <TREE >SVG
//
// The tree lists the root's descendants in preorder, one a line, with tabs between the fields:
// depth, self weight, self count, type, line, name, file, module.
#include "base/array.h"
#include "query/stacks/call_tree.h"
#include "render/svg/svg.h"
#include "render/svg/svg_palette.h"

enum argument {
    ARGUMENT_UNIT = 1,
    ARGUMENT_WIDTH,
    ARGUMENT_DIRECTION,
    ARGUMENT_TITLE,
    ARGUMENT_SUBTITLE,
    ARGUMENT_NOTES,
};

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "svg_fixture: %s\n", message);
    exit(EXIT_FAILURE);
}

static const char *read_field(char **line) {
    const char *field = strsep(line, "\t\n");
    if (!field)
        fail("a line has too few fields");
    return field;
}

static uint64_t read_number(char **line) {
    return strtoull(read_field(line), NULL, 10);
}

static const char *read_text(char **line, struct arena *arena) {
    const char *field = read_field(line);
    return arena_copy(arena, field, strlen(field));
}

static enum call_node_type read_type(char **line) {
    const char *name = read_field(line);
    for (enum call_node_type type = 0; type < NODE_TYPE_COUNT; type++)
        if (strcmp(name, svg_type_name(type)) == 0)
            return type;
    fail("unknown frame type");
}

static struct call_node read_node(char *line, struct arena *arena) {
    struct call_node node = {.depth = read_number(&line)};
    node.total = node.self = read_number(&line);
    node.count = read_number(&line);
    node.type = read_type(&line);
    node.line = read_number(&line);
    node.name = read_text(&line, arena);
    node.file = read_text(&line, arena);
    node.module = read_text(&line, arena);
    return node;
}

static void sum_descendants(struct call_tree *tree) {
    for (uint32_t number = tree->node_count - 1; number > 0; number--) {
        const struct call_node *node = &tree->nodes[number];
        struct call_node *parent = &tree->nodes[node->parent];
        parent->total += node->total;
        parent->count += node->count;
        parent->end = node->end > parent->end ? node->end : parent->end;
        tree->depth = node->depth > tree->depth ? node->depth : tree->depth;
    }
}

static void read_tree(struct call_tree *tree) {
    ARRAY(struct call_node) nodes = {0};
    ARRAY_PUSH(nodes, {.name = "all", .file = "", .module = "", .end = 1});
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        struct call_node node = read_node(line, &tree->text);
        node.end = nodes.count + 1;
        node.parent = nodes.count - 1;
        while (node.parent && nodes.items[node.parent].depth >= node.depth)
            node.parent = nodes.items[node.parent].parent;
        ARRAY_PUSH(nodes, node);
    }
    free(line);
    tree->nodes = nodes.items;
    tree->node_count = nodes.count;
    sum_descendants(tree);
}

int main(int count, char **arguments) {
    if (count < ARGUMENT_NOTES)
        fail("too few arguments");
    bool is_memory = strcmp(arguments[ARGUMENT_UNIT], "bytes") == 0;
    struct call_tree tree = {.unit = is_memory ? QUANTITY_BYTES : QUANTITY_NANOSECONDS,
                             .counted = is_memory ? "blocks" : "samples"};
    read_tree(&tree);
    struct svg_options options = {
        .title = arguments[ARGUMENT_TITLE],
        .subtitle = arguments[ARGUMENT_SUBTITLE],
        .notes = (const char *const *)arguments + ARGUMENT_NOTES,
        .note_count = count - ARGUMENT_NOTES,
        .width = strtoul(arguments[ARGUMENT_WIDTH], NULL, 10),
        .top_down = strcmp(arguments[ARGUMENT_DIRECTION], "top-down") == 0,
    };
    struct error error;
    bool is_written = svg_write(stdout, &tree, &options, &error);
    call_tree_clear(&tree);
    if (!is_written)
        fail(error.message);
    return EXIT_SUCCESS;
}
