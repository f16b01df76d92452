#include "query/source/source_costs.h"
#include "query/source/source_text.h"
#include "serve/editor.h"
#include "serve/endpoint.h"
#include "serve/session.h"

static trace_string named_file(const struct trace *trace, const struct request *request,
                               struct error *error) {
    if (request->file)
        return source_find(trace, request->file, error);
    error_set(error, "the parameter file is missing");
    return 0;
}

static void text_json(struct json *json, const struct session *session, trace_string file) {
    static const char *const states[] = {
        [SOURCE_UNAVAILABLE] = "unavailable", [SOURCE_SAME] = "same",
        [SOURCE_EMBEDDED] = "embedded",       [SOURCE_CHANGED] = "changed",
        [SOURCE_UNCHECKED] = "unchecked",
    };
    char *text;
    struct error reason;
    enum source_state state =
        source_text(session->trace, &session->source_map, file, &text, &reason);
    json_text(json, "state", states[state]);
    json_text(json, "reason", text ? NULL : reason.message);
    json_text(json, "text", text);
    free(text);
}

static void cost_json(struct json *json, const struct line_cost *cost,
                      const struct kind_total *kind) {
    json_open_object(json, NULL);
    json_text(json, "kind", kind->name);
    json_text(json, "unit", quantity_unit_name(kind->unit));
    json_quantity(json, "own", cost->own, kind->unit);
    json_quantity(json, "total", cost->total, kind->unit);
    json_open_array(json, "labels");
    ARRAY_EACH (label, cost->labels) {
        json_open_object(json, NULL);
        json_text(json, "label", label->label);
        json_text(json, "target", label->target);
        json_quantity(json, "value", label->value, kind->unit);
        json_number(json, "count", label->count);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void costs_json(struct json *json, const struct source_costs *costs) {
    json_open_object(json, "totals");
    ARRAY_EACH (kind, costs->kinds)
        json_quantity(json, kind->name, kind->total, kind->unit);
    json_close_object(json);
    json_open_array(json, "lines");
    const struct line_cost *rows = costs->rows.items;
    for (size_t index = 0; index < costs->rows.count;) {
        uint32_t line = rows[index].line;
        json_open_object(json, NULL);
        json_number(json, "line", line);
        json_open_array(json, "costs");
        for (; index < costs->rows.count && rows[index].line == line; index++)
            cost_json(json, &rows[index], &costs->kinds.items[rows[index].kind]);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
}

bool source_answer(struct session *session, const struct request *request,
                   const struct selection *selection, struct json *json, struct error *error) {
    trace_string file = named_file(session->trace, request, error);
    if (!file)
        return false;
    struct source_costs costs;
    bool made = source_costs_make(&costs, selection, request->query.measure, file, error);
    if (made) {
        struct caveats caveats = caveats_make(selection, NULL);
        json_open_object(json, NULL);
        text_json(json, session, file);
        costs_json(json, &costs);
        caveats_json(json, &caveats);
        json_close_object(json);
        caveats_clear(&caveats);
    }
    source_costs_clear(&costs);
    return made;
}

bool open_answer(struct session *session, const struct request *request,
                 UNUSED const struct selection *selection, struct json *json, struct error *error) {
    if (!session->editor)
        return error_set(error, "no editor is set; start wick view with --editor or WICK_EDITOR");
    trace_string file = named_file(session->trace, request, error);
    struct source_code code;
    if (!file || !source_read_from_disk(&code, session->trace, &session->source_map, file, error))
        return false;
    bool is_open = editor_open(session->editor, code.path, request->line, error);
    source_code_clear(&code);
    json_open_object(json, NULL);
    json_close_object(json);
    return is_open;
}
