// From a name or glob to stored functions, each known by the index of its block.
#include "base/function_name.h"
#include "base/suggest.h"
#include "base/text.h"
#include "query/annotation_steps.h"

static bool fits(const char *pattern, const char *name) {
    char *bare = function_bare_name(name);
    bool is_match = function_name_matches(pattern, name, bare);
    free(bare);
    return is_match;
}

bool annotation_note_is_about(const char *note, const char *function) {
    if (!text_starts_with(note, function))
        return false;
    const char *rest = note + strlen(function);
    return *rest == ' ' || text_starts_with(rest, ": ");
}

bool annotation_is_inlined_from(const struct annotation *annotation,
                                const struct annotated_instruction *instruction,
                                const char *pattern) {
    const struct code_place *places = annotation->code.places.items;
    for (uint32_t place = instruction->place; place && places[place].parent;
         place = places[place].parent)
        if (fits(pattern, places[place].function))
            return true;
    return false;
}

static void offer(struct suggestions *suggestions, const char *name) {
    char *bare = function_bare_name(name);
    suggest_offer(suggestions, bare);
    free(bare);
}

static bool has_inlined(const struct function_code *code, struct suggestions *suggestions) {
    ARRAY_EACH (place, code->places) {
        if (!place->parent)
            continue;
        if (fits(suggestions->wanted, place->function))
            return true;
        offer(suggestions, place->function);
    }
    return false;
}

static bool find_hosts(struct annotation_matches *matches, const struct trace *trace,
                       struct suggestions *suggestions, struct error *error) {
    for (uint32_t number = 0; number < trace->blocks.count; number++) {
        const struct trace_block *block = &trace->blocks.items[number];
        struct function_code code = {0};
        if (!function_code_block_name(trace, block))
            continue;
        if (!function_code_read(trace, block, &code, error))
            return false;
        offer(suggestions, code.name);
        if (has_inlined(&code, suggestions))
            ARRAY_PUSH(matches->numbers, number);
        function_code_clear(&code);
    }
    return true;
}

static bool explain_absence(const struct trace *trace, const struct suggestions *suggestions,
                            struct error *error) {
    const char *pattern = suggestions->wanted;
    ARRAY_EACH (gap, trace->gaps) {
        const char *note = trace_text(trace, gap->text);
        if (gap->type == GAP_NOTE && annotation_note_is_about(note, pattern) &&
            strcmp(trace_text(trace, gap->source), KIND_INSTRUCTIONS) == 0)
            return error_set(error, "%s", note);
    }
    ARRAY_EACH (frame, trace->frames) {
        const char *name = trace_text(trace, frame->function);
        if (*name && frame->type != FRAME_SCOPE && frame->type != FRAME_MARKER &&
            fits(pattern, name))
            return error_set(error,
                             "%s has %s in its stacks, but not its machine code, which is kept "
                             "for functions that were counted or had many samples; record with "
                             "--instructions to count a native function",
                             trace->name, name);
    }
    return error_set(error, "%s has the code of no function '%s'%s", trace->name, pattern,
                     suggest_finish(suggestions).text);
}

bool annotation_find(struct annotation_matches *matches, const struct trace *trace,
                     const char *pattern, struct error *error) {
    *matches = (struct annotation_matches){0};
    for (uint32_t number = 0; number < trace->blocks.count; number++) {
        const char *name = function_code_block_name(trace, &trace->blocks.items[number]);
        if (name && fits(pattern, name))
            ARRAY_PUSH(matches->numbers, number);
    }
    if (matches->numbers.count)
        return true;
    struct suggestions suggestions = {.wanted = pattern};
    if (!find_hosts(matches, trace, &suggestions, error))
        return false;
    matches->is_inlined = matches->numbers.count;
    return matches->is_inlined || explain_absence(trace, &suggestions, error);
}
