#include "query/stacks/chart.h"

enum {
    // Little is merged, so a chart grows with the length of the run.
    MOST_NODES = 1 << 23
};

struct chart {
    const struct draft_tree *draft;
    const struct interner *names;
    ARRAY(struct call_node) nodes;
    ARRAY(uint64_t) leads;
    uint32_t depth;
    uint32_t open;        // the innermost node of the latest step
    uint64_t own;         // its weight since its last child ended
    ARRAY(uint32_t) path; // the draft's nodes of the step at hand, innermost first
};

static void open_node(struct chart *chart, const struct draft_node *like, const char *name) {
    struct call_node node = draft_tree_describe(chart->draft, like, name);
    node.parent = chart->open;
    node.depth = chart->nodes.count ? chart->nodes.items[chart->open].depth + 1 : 0;
    if (node.depth > chart->depth)
        chart->depth = node.depth;
    chart->open = (uint32_t)chart->nodes.count;
    ARRAY_PUSH(chart->nodes, node);
    ARRAY_PUSH(chart->leads, chart->own);
    chart->own = 0;
}

static void close_nodes(struct chart *chart, uint32_t depth) {
    while (chart->nodes.items[chart->open].depth > depth) {
        struct call_node *node = &chart->nodes.items[chart->open];
        struct call_node *parent = &chart->nodes.items[node->parent];
        node->end = (uint32_t)chart->nodes.count;
        parent->total = quantity_add(parent->total, node->total);
        parent->count = quantity_add(parent->count, node->count);
        chart->open = node->parent;
        chart->own = 0;
    }
}

// `depth` counts from 1.
static const struct draft_node *path_node(const struct chart *chart, size_t depth, bool reverse) {
    size_t index = reverse ? depth - 1 : chart->path.count - depth;
    return &chart->draft->nodes.items[chart->path.items[index]];
}

// The depth up to which the open nodes are those of the path.
static uint32_t shared_depth(const struct chart *chart, bool reverse) {
    uint32_t shared = chart->nodes.items[chart->open].depth;
    for (const struct call_node *node = &chart->nodes.items[chart->open]; node->depth;
         node = &chart->nodes.items[node->parent])
        if (node->depth > chart->path.count ||
            node->name != interner_text(chart->names, path_node(chart, node->depth, reverse)->name))
            shared = node->depth - 1;
    return shared;
}

static void move_to(struct chart *chart, uint32_t leaf, bool reverse) {
    chart->path.count = 0;
    for (uint32_t node = leaf; node; node = chart->draft->nodes.items[node].parent)
        ARRAY_PUSH(chart->path, node);
    uint32_t shared = shared_depth(chart, reverse);
    close_nodes(chart, shared);
    for (size_t depth = shared + 1; depth <= chart->path.count; depth++) {
        const struct draft_node *like = path_node(chart, depth, reverse);
        open_node(chart, like, interner_text(chart->names, like->name));
    }
}

static void weigh(struct chart *chart, const struct profile_step *step) {
    struct call_node *node = &chart->nodes.items[chart->open];
    node->self = quantity_add(node->self, step->value);
    node->total = quantity_add(node->total, step->value);
    node->count = quantity_add(node->count, step->count);
    chart->own = quantity_add(chart->own, step->value);
}

bool chart_finish(const struct draft_tree *draft, struct interner *names, const uint32_t *leaves,
                  const struct profile *profile, bool reverse, struct call_tree *tree,
                  struct error *error) {
    struct chart chart = {.draft = draft, .names = names};
    open_node(&chart, draft->nodes.items, "all");
    const struct profile_step *last = NULL;
    ARRAY_EACH (step, profile->steps) {
        if (chart.nodes.count > MOST_NODES)
            break;
        bool is_same_thread = last && last->thread == step->thread;
        if (!is_same_thread)
            close_nodes(&chart, 0);
        if (!is_same_thread || leaves[last->entry] != leaves[step->entry])
            move_to(&chart, leaves[step->entry], reverse);
        weigh(&chart, step);
        last = step;
    }
    close_nodes(&chart, 0);
    free(chart.path.items);
    tree->nodes = chart.nodes.items;
    tree->nodes[0].end = tree->node_count = (uint32_t)chart.nodes.count;
    tree->leads = chart.leads.items;
    tree->depth = chart.depth;
    tree->text = names->arena;
    names->arena = (struct arena){0};
    return tree->node_count <= MOST_NODES ||
           error_set(error, "the flame chart has more than %s frames; select less, or merge them",
                     quantity_format(MOST_NODES, QUANTITY_COUNT).text);
}
