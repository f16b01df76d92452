/* Computes what is constant, also across a chain of one operator: ((x + 1) + 2) is (x + 3). */
#include <stdbool.h>

#include "jit.h"

struct term {
    struct node *node;
    struct term *next;
};

static struct node *fold(struct node *node, struct arena *graph);

static bool is_chain(const struct node *node) {
    return node->kind == OPERATOR && node->number != '-' && node->number != '<';
}

static struct term *collect_terms(struct arena *scratch, struct node *node, uint64_t sign,
                                  struct term *rest) {
    if (node->kind == OPERATOR && node->number == sign) {
        rest = collect_terms(scratch, node->operands[1], sign, rest);
        return collect_terms(scratch, node->operands[0], sign, rest);
    }
    struct term *term = arena_allocate(scratch, sizeof *term);
    *term = (struct term){node, rest};
    return term;
}

static struct node *join(struct arena *graph, uint64_t sign, struct node *left,
                         struct node *right) {
    if (!left)
        return right;
    struct node *node = node_create(graph, OPERATOR, sign);
    node->operands[0] = left;
    node->operands[1] = right;
    return node;
}

static struct node *fold_chain(struct node *chain, struct arena *graph) {
    /* A flaw, left in to be found: a whole arena for a list that mostly has two entries. */
    struct arena scratch = arena_create(graph->cache, "terms");
    uint64_t sign = chain->number, neutral = sign == '*', constant = neutral;
    struct node *result = NULL;
    for (struct term *term = collect_terms(&scratch, chain, sign, NULL); term; term = term->next) {
        struct node *folded = fold(term->node, graph);
        if (folded->kind == CONSTANT)
            constant = apply_operator(sign, constant, folded->number);
        else
            result = join(graph, sign, result, folded);
    }
    arena_destroy(&scratch);
    if (result && constant == neutral)
        return result;
    return join(graph, sign, result, node_create(graph, CONSTANT, constant));
}

static struct node *fold(struct node *node, struct arena *graph) {
    if (is_chain(node))
        return fold_chain(node, graph);
    struct node **operands = node->operands;
    for (unsigned index = 0; index < node->count; index++)
        operands[index] = fold(operands[index], graph);
    if (node->kind == CHOICE && operands[0]->kind == CONSTANT)
        return operands[operands[0]->number ? 1 : 2];
    if (node->kind != OPERATOR || operands[0]->kind != CONSTANT || operands[1]->kind != CONSTANT)
        return node;
    uint64_t value = apply_operator(node->number, operands[0]->number, operands[1]->number);
    return node_create(graph, CONSTANT, value);
}

struct node *fold_constants(struct node *root, struct arena *graph) {
    WICK_SCOPE("constant folding");
    return fold(root, graph);
}
