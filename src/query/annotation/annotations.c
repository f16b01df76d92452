#include "query/annotation/annotations.h"

#include "base/order.h"
#include "query/annotation/annotation_steps.h"
#include "query/kinds.h"

static uint64_t weight_of(const struct annotation *annotation) {
    return annotation->is_counted ? annotation->executed
                                  : quantity_add(annotation->value, annotation->callee_value);
}

static int compare_annotations(const void *left_annotation, const void *right_annotation) {
    const struct annotation *left = left_annotation, *right = right_annotation;
    if (left->is_counted != right->is_counted)
        return left->is_counted ? -1 : 1;
    if (weight_of(left) != weight_of(right))
        return ORDER_OF(weight_of(right), weight_of(left));
    return ORDER_OF(left->number, right->number);
}

static bool add(struct annotations *annotations, struct annotation_reading *reading,
                uint32_t number, struct error *error) {
    struct annotation annotation;
    if (annotation_read(&annotation, reading, number, error)) {
        ARRAY_PUSH(annotations->rows, annotation);
        return true;
    }
    bool is_left_out = annotation_asks_counts(reading->query) && annotation.function &&
                       !annotation.code.is_counted;
    annotation_clear(&annotation);
    return is_left_out;
}

bool annotations_make(struct annotations *annotations, const struct selection *selection,
                      const struct query *query, const char *pattern, enum assembly_syntax syntax,
                      struct error *error) {
    struct annotation_matches matches;
    bool is_made = annotation_find(&matches, selection->trace, pattern, error);
    *annotations = (struct annotations){.inlined = matches.is_inlined ? pattern : NULL,
                                        .unstored = matches.unstored};
    struct annotation_reading reading = {.selection = selection, .query = query, .syntax = syntax};
    ARRAY_EACH (number, matches.numbers)
        is_made = is_made && add(annotations, &reading, *number, error);
    annotation_reading_clear(&reading);
    free(matches.numbers.items);
    ARRAY_SORT(annotations->rows, compare_annotations);
    return is_made && annotations->rows.count;
}

bool annotations_of_counted(struct annotations *annotations, const struct selection *selection,
                            struct error *error) {
    const struct trace *trace = selection->trace;
    const struct query query = {.kind = KIND_INSTRUCTIONS};
    *annotations = (struct annotations){0};
    if (!kind_is_recorded(trace, KIND_INSTRUCTIONS) || !annotation_can_count(selection))
        return true;
    struct annotation_reading reading = {
        .selection = selection, .query = &query, .syntax = SYNTAX_ATT};
    bool is_made = true;
    for (uint32_t number = 0; is_made && number < trace->blocks.count; number++)
        if (function_code_block_name(trace, &trace->blocks.items[number]))
            is_made = add(annotations, &reading, number, error);
    annotation_reading_clear(&reading);
    ARRAY_SORT(annotations->rows, compare_annotations);
    return is_made;
}

void annotations_clear(struct annotations *annotations) {
    ARRAY_EACH (annotation, annotations->rows)
        annotation_clear(annotation);
    free(annotations->rows.items);
    *annotations = (struct annotations){0};
}
