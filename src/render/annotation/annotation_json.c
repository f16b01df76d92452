#include "render/annotation/annotation_view.h"

#include <inttypes.h>

static void offset_json(struct json *json, int64_t offset) {
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRId64, offset);
    json_verbatim(json, "offset", digits);
}

static void target_json(struct json *json, const struct annotation *annotation,
                        const struct annotated_edge *edge) {
    json_open_object(json, NULL);
    json_optional_number(json, "address", edge->address, edge->address);
    if (edge->to == ANNOTATION_NONE)
        json_text(json, "offset", NULL);
    else
        offset_json(json, (int64_t)(edge->address - annotation->address));
    json_optional_number(json, "count", annotation->is_counted, edge->count);
    json_close_object(json);
}

static void jump_json(struct json *json, const struct annotation *annotation,
                      const struct annotated_instruction *row) {
    const struct annotated_block *block = &annotation->blocks.items[row->block];
    json_optional_number(json, "taken", annotation->is_counted, row->taken);
    json_open_array(json, "targets");
    for (uint32_t index = 0; index < block->edge_count; index++)
        if (annotation->edges.items[block->first_edge + index].type != EDGE_FALL)
            target_json(json, annotation, &annotation->edges.items[block->first_edge + index]);
    json_close_array(json);
}

static void figures_json(struct json *json, const struct annotation *annotation,
                         const struct annotated_instruction *row) {
    json_text(json, "kind", annotation->kind);
    json_optional_number(json, "count", annotation->is_counted, row->count);
    if (annotation->is_counted) {
        if (row == annotation->instructions.items)
            json_number(json, "calls", annotation->calls);
        return;
    }
    uint64_t whole = quantity_add(annotation->value, annotation->callee_value);
    json_number(json, "samples", row->samples);
    json_number(json, "value", row->value);
    json_number(json, "callee_value", row->callee_value);
    json_share(json, "share", row->value, whole);
    json_share(json, "callee_share", row->callee_value, whole);
}

const char *instruction_flow_name(enum instruction_flow flow) {
    static const char *const flows[] = {
        [FLOW_NEXT] = "next",
        [FLOW_CALL] = "call",
        [FLOW_BRANCH] = "branch",
        [FLOW_JUMP] = "jump",
        [FLOW_INDIRECT_JUMP] = "indirect",
        [FLOW_RETURN] = "return",
        [FLOW_STOP] = "stop",
    };
    return flows[flow];
}

static void row_json(struct json *json, const struct annotation *annotation,
                     const struct annotated_instruction *row) {
    json_open_object(json, NULL);
    json_text(json, "function", annotation->function);
    json_text(json, "module", annotation->module);
    json_number(json, "address", row->address);
    offset_json(json, row->offset);
    json_number(json, "length", row->length);
    json_text(json, "text", row->text);
    json_text(json, "flow", instruction_flow_name(row->flow));
    json_text(json, "file", row->file);
    json_number(json, "line", row->line);
    json_text(json, "inlined", row->inlined);
    figures_json(json, annotation, row);
    if (annotation_is_jump(row))
        jump_json(json, annotation, row);
    json_close_object(json);
}

void annotations_json(struct json *json, const struct annotations *annotations) {
    json_open_array(json, NULL);
    ARRAY_EACH (annotation, annotations->rows)
        ARRAY_EACH (row, annotation->instructions)
            if (annotations_include(annotations, annotation, row))
                row_json(json, annotation, row);
    json_close_array(json);
}
