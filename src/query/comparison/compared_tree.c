#include "query/comparison/compared_tree.h"

#include "base/order.h"
#include "base/text.h"
#include "query/comparison/matching.h"

// The nodes of either side that are one node of the result.
struct merged_node {
    uint32_t parent; // a smaller number
    uint32_t size;   // of its subtree, in nodes
    uint32_t position;
    const struct call_node *first[SIDE_COUNT];
    const char *name;
    struct figures self, total;
};

struct merger {
    ARRAY(struct merged_node) nodes;
    struct map children;
    bool skips_starts;
};

static uint32_t *add_places(struct matching *matching, enum side side, const struct call_tree *tree,
                            bool by_lines) {
    uint32_t *places = allocate_zeroed(tree->node_count, sizeof *places);
    struct map known = {0}; // places without a file, from 1, by the address of their name
    for (uint32_t number = 1; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        struct code_place place = {node->name, by_lines && node->line ? node->file : "", 0};
        uint32_t found = *place.file ? 0 : (uint32_t)map_get(&known, (uint64_t)node->name);
        places[number] = found ? found - 1 : matching_add(matching, side, place, 0);
        if (!found && !*place.file)
            map_put(&known, (uint64_t)node->name, places[number] + 1);
        matching_add_weight(matching, places[number], node->total);
    }
    map_clear(&known);
    return places;
}

static uint64_t own_count(const struct call_tree *tree, uint32_t number) {
    uint64_t count = tree->nodes[number].count;
    for (uint32_t child = number + 1; child < tree->nodes[number].end;
         child = tree->nodes[child].end)
        count -= tree->nodes[child].count < count ? tree->nodes[child].count : count;
    return count;
}

// The current side comes last, so its name is the one that stays.
static void absorb(struct merged_node *merged, enum side side, const struct call_tree *tree,
                   uint32_t number, const char *stable_name) {
    const struct call_node *node = &tree->nodes[number];
    if (!merged->first[side]) {
        merged->first[side] = node;
        merged->name = node->name;
    } else if (strcmp(merged->first[side]->name, node->name) != 0) {
        merged->name = stable_name;
    }
    figures_add(&merged->self, side, node->self, own_count(tree, number));
    figures_add(&merged->total, side, node->total, node->count);
}

static bool is_of_perf(const struct profile *profile) {
    return trace_is_imported(profile->trace) &&
           !strcmp(profile->trace->import.format, "perf-script");
}

static bool has_unlike_roots(const struct comparison *comparison) {
    const struct profile *profiles = comparison->profiles;
    return is_of_perf(&profiles[SIDE_BASE]) != is_of_perf(&profiles[SIDE_CURRENT]) &&
           !comparison_has_exact_names(comparison);
}

// A walk by frame pointers ends among these, while wick's goes on to the root. They would leave the
// two sides without one stack in common.
static bool starts_thread(const char *name) {
    static const char *const starts[] = {
        "_start",   "__libc_start_main*", "__libc_start_call_main", "clone3",
        "__clone3", "__GI___clone3",      "start_thread",           NULL};
    return text_matches_any(name, starts);
}

// Each of `places` becomes the number of the merged node.
static void merge(struct merger *merger, enum side side, const struct call_tree *tree,
                  const struct matching *matching, uint32_t *places) {
    absorb(merger->nodes.items, side, tree, 0, NULL);
    for (uint32_t number = 1; number < tree->node_count; number++) {
        struct match match = matching_get(matching, places[number]);
        uint32_t parent = places[tree->nodes[number].parent];
        if (merger->skips_starts && parent && starts_thread(tree->nodes[number].name)) {
            places[number] = parent;
            figures_add(&merger->nodes.items[parent].self, side, tree->nodes[number].self,
                        own_count(tree, number));
            continue;
        }
        uint64_t key = map_pair(parent, match.place);
        places[number] = (uint32_t)map_get(&merger->children, key);
        if (!places[number]) {
            places[number] = (uint32_t)merger->nodes.count;
            map_put(&merger->children, key, places[number]);
            ARRAY_PUSH(merger->nodes, {.parent = parent});
        }
        absorb(&merger->nodes.items[places[number]], side, tree, number, match.stable_name);
    }
}

static int compare_siblings(const void *left_number, const void *right_number, void *all) {
    const struct merged_node *nodes = all;
    const struct merged_node *left = &nodes[*(const uint32_t *)left_number];
    const struct merged_node *right = &nodes[*(const uint32_t *)right_number];
    if (left->parent != right->parent)
        return ORDER_OF(left->parent, right->parent);
    int order = strcmp(left->name, right->name);
    return order ? order : !left->first[SIDE_CURRENT] - !right->first[SIDE_CURRENT];
}

static struct call_node describe(const struct merged_node *merged, const char *name) {
    struct call_node node = *merged->first[merged->first[SIDE_CURRENT] ? SIDE_CURRENT : SIDE_BASE];
    node.name = name;
    node.self = merged->self.values[SIDE_CURRENT];
    node.total = merged->total.values[SIDE_CURRENT];
    node.count = merged->total.counts[SIDE_CURRENT];
    node.end = merged->position + 1;
    return node;
}

