#include "query/tree_window.h"
#include "serve/endpoint.h"
#include "serve/session.h"

static const char *const type_names[NODE_TYPE_COUNT] = {
    [NODE_ROOT] = "root",       [NODE_PROCESS] = "process", [NODE_NATIVE] = "native",
    [NODE_INLINED] = "inlined", [NODE_KERNEL] = "kernel",   [NODE_JIT] = "jit",
    [NODE_SCOPE] = "scope",     [NODE_MARKER] = "marker",   [NODE_UNNAMED] = "unnamed",
    [NODE_LABEL] = "label",
};

// Writes an array with `value` for each node, which it knows as `shown`.
#define COLUMN(write, key, value)         \
    do {                                  \
        json_open_array(json, key);       \
        ARRAY_EACH (shown, window->nodes) \
            write(json, NULL, value);     \
        json_close_array(json);           \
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

static void window_json(struct json *json, const struct tree_window *window) {
    texts_json(json, window);
    COLUMN(json_number, "depth", shown->node->depth);
    COLUMN(json_number, "line", shown->node->line);
    COLUMN(json_text, "type", type_names[shown->node->type]);
    COLUMN(json_number, "start", shown->start);
    COLUMN(json_number, "value", shown->node->total);
    COLUMN(json_number, "self", shown->node->self);
    COLUMN(json_number, "counts", shown->node->count);
    COLUMN(json_number, "matched", shown->matched);
    json_number(json, "zoom", window->zoom);
    json_number(json, "matched_total", window->nodes.items[0].matched);
}

bool tree_answer(struct session *session, const struct request *request,
                 const struct selection *selection, struct json *json, struct error *error) {
    const struct weighed *weighed = session_weigh(session, selection, &request->query, error);
    const struct call_tree *tree =
        weighed ? session_tree(session, request->query.shape, error) : NULL;
    if (!tree)
        return false;
    struct tree_window window =
        tree_window_make(tree, request->columns, request->zoom, request->search);
    json_open_object(json, NULL);
    weighed_json(json, weighed);
    window_json(json, &window);
    json_close_object(json);
    free(window.nodes.items);
    return true;
}
