#include "query/annotation/stored_functions.h"
#include "serve/endpoint.h"

static void function_json(struct json *json, const struct stored_function *function) {
    json_open_object(json, NULL);
    json_number(json, "id", function->number);
    json_text(json, "name", function->name);
    json_text(json, "module", function->module);
    json_flag(json, "is_counted", function->is_counted);
    json_number(json, "executed", function->executed);
    json_number(json, "cpu", function->cpu_time);
    json_close_object(json);
}

bool functions_answer(UNUSED struct session *session, const struct request *request,
                      const struct selection *selection, struct json *json, struct error *error) {
    struct stored_functions functions;
    bool is_made = stored_functions_make(&functions, selection, error);
    json_open_object(json, NULL);
    json_number(json, "cpu", functions.cpu_time);
    json_open_array(json, "rows");
    for (size_t row = 0; row < functions.rows.count && row < request->limit; row++)
        function_json(json, &functions.rows.items[row]);
    json_close_array(json);
    json_number(json, "row_count", functions.rows.count);
    json_close_object(json);
    free(functions.rows.items);
    return is_made;
}