// A line that is gone may have left its number, and so its name, to another.
static const char *keep_name(struct interner *names, const struct merged_node *node,
                             const struct merged_node *elder) {
    bool is_taken = elder && elder->parent == node->parent && !strcmp(elder->name, node->name);
    if (!is_taken || node->first[SIDE_CURRENT])
        return interner_text(names, interner_add(names, node->name));
    char *name = allocate_format("%s [gone]", node->name);
    const char *kept = interner_text(names, interner_add(names, name));
    free(name);
    return kept;
}

static void lay_out(struct call_tree *tree, struct merged_node *nodes, uint32_t count) {
    uint32_t *order = allocate_zeroed(count, sizeof *order);
    for (uint32_t number = count; number-- > 1;) {
        nodes[nodes[number].parent].size += ++nodes[number].size;
        order[number] = number;
    }
    qsort_r(order + 1, count - 1, sizeof *order, compare_siblings, nodes);
    struct interner names = {0};
    tree->node_count = count;
    tree->nodes = allocate_zeroed(count, sizeof *tree->nodes);
    tree->nodes[0] = describe(nodes, keep_name(&names, nodes, NULL));
    // In this order a parent is placed before its children, and each child moves its `end` on.
    for (uint32_t index = 1; index < count; index++) {
        struct merged_node *node = &nodes[order[index]];
        struct call_node *parent = &tree->nodes[nodes[node->parent].position];
        node->position = parent->end;
        parent->end += node->size;
        struct call_node *placed = &tree->nodes[node->position];
        *placed =
            describe(node, keep_name(&names, node, index > 1 ? &nodes[order[index - 1]] : NULL));
        placed->parent = nodes[node->parent].position;
        placed->depth = parent->depth + 1;
        tree->depth = placed->depth > tree->depth ? placed->depth : tree->depth;
    }
    tree->text = names.arena;
    names.arena = (struct arena){0};
    interner_clear(&names);
    free(order);
}

static bool has_same_values(const struct figures *one, const struct figures *other) {
    return memcmp(one->values, other->values, sizeof one->values) == 0;
}

// A figure that only repeats its caller's total, or its own, is no further test.
static size_t count_tests(const struct merger *merger, const struct noise *noise) {
    size_t tests = 0;
    ARRAY_EACH (node, merger->nodes) {
        tests += !has_same_values(&node->total, &merger->nodes.items[node->parent].total) &&
                 noise_is_testable(noise, &node->total);
        tests +=
            !has_same_values(&node->self, &node->total) && noise_is_testable(noise, &node->self);
    }
    return tests;
}

static void judge(struct compared_tree *compared, const struct merger *merger,
                  const struct noise *noise) {
    size_t tests = count_tests(merger, noise);
    const struct figures *all = &merger->nodes.items[0].total;
    compared->changes = allocate_zeroed(merger->nodes.count, sizeof *compared->changes);
    ARRAY_EACH (node, merger->nodes)
        compared->changes[node->position] = (struct node_change){
            .base_self = noise_scale(noise, node->self.values[SIDE_BASE]),
            .base_total = noise_scale(noise, node->total.values[SIDE_BASE]),
            .base_count = node->total.counts[SIDE_BASE],
            .base_line = node->first[SIDE_BASE] ? node->first[SIDE_BASE]->line : 0,
            .of_self =
                noise_judge(noise, &node->self, has_same_values(&node->self, all) ? 1 : tests),
            .of_total =
                noise_judge(noise, &node->total, has_same_values(&node->total, all) ? 1 : tests)};
}

static void compare_trees(struct compared_tree *compared, const struct comparison *comparison,
                          const struct call_tree trees[SIDE_COUNT], bool by_lines) {
    struct matching *matching = matching_begin(comparison);
    uint32_t *places[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        places[side] = add_places(matching, side, &trees[side], by_lines);
    matching_solve(matching);
    struct merger merger = {.skips_starts = has_unlike_roots(comparison)};
    ARRAY_PUSH(merger.nodes, {0});
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        merge(&merger, side, &trees[side], matching, places[side]);
        free(places[side]);
    }
    map_clear(&merger.children);
    compared->tree.unit = trees[SIDE_CURRENT].unit;
    compared->tree.counted = trees[SIDE_CURRENT].counted;
    lay_out(&compared->tree, merger.nodes.items, (uint32_t)merger.nodes.count);
    judge(compared, &merger, &comparison->noise);
    free(merger.nodes.items);
    matching_free(matching);
}

bool compared_tree_make(struct compared_tree *compared, const struct comparison *comparison,
                        const struct tree_shape *shape, struct error *error) {
    *compared = (struct compared_tree){0};
    struct call_tree trees[SIDE_COUNT] = {0};
    bool made = true;
    for (enum side side = 0; made && side < SIDE_COUNT; side++)
        made = call_tree_make(&trees[side], &comparison->profiles[side], shape, error);
    if (made)
        compare_trees(compared, comparison, trees, shape->lines);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        call_tree_clear(&trees[side]);
    return made;
}

void compared_tree_clear(struct compared_tree *compared) {
    call_tree_clear(&compared->tree);
    free(compared->changes);
    compared->changes = NULL;
}
