#include "query/annotation/annotation_steps.h"
#include "query/kinds.h"

#define NOT_BY_COMPILATION "instructions are counted by thread and process, not by compilation"

static void read_notes(struct annotation_reading *reading) {
    reading->has_notes = true;
    reading->all_notes = caveats_make(reading->selection, kind_source(KIND_INSTRUCTIONS));
    ARRAY_EACH (line, reading->all_notes.lines.texts) {
        char *subject = annotation_note_subject(*line);
        uint32_t number = subject ? interner_add(&reading->subjects, subject) : 0;
        ARRAY_EXTEND(reading->notes, number + 1);
        ARRAY_PUSH(reading->notes.items[number], *line);
        free(subject);
    }
}

static void add_notes_on(struct annotation *annotation, const struct annotation_reading *reading,
                         uint32_t subject) {
    if (subject < reading->notes.count)
        ARRAY_EACH (line, reading->notes.items[subject])
            caveats_add(&annotation->caveats, "%s", *line);
}

// Of the notes on single functions only its own, where a refusal explains why it has only samples.
static void add_notes(struct annotation *annotation, struct annotation_reading *reading) {
    const struct selection *selection = reading->selection;
    if (!reading->has_notes)
        read_notes(reading);
    if (annotation->is_counted)
        add_notes_on(annotation, reading, 0);
    if (*annotation->function)
        add_notes_on(annotation, reading, interner_add(&reading->subjects, annotation->function));
    if (annotation->is_counted && (selection->from || !selection->reaches_end))
        caveats_add(&annotation->caveats,
                    "counters are read about once a second, and a range has the readings made in "
                    "it: its counts may be of earlier work, and lack its latest");
    if (annotation->code.is_counted && !annotation_can_count(selection))
        caveats_add(&annotation->caveats, NOT_BY_COMPILATION);
}

bool annotation_can_count(const struct selection *selection) {
    bool has_compilation = false;
    for (size_t unit = 1; unit < selection->trace->units.count; unit++) {
        if (selection->units[unit] && selection->trace->units.items[unit].kind == UNIT_PROCESS)
            return true;
        has_compilation |= selection->units[unit];
    }
    return !has_compilation;
}

bool annotation_asks_counts(const struct query *query) {
    return query->kind && strcmp(kind_source(query->kind), kind_source(KIND_INSTRUCTIONS)) == 0;
}

static bool add_figures(struct annotation *annotation, struct annotation_reading *reading,
                        indirect_jumps *jumps, struct error *error) {
    const struct selection *selection = reading->selection;
    const struct query *query = reading->query;
    if (annotation->code.is_counted && annotation_can_count(selection) &&
        (!query->kind || annotation_asks_counts(query)))
        return annotation_add_counts(annotation, reading, jumps, error);
    if (annotation_asks_counts(query))
        return error_set(error, NOT_BY_COMPILATION);
    if (query->kind || kind_is_recorded(selection->trace, KIND_CPU))
        return annotation_add_profile(annotation, reading, error);
    // The listing is of use even with no figures.
    annotation->kind = KIND_CPU;
    annotation->counted = kind_counts(KIND_CPU);
    annotation->unit = QUANTITY_NANOSECONDS;
    caveats_add(&annotation->caveats, "%s has no CPU samples; --of chooses another kind",
                selection->trace->name);
    return true;
}

bool annotation_read(struct annotation *annotation, struct annotation_reading *reading,
                     uint32_t number, struct error *error) {
    const struct trace *trace = reading->selection->trace;
    *annotation = (struct annotation){.number = number};
    if (!annotation_read_code(trace, number, &annotation->code, error))
        return false;
    annotation->function = annotation->code.name;
    annotation->module = trace_text(trace, trace->modules.items[annotation->code.module].path);
    annotation->address = annotation->code.ranges.items[0].address;
    if (annotation_asks_counts(reading->query) && !annotation->code.is_counted)
        return error_set(error, "%s was not counted; 'wick record --instructions FUNC' counts one",
                         annotation->function);
    annotation_disassemble(annotation, reading->syntax);
    indirect_jumps jumps = {0};
    bool is_made = add_figures(annotation, reading, &jumps, error);
    if (is_made) {
        annotation_connect(annotation, &jumps);
        add_notes(annotation, reading);
    }
    free(jumps.items);
    return is_made;
}

void annotation_reading_clear(struct annotation_reading *reading) {
    free(reading->sums.items);
    if (reading->has_profile)
        profile_clear(&reading->profile);
    caveats_clear(&reading->profile_caveats);
    caveats_clear(&reading->all_notes);
    interner_clear(&reading->subjects);
    ARRAY_EACH (notes, reading->notes)
        free(notes->items);
    free(reading->notes.items);
}

bool annotation_make(struct annotation *annotation, const struct selection *selection,
                     const struct query *query, uint32_t number, enum assembly_syntax syntax,
                     struct error *error) {
    struct annotation_reading reading = {.selection = selection, .query = query, .syntax = syntax};
    bool is_made = annotation_read(annotation, &reading, number, error);
    annotation_reading_clear(&reading);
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
