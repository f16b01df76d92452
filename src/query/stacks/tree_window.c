#include "query/stacks/tree_window.h"

#include "base/map.h"
#include "base/text.h"

enum {
    PARTS_OF_COLUMN = 4 // frames narrower than one such part are left out
};

size_t tree_name_length(const char *name, const char *text) {
    const char *rest = text;
    while (*name)
        if (!*rest || text_next(&name) != text_next(&rest))
            return 0;
    return !*rest || *rest == '\n' ? (size_t)(rest - text) : 0;
}

// Nodes of one name share its text, so each name is searched once.
static bool matches(const char *name, const char *search, struct map *verdicts) {
    uint64_t verdict = map_get(verdicts, (uintptr_t)name);
    if (!verdict) {
        verdict = 1 + (strcasestr(name, search) != NULL);
        map_put(verdicts, (uintptr_t)name, verdict);
    }
    return verdict > 1;
}

// By node.
static uint64_t *sum_matches(const struct call_tree *tree, const char *search) {
    uint64_t *matched = allocate_zeroed(tree->node_count, sizeof *matched);
    struct map verdicts = {0};
    for (uint32_t number = tree->node_count - 1; number; number--) {
        const struct call_node *node = &tree->nodes[number];
        if (matches(node->name, search, &verdicts))
            matched[number] = node->total;
        matched[node->parent] = quantity_add(matched[node->parent], matched[number]);
    }
    map_clear(&verdicts);
    return matched;
}

uint64_t tree_matched_weight(const struct call_tree *tree, const char *search) {
    if (!search || !*search)
        return 0;
    uint64_t *matched = sum_matches(tree, search), weight = matched[0];
    free(matched);
    return weight;
}

// Moves `place` to the child that `*path` starts with, and the path past it.
static bool descend(const struct call_tree *tree, struct window_node *place, const char **path) {
    uint64_t start = place->start;
    for (const struct call_node *child = place->node + 1; child < tree->nodes + place->node->end;
         child = tree->nodes + child->end) {
        size_t length = tree_name_length(child->name, *path);
        if (length) {
            *path += length + ((*path)[length] == '\n');
            *place = (struct window_node){.node = child, .start = start};
            return true;
        }
        start = quantity_add(start, child->total);
    }
    return false;
}

static void add_descendants(struct tree_window *window, const struct call_tree *tree,
                            struct window_node top, uint64_t columns) {
    uint64_t *next_start = allocate_zeroed((size_t)tree->depth + 2, sizeof *next_start); // by depth
    next_start[top.node->depth + 1] = top.start;
    for (const struct call_node *node = top.node + 1; node < tree->nodes + top.node->end;) {
        uint64_t start = next_start[node->depth];
        next_start[node->depth] = quantity_add(start, node->total);
        next_start[node->depth + 1] = start;
        bool is_seen = (__uint128_t)node->total * columns * PARTS_OF_COLUMN >= top.node->total;
        if (is_seen)
            ARRAY_PUSH(window->nodes, {.node = node, .start = start});
        node = is_seen ? node + 1 : tree->nodes + node->end;
    }
    free(next_start);
}

struct tree_window tree_window_make(const struct call_tree *tree, uint64_t columns,
                                    const char *zoom, const char *search) {
    struct tree_window window = {0};
    struct window_node place = {.node = tree->nodes};
    do
        ARRAY_PUSH(window.nodes, place);
    while (zoom && descend(tree, &place, &zoom));
    window.zoom = window.nodes.count - 1;
    add_descendants(&window, tree, place, columns);
    if (search && *search) {
        uint64_t *matched = sum_matches(tree, search);
        ARRAY_EACH (shown, window.nodes)
            shown->matched = matched[shown->node - tree->nodes];
        free(matched);
    }
    return window;
}
