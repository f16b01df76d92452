#include "query/stacks/draft_tree.h"

struct draft_tree draft_tree_make(const struct trace *trace, bool collapses_recursion) {
    struct draft_tree draft = {.trace = trace, .collapses_recursion = collapses_recursion};
    ARRAY_PUSH(draft.nodes, {.type = NODE_ROOT});
    return draft;
}

void draft_tree_clear(struct draft_tree *draft) {
    free(draft->nodes.items);
    map_clear(&draft->children);
    free(draft->was_seen.items);
    *draft = (struct draft_tree){0};
}

// A program or a label may be called like a function, but is never the same thing.
static uint32_t identity_of(const struct draft_node *node) {
    return node->name << 1 | (node->type == NODE_PROCESS || node->type == NODE_LABEL);
}

// A new name is on no path, which spares a long chain of them a walk for each.
static uint32_t find_on_path(struct draft_tree *draft, const struct draft_node *like) {
    ARRAY_EXTEND(draft->was_seen, (size_t)identity_of(like) + 1);
    bool *was_seen = &draft->was_seen.items[identity_of(like)];
    uint32_t node = like->type == NODE_LABEL || !*was_seen ? 0 : like->parent;
    *was_seen = true;
    while (node && identity_of(&draft->nodes.items[node]) != identity_of(like))
        node = draft->nodes.items[node].parent;
    return node;
}

// One node may stand for several lines of a function, and for both inlined and called copies.
static void merge_frame(const struct trace *trace, struct draft_node *node,
                        const struct draft_node *like) {
    uint32_t known = trace->frames.items[node->frame].line;
    uint32_t line = trace->frames.items[like->frame].line;
    if (line && (!known || line < known))
        node->frame = like->frame;
    if (node->type == NODE_INLINED)
        node->type = like->type;
}

// Most nodes are made right after their parents, and these need no place in the map.
static uint32_t find_child(const struct draft_tree *draft, const struct draft_node *like) {
    uint32_t next = like->parent + 1;
    if (next < draft->nodes.count && draft->nodes.items[next].parent == like->parent &&
        identity_of(&draft->nodes.items[next]) == identity_of(like))
        return next;
    if (next == draft->nodes.count && !draft->collapses_recursion)
        return 0;
    return (uint32_t)map_get(&draft->children, map_pair(like->parent, identity_of(like)));
}

uint32_t draft_tree_new_child(struct draft_tree *draft, struct draft_node like) {
    ARRAY_PUSH(draft->nodes, {like.parent, like.name, like.frame, like.type, 0, 0});
    return (uint32_t)draft->nodes.count - 1;
}

uint32_t draft_tree_child(struct draft_tree *draft, struct draft_node like) {
    uint32_t child = find_child(draft, &like);
    if (!child) {
        child = draft->collapses_recursion ? find_on_path(draft, &like) : 0;
        if (!child)
            child = draft_tree_new_child(draft, like);
        if (child != like.parent + 1)
            map_put(&draft->children, map_pair(like.parent, identity_of(&like)), child);
    }
    merge_frame(draft->trace, &draft->nodes.items[child], &like);
    return child;
}

void draft_tree_weigh(struct draft_tree *draft, uint32_t node, uint64_t value, uint64_t count) {
    struct draft_node *weighed = &draft->nodes.items[node];
    weighed->self = quantity_add(weighed->self, value);
    weighed->count = quantity_add(weighed->count, count);
}

// By node, the size of its subtree in nodes that have some weight. Counts come to include those of
// descendants.
static uint32_t *measure_subtrees(struct draft_tree *draft) {
    struct draft_node *nodes = draft->nodes.items;
    uint32_t *sizes = allocate_zeroed(draft->nodes.count, sizeof *sizes);
    for (size_t number = draft->nodes.count - 1; number; number--) {
        const struct draft_node *node = &nodes[number];
        sizes[number] += sizes[number] || node->self;
        sizes[node->parent] += sizes[number];
        nodes[node->parent].count = quantity_add(nodes[node->parent].count, node->count);
    }
    sizes[0]++;
    return sizes;
}

struct sibling_order {
    const struct draft_node *nodes;
    const struct interner *names;
};

static int compare_siblings(const void *left_number, const void *right_number, void *state) {
    const struct sibling_order *order = state;
    const struct draft_node *left = &order->nodes[*(const uint32_t *)left_number];
    const struct draft_node *right = &order->nodes[*(const uint32_t *)right_number];
    int by_name =
        strcmp(interner_text(order->names, left->name), interner_text(order->names, right->name));
    return by_name ? by_name : (int)left->type - (int)right->type;
}

