/* One compilation, which is one unit to wick. */
#include <stdio.h>
#include <string.h>

#include "jit.h"

static void tag_number(const char *key, size_t number) {
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    wick_unit_tag(key, text);
}

static struct node *optimize(const struct program *program, const struct function *function,
                             struct arena *graph) {
    WICK_SCOPE("front end");
    struct arena syntax = arena_create(graph->cache, "syntax");
    struct node *root = parse(&syntax, function->source);
    root = inline_calls(program, root, function->level, &syntax, graph);
    arena_destroy(&syntax);
    root = fold_constants(root, graph);
    return function->level == 1 ? root : share_subexpressions(root, graph->cache);
}

void compile(struct backend *backend, const struct program *program, struct function *function) {
    wick_unit_begin(function->name);
    tag_number("level", function->level);
    tag_number("characters", strlen(function->source));

    struct segment_cache cache = {0};
    struct arena graph = arena_create(&cache, "graph");
    function->code = backend_compile(backend, function, optimize(program, function, &graph));
    arena_destroy(&graph);
    segment_cache_release(&cache);
    wick_unit_end();

    function->peak = cache.peak;
    function->arenas_created = cache.arenas_created;
}
