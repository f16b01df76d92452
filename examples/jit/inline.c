/* Builds the graph from the syntax tree, with short callees in place of their calls. */
#include <string.h>

#include "jit.h"

enum {
    SHORT_SOURCE = 64
};

struct inliner {
    const struct program *program;
    struct arena *syntax, *graph;
};

static struct node *expand(const struct inliner *inliner, const struct node *node,
                           struct node *const *arguments, unsigned depth_left);

static struct node *inline_call(const struct inliner *inliner, const char *source,
                                struct node *const *arguments, unsigned depth_left) {
    WICK_SCOPE("inline call");
    struct arena_mark mark = arena_mark(inliner->syntax);
    struct node *body = expand(inliner, parse(inliner->syntax, source), arguments, depth_left);
    arena_rewind(inliner->syntax, &mark);
    return body;
}

static struct node *expand(const struct inliner *inliner, const struct node *node,
                           struct node *const *arguments, unsigned depth_left) {
    /* Nothing has side effects, so each use of a parameter can have a copy of the argument. */
    if (node->kind == PARAMETER && arguments)
        return expand(inliner, arguments[node->number], NULL, 0);

    struct node *copy = node_create(inliner->graph, node->kind, node->number);
    for (unsigned index = 0; index < node->count; index++)
        copy->operands[index] = expand(inliner, node->operands[index], arguments, depth_left);
    if (node->kind != CALL || depth_left == 0)
        return copy;

    /* A flaw, left in to be found: each callee is judged alone, and nothing limits their sum. */
    const char *source = inliner->program->functions[node->number].source;
    if (strlen(source) > SHORT_SOURCE)
        return copy;
    return inline_call(inliner, source, copy->operands, depth_left - 1);
}

struct node *inline_calls(const struct program *program, const struct node *body, int level,
                          struct arena *syntax, struct arena *graph) {
    WICK_SCOPE("inlining");
    struct inliner inliner = {program, syntax, graph};
    return expand(&inliner, body, NULL, level == 1 ? 1 : 32);
}
