#include "query/draft_tree.h"

struct draft_tree draft_tree_make(const struct trace *trace, bool collapses_recursion) {
    struct draft_tree draft = {.trace = trace, .collapses_recursion = collapses_recursion};
    ARRAY_PUSH(draft.nodes, {.type = NODE_ROOT});
    return draft;
}

void draft_tree_clear(struct draft_tree *draft) {
    free(draft->nodes.items);
    map_clear(&draft->children);
    *draft = (struct draft_tree){0};
}

// A program or a label may be called like a function, but is never the same thing.
static uint32_t identity_of(const struct draft_node *node) {
    return node->name << 1 | (node->type == NODE_PROCESS || node->type == NODE_LABEL);
}

static uint32_t find_on_path(const struct draft_tree *draft, const struct draft_node *like) {
    uint32_t node = like->type == NODE_LABEL ? 0 : like->parent;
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

uint32_t draft_tree_child(struct draft_tree *draft, struct draft_node like) {
    uint64_t key = map_pair(like.parent, identity_of(&like));
    uint32_t child = (uint32_t)map_get(&draft->children, key);
    if (!child) {
        child = draft->collapses_recursion ? find_on_path(draft, &like) : 0;
        if (!child) {
            child = (uint32_t)draft->nodes.count;
            ARRAY_PUSH(draft->nodes, {like.parent, like.name, like.frame, like.type, 0, 0});
        }
        map_put(&draft->children, key, child);
    }
    merge_frame(draft->trace, &draft->nodes.items[child], &like);
    return child;
}

void draft_tree_weigh(struct draft_tree *draft, uint32_t node, uint64_t value, uint64_t count) {
    struct draft_node *weighed = &draft->nodes.items[node];
    weighed->self = quantity_add(weighed->self, value);
    weighed->count = quantity_add(weighed->count, count);
}

// What finishing needs to know about a draft node.
struct subtree {
    uint64_t total, count;
    uint32_t size;     // in nodes that have some weight
    uint32_t position; // in the finished tree
};

static struct subtree *sum_subtrees(const struct draft_tree *draft) {
    struct subtree *subtrees = allocate_zeroed(draft->nodes.count, sizeof *subtrees);
    for (size_t number = draft->nodes.count; number-- > 0;) {
        const struct draft_node *node = &draft->nodes.items[number];
        struct subtree *own = &subtrees[number], *parent = &subtrees[node->parent];
        own->total = quantity_add(own->total, node->self);
        own->count = quantity_add(own->count, node->count);
        own->size += own->total || !number;
        if (number) {
            parent->total = quantity_add(parent->total, own->total);
            parent->count = quantity_add(parent->count, own->count);
            parent->size += own->size;
        }
    }
    return subtrees;
}

struct sibling_order {
    const struct draft_node *nodes;
    const struct interner *names;
};

static int compare_siblings(const void *left_number, const void *right_number, void *state) {
    const struct sibling_order *order = state;
    const struct draft_node *left = &order->nodes[*(const uint32_t *)left_number];
    const struct draft_node *right = &order->nodes[*(const uint32_t *)right_number];
    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    int by_name =
        strcmp(interner_text(order->names, left->name), interner_text(order->names, right->name));
    return by_name ? by_name : (int)left->type - (int)right->type;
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

static struct call_node describe(const struct draft_tree *draft, const struct draft_node *node,
                                 const char *name, const struct subtree *subtree) {
    struct call_node described = draft_tree_describe(draft, node, name);
    described.end = subtree->position + 1;
    described.self = node->self;
    described.total = subtree->total;
    described.count = subtree->count;
    return described;
}

void draft_tree_finish(const struct draft_tree *draft, struct interner *names,
                       struct call_tree *tree) {
    struct subtree *subtrees = sum_subtrees(draft);
    tree->node_count = subtrees[0].size;
    tree->nodes = allocate_zeroed(tree->node_count, sizeof *tree->nodes);
    tree->nodes[0] = describe(draft, draft->nodes.items, "all", subtrees);

    uint32_t *order = allocate_zeroed(tree->node_count, sizeof *order);
    size_t count = 0;
    for (uint32_t number = 1; number < draft->nodes.count; number++)
        if (subtrees[number].total)
            order[count++] = number;
    qsort_r(order, count, sizeof *order, compare_siblings,
            &(struct sibling_order){draft->nodes.items, names});

    // In this order a parent is placed before its children, and each child moves its `end` on.
    for (size_t index = 0; index < count; index++) {
        const struct draft_node *node = &draft->nodes.items[order[index]];
        struct subtree *subtree = &subtrees[order[index]];
        struct call_node *parent = &tree->nodes[subtrees[node->parent].position];
        subtree->position = parent->end;
        parent->end += subtree->size;
        struct call_node *placed = &tree->nodes[subtree->position];
        *placed = describe(draft, node, interner_text(names, node->name), subtree);
        placed->parent = subtrees[node->parent].position;
        placed->depth = parent->depth + 1;
        if (placed->depth > tree->depth)
            tree->depth = placed->depth;
    }
    tree->text = names->arena;
    names->arena = (struct arena){0};
    free(order);
    free(subtrees);
}
