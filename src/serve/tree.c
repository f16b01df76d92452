#include "query/stacks/tree_window.h"
#include "serve/endpoint.h"
#include "serve/session.h"

static const char *const type_names[NODE_TYPE_COUNT] = {
    [NODE_ROOT] = "root",       [NODE_PROCESS] = "process", [NODE_NATIVE] = "native",
    [NODE_INLINED] = "inlined", [NODE_KERNEL] = "kernel",   [NODE_JIT] = "jit",
    [NODE_SCOPE] = "scope",     [NODE_MARKER] = "marker",   [NODE_UNNAMED] = "unnamed",
    [NODE_LABEL] = "label",
};

// Writes an array with a value for each node, which it knows as `shown`.
#define COLUMN(write, key, ...)             \
    do {                                    \
        json_open_array(json, key);         \
        ARRAY_EACH (shown, window->nodes)   \
            write(json, NULL, __VA_ARGS__); \
        json_close_array(json);             \
    } while (0)

static void texts_json(struct json *json, const struct tree_window *window) {
    struct interner texts = {0};
    COLUMN(json_number, "name", interner_add(&texts, shown->node->name));
    COLUMN(json_number, "file", interner_add(&texts, shown->node->file));
    COLUMN(json_number, "module", interner_add(&texts, shown->node->module));
    json_open_array(json, "texts");
    for (uint32_t number = 0; number <= texts.texts.count; number++)
        json_text(json, NULL, interner_text(&texts, number));
    json_close_array(json);
    interner_clear(&texts);
}

static void window_json(struct json *json, const struct tree_window *window,
                        enum quantity_unit unit) {
    texts_json(json, window);
    COLUMN(json_number, "depth", shown->node->depth);
    COLUMN(json_number, "line", shown->node->line);
    COLUMN(json_text, "type", type_names[shown->node->type]);
    COLUMN(json_quantity, "start", shown->start, unit);
    COLUMN(json_quantity, "value", shown->node->total, unit);
    COLUMN(json_quantity, "self", shown->node->self, unit);
    COLUMN(json_number, "counts", shown->node->count);
    COLUMN(json_quantity, "matched", shown->matched, unit);
    json_number(json, "zoom", window->zoom);
    json_quantity(json, "matched_total", window->nodes.items[0].matched, unit);
}

// `window` is on the outline.
static void node_changes_json(struct json *json, const struct changes *changes,
                              const struct tree_window *window) {
    const struct call_node *first = changes->outline.nodes, *current = changes->tree.tree.nodes;
    const struct node_change *of = changes->tree.changes;
    enum quantity_unit unit = changes->outline.unit;
    json_open_object(json, "changes");
    COLUMN(json_quantity, "value", current[shown->node - first].total, unit);
    COLUMN(json_quantity, "self", current[shown->node - first].self, unit);
    COLUMN(json_quantity, "base_value", of[shown->node - first].base_total, unit);
    COLUMN(json_quantity, "base_self", of[shown->node - first].base_self, unit);
    COLUMN(json_text, "verdict", verdict_name(of[shown->node - first].of_total));
    COLUMN(json_text, "self_verdict", verdict_name(of[shown->node - first].of_self));
    COLUMN(json_number, "level",
           CHANGE_LEVELS + change_level(&changes->tree, (uint32_t)(shown->node - first)));
    json_number(json, "same_level", CHANGE_LEVELS);
    json_close_object(json);
}

static bool compared_answer(struct session *session, const struct request *request,
                            const struct selection *selection, struct json *json,
                            struct error *error) {
    const struct changes *changes =
        session_compare(session, selection, &request->query, request->normalize, error);
    if (!changes || !session_shape_changes(session, request->query.shape, error))
        return false;
    const struct compared_tree *compared = &changes->tree;
    struct tree_window window =
        tree_window_make(&changes->outline, request->columns, request->zoom, request->search);
    json_open_object(json, NULL);
    changes_json(json, changes, compared->changes[0].base_total, compared->changes[0].of_total);
    window_json(json, &window, compared->tree.unit);
    node_changes_json(json, changes, &window);
    json_quantity(json, "matched_current", tree_matched_weight(&compared->tree, request->search),
                  compared->tree.unit);
    json_close_object(json);
    free(window.nodes.items);
    return true;
}

bool tree_answer(struct session *session, const struct request *request,
                 const struct selection *selection, struct json *json, struct error *error) {
    if (request->diff)
        return compared_answer(session, request, selection, json, error);
    const struct weighed *weighed = session_weigh(session, selection, &request->query, error);
    const struct call_tree *tree =
        weighed ? session_tree(session, request->query.shape, error) : NULL;
    if (!tree)
        return false;
    struct tree_window window =
        tree_window_make(tree, request->columns, request->zoom, request->search);
    json_open_object(json, NULL);
    weighed_json(json, weighed);
    window_json(json, &window, tree->unit);
    json_close_object(json);
    free(window.nodes.items);
    return true;
}
