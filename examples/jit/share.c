/* Replaces each subexpression by an equal one that is sure to have been computed before it. */
#include <stdbool.h>
#include <string.h>

#include "jit.h"

enum {
    BUCKET_BITS = 10
};

struct entry {
    struct node *node;
    struct entry *next_in_bucket, *older;
};

struct table {
    struct arena arena;
    struct entry **buckets;
    struct entry *newest;
};

static struct node *share(struct table *table, struct node *node);

static struct entry **bucket_of(const struct table *table, const struct node *node) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = (node->number * 8 + node->kind) * multiplier;
    for (unsigned index = 0; index < node->count; index++)
        hash = (hash ^ (uintptr_t)node->operands[index]) * multiplier;
    return &table->buckets[hash >> (64 - BUCKET_BITS)];
}

static bool are_equal(const struct node *left, const struct node *right) {
    return left->kind == right->kind && left->number == right->number &&
           memcmp(left->operands, right->operands, left->count * sizeof *left->operands) == 0;
}

static struct node *find_or_add(struct table *table, struct node *node) {
    struct entry **bucket = bucket_of(table, node);
    for (const struct entry *entry = *bucket; entry; entry = entry->next_in_bucket)
        if (are_equal(entry->node, node))
            return entry->node;
    struct entry *entry = arena_allocate(&table->arena, sizeof *entry);
    *entry = (struct entry){node, *bucket, table->newest};
    *bucket = table->newest = entry;
    return node;
}

/* A branch may not run, so what it computes is forgotten when it ends. */
static struct node *share_in_branch(struct table *table, struct node *branch) {
    struct arena_mark mark = arena_mark(&table->arena);
    const struct entry *before = table->newest;
    branch = share(table, branch);
    for (; table->newest != before; table->newest = table->newest->older)
        *bucket_of(table, table->newest->node) = table->newest->next_in_bucket;
    arena_rewind(&table->arena, &mark);
    return branch;
}

static struct node *share(struct table *table, struct node *node) {
    for (unsigned index = 0; index < node->count; index++) {
        struct node **operand = &node->operands[index];
        bool is_branch = node->kind == CHOICE && index > 0;
        *operand = is_branch ? share_in_branch(table, *operand) : share(table, *operand);
    }
    return find_or_add(table, node);
}

struct node *share_subexpressions(struct node *root, struct segment_cache *cache) {
    WICK_SCOPE("common subexpressions");
    struct table table = {.arena = arena_create(cache, "value table")};
    table.buckets = arena_allocate(&table.arena, sizeof *table.buckets << BUCKET_BITS);
    root = share(&table, root);
    arena_destroy(&table.arena);
    return root;
}
