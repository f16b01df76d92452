#include "query/annotation_steps.h"
#include "query/kinds.h"

static bool is_about_stored_function(const struct trace *trace, const char *note) {
    ARRAY_EACH (block, trace->blocks) {
        const char *name = function_code_block_name(trace, block);
        if (name && annotation_note_is_about(note, name))
            return true;
    }
    return false;
}

// Its own notes come first, and a refusal among them explains why a function has only samples.
static void add_notes(struct annotation *annotation, const struct selection *selection) {
    struct caveats all = caveats_make(selection, kind_source(KIND_INSTRUCTIONS));
    ARRAY_EACH (line, all.lines.texts)
        if (annotation_note_is_about(*line, annotation->function))
            caveats_add(&annotation->caveats, "%s", *line);
    ARRAY_EACH (line, all.lines.texts)
        if (annotation->is_counted && !is_about_stored_function(selection->trace, *line))
            caveats_add(&annotation->caveats, "%s", *line);
    caveats_clear(&all);
    if (annotation->is_counted && (selection->from || !selection->reaches_end))
        caveats_add(&annotation->caveats,
                    "counts belong to the moment at which they were collected, which may be long "
                    "after the instructions ran; only those of the whole run are exact");
}

bool annotation_asks_counts(const struct query *query) {
    return query->kind && strcmp(kind_source(query->kind), kind_source(KIND_INSTRUCTIONS)) == 0;
}

static bool add_figures(struct annotation *annotation, const struct selection *selection,
                        const struct query *query, indirect_jumps *jumps, struct error *error) {
    if (annotation->code.is_counted && (!query->kind || annotation_asks_counts(query)))
        return annotation_add_counts(annotation, selection, jumps, error);
    if (query->kind || kind_is_recorded(selection->trace, KIND_CPU))
        return annotation_add_profile(annotation, selection, query, error);
    // The listing is of use even with no figures.
    annotation->kind = KIND_CPU;
    annotation->counted = kind_counts(KIND_CPU);
    annotation->unit = QUANTITY_NANOSECONDS;
    caveats_add(&annotation->caveats, "%s has no CPU samples; --of chooses another kind",
                selection->trace->name);
    return true;
}

bool annotation_make(struct annotation *annotation, const struct selection *selection,
                     const struct query *query, uint32_t number, enum assembly_syntax syntax,
                     struct error *error) {
    const struct trace *trace = selection->trace;
    *annotation = (struct annotation){.number = number};
    if (!annotation_read_code(trace, number, &annotation->code, error))
        return false;
    annotation->function = annotation->code.name;
    annotation->module = trace_text(trace, trace->modules.items[annotation->code.module].path);
    annotation->address = annotation->code.ranges.items[0].address;
    if (annotation_asks_counts(query) && !annotation->code.is_counted)
        return error_set(error, "%s was not counted; 'wick record --instructions FUNC' counts one",
                         annotation->function);
    annotation_disassemble(annotation, syntax);
    indirect_jumps jumps = {0};
    bool is_made = add_figures(annotation, selection, query, &jumps, error);
    if (is_made) {
        annotation_connect(annotation, &jumps);
        add_notes(annotation, selection);
    }
    free(jumps.items);
    return is_made;
}

void annotation_clear(struct annotation *annotation) {
    free(annotation->instructions.items);
    free(annotation->blocks.items);
    free(annotation->edges.items);
    caveats_clear(&annotation->caveats);
    function_code_clear(&annotation->code);
    map_clear(&annotation->by_address);
    arena_clear(&annotation->text);
    *annotation = (struct annotation){0};
}
