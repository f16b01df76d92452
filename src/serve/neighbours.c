#include "query/stacks/neighbours.h"
#include "serve/endpoint.h"
#include "serve/session.h"

enum {
    MOST_NEIGHBOURS = 100
};

static void list_json(struct json *json, const char *key, const neighbour_array *list,
                      enum quantity_unit unit) {
    json_open_array(json, key);
    for (size_t index = 0; index < list->count && index < MOST_NEIGHBOURS; index++) {
        const struct neighbour *neighbour = &list->items[index];
        json_open_object(json, NULL);
        json_text(json, "name", neighbour->node->name);
        json_text(json, "file", neighbour->node->file);
        json_number(json, "line", neighbour->node->line);
        json_quantity(json, "value", neighbour->value, unit);
        json_close_object(json);
    }
    json_close_array(json);
}

bool neighbours_answer(struct session *session, const struct request *request,
                       const struct selection *selection, struct json *json, struct error *error) {
    if (!request->function)
        return error_set(error, "the parameter function is missing");
    struct tree_shape shape = {.lines = request->query.shape.lines,
                               .internals = request->query.shape.internals};
    const struct weighed *weighed = session_weigh(session, selection, &request->query, error);
    const struct call_tree *tree = weighed ? session_tree(session, shape, error) : NULL;
    if (!tree)
        return false;
    struct neighbours neighbours = neighbours_make(tree, request->function);
    json_open_object(json, NULL);
    weighed_json(json, weighed);
    json_quantity(json, "value", neighbours.value, tree->unit);
    json_quantity(json, "self", neighbours.self, tree->unit);
    list_json(json, "callers", &neighbours.callers, tree->unit);
    list_json(json, "callees", &neighbours.callees, tree->unit);
    json_close_object(json);
    neighbours_clear(&neighbours);
    return true;
}