// Replaces each size with the node's position in the finished tree. Zero stays for one that is left
// out.
static void place_nodes(const struct draft_tree *draft, const struct interner *names,
                        uint32_t *sizes) {
    struct {
        uint32_t first_child, next_sibling;
    } *links = allocate_zeroed(draft->nodes.count, sizeof *links);
    for (uint32_t number = 1; number < draft->nodes.count; number++) {
        uint32_t parent = draft->nodes.items[number].parent;
        if (sizes[number]) {
            links[number].next_sibling = links[parent].first_child;
            links[parent].first_child = number;
        }
    }
    ARRAY(uint32_t) children = {0};
    sizes[0] = 0;
    for (uint32_t parent = 0; parent < draft->nodes.count; parent++) {
        children.count = 0;
        for (uint32_t child = links[parent].first_child; child; child = links[child].next_sibling)
            ARRAY_PUSH(children, child);
        if (children.count > 1)
            qsort_r(children.items, children.count, sizeof *children.items, compare_siblings,
                    &(struct sibling_order){draft->nodes.items, names});
        uint32_t position = sizes[parent] + 1;
        ARRAY_EACH (child, children) {
            uint32_t size = sizes[*child];
            sizes[*child] = position;
            position += size;
        }
    }
    free(children.items);
    free(links);
}

struct call_node draft_tree_describe(const struct draft_tree *draft, const struct draft_node *node,
                                     const char *name) {
    const struct trace *trace = draft->trace;
    const struct trace_frame *frame = &trace->frames.items[node->frame];
    uint32_t module = trace->locations.items[frame->location].module;
    return (struct call_node){.name = name,
                              .file = trace_text(trace, frame->file),
                              .module = trace_text(trace, trace->modules.items[module].path),
                              .line = frame->line,
                              .type = node->type};
}

// The two trees of a large profile are most of wick's memory, so the finished one takes over the
// draft's block. The draft's nodes move to the block's end, in their new order; from there each is
// read before the larger nodes, written from the start, reach it.
_Static_assert(sizeof(struct call_node) >= 2 * sizeof(struct draft_node), "the halves overlap");

static const struct draft_node *move_to_end(struct draft_tree *draft, const uint32_t *positions,
                                            struct call_tree *tree) {
    size_t count = draft->nodes.count;
    void *block = allocate_resized(draft->nodes.items, count, sizeof *tree->nodes);
    draft->nodes.items = NULL;
    tree->nodes = block;
    const struct draft_node *nodes = block;
    struct draft_node *moved = (struct draft_node *)(tree->nodes + count) - tree->node_count;
    for (size_t number = 0; number < count; number++) {
        if (number && !positions[number])
            continue;
        moved[positions[number]] = nodes[number];
        moved[positions[number]].parent = positions[nodes[number].parent];
    }
    return moved;
}

static void sum_subtrees(struct call_tree *tree) {
    for (uint32_t number = tree->node_count - 1; number; number--) {
        const struct call_node *node = &tree->nodes[number];
        struct call_node *parent = &tree->nodes[node->parent];
        parent->total = quantity_add(parent->total, node->total);
        parent->end = node->end > parent->end ? node->end : parent->end;
    }
}

void draft_tree_finish(struct draft_tree *draft, struct interner *names, struct call_tree *tree) {
    uint32_t *places = measure_subtrees(draft);
    tree->node_count = places[0];
    place_nodes(draft, names, places);
    const struct draft_node *moved = move_to_end(draft, places, tree);
    free(places);
    for (uint32_t number = 0; number < tree->node_count; number++) {
        struct draft_node node;
        memcpy(&node, &moved[number], sizeof node);
        struct call_node placed =
            draft_tree_describe(draft, &node, number ? interner_text(names, node.name) : "all");
        placed.parent = node.parent;
        placed.end = number + 1;
        placed.depth = number ? tree->nodes[node.parent].depth + 1 : 0;
        placed.self = placed.total = node.self;
        placed.count = node.count;
        tree->nodes[number] = placed;
        tree->depth = placed.depth > tree->depth ? placed.depth : tree->depth;
    }
    sum_subtrees(tree);
    tree->text = names->arena;
    names->arena = (struct arena){0};
}
