#include "query/events.h"
#include "query/kinds.h"
#include "serve/endpoint.h"
#include "serve/session.h"
#include "trace/function_code.h"

struct kind_writer {
    const struct trace *trace;
    const struct selection *selection;
    struct json *json;
};

static bool has_field(const struct trace *trace, const char *kind, enum query_weight weight) {
    enum event_field field;
    enum quantity_unit unit;
    struct error ignored;
    return !kind_is_memory(kind) && strcmp(kind, KIND_WALL) != 0 &&
           events_choose_field(trace, kind, weight, &field, &unit, &ignored);
}

// Where every event counts one, all would be in one bucket.
static bool has_histogram(const char *kind, enum quantity_unit unit) {
    if (kind_is_memory(kind))
        return strcmp(kind, KIND_ALLOC) == 0;
    return strcmp(kind, KIND_CPU) != 0 && (!quantity_is_count(unit) || kind_amount_is_bytes(kind));
}

static void kind_json(const char *kind, void *state) {
    const struct kind_writer *writer = state;
    struct json *json = writer->json;
    enum quantity_unit unit = kind_unit(writer->trace, kind);
    json_open_object(json, NULL);
    json_text(json, "name", kind);
    json_text(json, "unit", quantity_unit_name(unit));
    json_flag(json, "is_memory", kind_is_memory(kind));
    json_open_array(json, "weights");
    if (!quantity_is_count(unit))
        json_text(json, NULL, "count");
    if (unit != QUANTITY_BYTES && has_field(writer->trace, kind, WEIGHT_BYTES))
        json_text(json, NULL, "bytes");
    if (unit != QUANTITY_NANOSECONDS && has_field(writer->trace, kind, WEIGHT_TIME))
        json_text(json, NULL, "time");
    json_close_array(json);
    json_flag(json, "sampled", kind_is_sampled(writer->selection, kind));
    json_flag(json, "has_histogram", has_histogram(kind, unit));
    json_close_object(json);
}

static void categories_json(struct json *json, const struct trace *trace) {
    json_open_array(json, "categories");
    for (size_t row = 1; row < trace->categories.count; row++) {
        const struct trace_category *category = &trace->categories.items[row];
        json_open_object(json, NULL);
        json_text(json, "name", trace_text(trace, category->name));
        json_flag(json, "is_regions", category->account == ACCOUNT_REGIONS);
        json_close_object(json);
    }
    json_close_array(json);
}

static void function_names_json(struct json *json, const struct trace *trace) {
    json_open_array(json, "functions");
    ARRAY_EACH (block, trace->blocks) {
        const char *name = function_code_block_name(trace, block);
        if (name)
            json_text(json, NULL, name);
    }
    json_close_array(json);
}

static size_t count_units(const struct trace *trace, enum trace_unit_kind kind) {
    size_t count = 0;
    for (size_t row = 1; row < trace->units.count; row++)
        count += trace->units.items[row].kind == kind;
    return count;
}

static bool has_scopes(const struct trace *trace) {
    ARRAY_EACH (context, trace->contexts)
        if (context->scope)
            return true;
    return false;
}

static bool has_lines(const struct trace *trace) {
    ARRAY_EACH (frame, trace->frames)
        if (frame->line)
            return true;
    return false;
}

static void origin_json(struct json *json, const struct session *session) {
    json_text(json, "imported", session->trace->import.description);
    json_text(json, "default_kind", kind_resolve(session->trace, NULL));
    if (!session->base.trace) {
        json_text(json, "base", NULL);
        return;
    }
    json_open_object(json, "base");
    json_text(json, "file", basename(session->base.trace->name));
    json_flag(json, "normalizes", session->base.normalizes);
    json_close_object(json);
}

bool recording_answer(struct session *session, UNUSED const struct request *request,
                      const struct selection *selection, struct json *json,
                      UNUSED struct error *error) {
    const struct trace *trace = session->trace;
    struct caveats caveats = caveats_make(selection, NULL);
    if (session->caveat)
        caveats_add(&caveats, "%s", session->caveat);
    json_open_object(json, NULL);
    json_text(json, "file", basename(trace->name));
    json_text(json, "command", trace_property_text(trace, PROPERTY_COMMAND, ""));
    origin_json(json, session);
    json_number(json, "end", trace_has_times(trace) ? trace->end_time : 0);
    json_flag(json, "complete", trace->complete);
    json_number(json, "lost_events", caveats_count(selection, NULL, GAP_LOST));
    caveats_json(json, &caveats);
    json_open_array(json, "kinds");
    kinds_visit(trace, kind_json, &(struct kind_writer){trace, selection, json});
    json_close_array(json);
    categories_json(json, trace);
    json_number(json, "processes", count_units(trace, UNIT_PROCESS));
    json_number(json, "compilations", count_units(trace, UNIT_COMPILATION));
    json_flag(json, "has_scopes", has_scopes(trace));
    json_flag(json, "has_lines", has_lines(trace));
    json_flag(json, "has_editor", session->editor);
    function_names_json(json, trace);
    json_close_object(json);
    caveats_clear(&caveats);
    return true;
}
