#include "query/annotation/dominant_path.h"
#include "query/source/source_lines.h"
#include "render/annotation/annotation_view.h"
#include "serve/endpoint.h"
#include "serve/session.h"

#include <inttypes.h>

enum {
    LONGEST_LINE = 300 // of source, which is sent again for each run of instructions
};

static void instruction_json(struct json *json, const struct annotation *annotation,
                             const struct annotated_instruction *row) {
    char address[sizeof "0xffffffffffffffff"];
    snprintf(address, sizeof address, "0x%" PRIx64, row->address);
    json_open_object(json, NULL);
    json_text(json, "address", address);
    json_text(json, "offset", annotation_offset_text(row->offset).text);
    json_text(json, "text", row->text);
    json_text(json, "flow", instruction_flow_name(row->flow));
    json_number(json, "weight", annotation->is_counted ? row->count : row->value);
    if (row->callee_value)
        json_number(json, "callee_weight", row->callee_value);
    if (row->is_padding)
        json_flag(json, "is_padding", true);
    json_close_object(json);
}

// `sources` may be NULL.
static void place_json(struct json *json, const struct annotated_instruction *row, size_t first,
                       struct source_lines *sources) {
    const char *whole = sources ? source_lines_get(sources, row->file, row->line) : "";
    bool is_cut = strnlen(whole, LONGEST_LINE + 1) > LONGEST_LINE;
    char *text = allocate_format("%.*s%s", LONGEST_LINE, whole, is_cut ? "…" : "");
    json_open_object(json, NULL);
    json_number(json, "first", first);
    json_text(json, "file", row->file);
    json_number(json, "line", row->line);
    json_text(json, "text", *text ? text : NULL);
    json_text(json, "inlined", row->inlined);
    json_text(json, "own_file", row->own_file);
    json_number(json, "own_line", row->own_line);
    json_close_object(json);
    free(text);
}

static void places_json(struct json *json, const struct session *session,
                        struct annotation *annotation) {
    struct source_lines sources = {
        .trace = session->trace, .map = &session->source_map, .caveats = &annotation->caveats};
    const struct annotated_instruction *rows = annotation->instructions.items;
    json_open_array(json, "places");
    for (size_t index = 0; index < annotation->instructions.count; index++)
        if (!index || rows[index].place != rows[index - 1].place)
            place_json(json, &rows[index], index, session->withholds_source ? NULL : &sources);
    json_close_array(json);
    source_lines_clear(&sources);
}

static void blocks_json(struct json *json, const struct annotation *annotation) {
    json_open_array(json, "blocks");
    ARRAY_EACH (block, annotation->blocks) {
        json_open_object(json, NULL);
        json_number(json, "first", block->first);
        json_number(json, "length", block->length);
        json_number(json, "weight", annotation->is_counted ? block->count : block->value);
        json_number(json, "callee_weight", block->callee_value);
        json_close_object(json);
    }
    json_close_array(json);
}

static void edges_json(struct json *json, const struct annotation *annotation) {
    static const char *const types[] = {[EDGE_FALL] = "fall",
                                        [EDGE_TAKEN] = "taken",
                                        [EDGE_INDIRECT] = "indirect",
                                        [EDGE_RETURN] = "return"};
    json_open_array(json, "edges");
    ARRAY_EACH (edge, annotation->edges) {
        json_open_object(json, NULL);
        json_number(json, "from", edge->from);
        json_optional_number(json, "to", edge->to != ANNOTATION_NONE, edge->to);
        json_text(json, "type", types[edge->type]);
        json_number(json, "count", edge->count);
        json_close_object(json);
    }
    json_close_array(json);
}

static void findings_json(struct json *json, const struct annotation *annotation) {
    json_open_array(json, "findings");
    if (annotation->is_counted) {
        struct dominant_path path = dominant_path_find(annotation);
        char *finding = dominant_path_sentence(annotation, &path);
        char *advice = dominant_path_advice(annotation, &path);
        json_text(json, NULL, finding);
        if (advice)
            json_text(json, NULL, advice);
        free(advice);
        free(finding);
    }
    json_close_array(json);
}

static void whole_json(struct json *json, const struct session *session,
                       struct annotation *annotation) {
    json_open_object(json, NULL);
    json_number(json, "id", annotation->number);
    json_text(json, "function", annotation->function);
    json_text(json, "module", annotation->module);
    json_flag(json, "is_counted", annotation->is_counted);
    json_number(json, "calls", annotation->calls);
    json_text(json, "unit", quantity_unit_name(annotation->unit));
    json_number(json, "total", annotation->is_counted ? annotation->executed : annotation->value);
    json_number(json, "callee_total", annotation->callee_value);
    json_number(json, "samples", annotation->samples);
    json_number(json, "profile_total", annotation->profile_total);
    json_open_array(json, "instructions");
    ARRAY_EACH (row, annotation->instructions)
        instruction_json(json, annotation, row);
    json_close_array(json);
    places_json(json, session, annotation);
    blocks_json(json, annotation);
    edges_json(json, annotation);
    findings_json(json, annotation);
    if (session->caveat)
        caveats_add(&annotation->caveats, "%s", session->caveat);
    caveats_json(json, &annotation->caveats);
    json_close_object(json);
}

bool annotation_answer(struct session *session, const struct request *request,
                       const struct selection *selection, struct json *json, struct error *error) {
    if (!request->id.given || request->id.value > UINT32_MAX)
        return error_set(error, "the parameter id must be the number of a function");
    struct annotation annotation;
    bool is_made =
        annotation_make(&annotation, selection, &request->query, (uint32_t)request->id.value,
                        request->intel ? SYNTAX_INTEL : SYNTAX_ATT, error);
    if (is_made)
        whole_json(json, session, &annotation);
    annotation_clear(&annotation);
    return is_made;
}
