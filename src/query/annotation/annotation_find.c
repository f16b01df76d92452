// From a name or glob to functions, in the recording or in their binaries.
#include "base/function_name.h"
#include "base/suggest.h"
#include "base/text.h"
#include "query/annotation/annotation_steps.h"
#include "symbols/function_reader.h"

enum {
    MOST_FROM_DISK = 32 // each takes a reading of its binary's debug information
};

bool annotation_read_code(const struct trace *trace, uint32_t number, struct function_code *code,
                          struct error *error) {
    size_t blocks = trace->blocks.count;
    if (number < blocks && function_code_block_name(trace, &trace->blocks.items[number]))
        return function_code_read(trace, &trace->blocks.items[number], code, error);
    if (number <= blocks || number - blocks >= trace->locations.count)
        return error_set(error, "%s has no function with the number %u", trace->name, number);
    const struct trace_location *location = &trace->locations.items[number - blocks];
    return function_reader_from_disk(trace, location->module, location->address, code, error);
}

static bool fits(const char *pattern, const char *name) {
    char *bare = function_bare_name(name);
    bool is_match = function_name_matches(pattern, name, bare);
    free(bare);
    return is_match;
}

char *annotation_note_subject(const char *note) {
    static const char *const forms[] = {": not counted*", ": not exact*", ": [0-9]* inlined cop*",
                                        NULL};
    for (const char *end = note; (end = strstr(end, ": ")); end++)
        if (text_matches_any(end, forms))
            return allocate_format("%.*s", (int)(end - note), note);
    return NULL;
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

struct search {
    struct annotation_matches *matches;
    const struct trace *trace;
    struct suggestions suggestions;
    bool *fitting;           // by string, for the names of frames
    bool *is_covered;        // by location: it lies in a function that has been looked at
    struct error unreadable; // why a function of the stacks could not be read, or ""
};

static void offer(struct search *search, const char *name) {
    char *bare = function_bare_name(name);
    suggest_offer(&search->suggestions, bare);
    free(bare);
}

static bool is_code(const struct trace_frame *frame) {
    return frame->function && frame->type != FRAME_SCOPE && frame->type != FRAME_MARKER;
}

static void mark_fitting(struct search *search) {
    const struct trace *trace = search->trace;
    bool *is_seen = allocate_zeroed(trace->strings.count, sizeof *is_seen);
    ARRAY_EACH (frame, trace->frames) {
        if (!is_code(frame) || is_seen[frame->function])
            continue;
        const char *name = trace_text(trace, frame->function);
        is_seen[frame->function] = true;
        search->fitting[frame->function] = fits(search->suggestions.wanted, name);
        if (!search->matches->numbers.count)
            offer(search, name);
    }
    free(is_seen);
}

static bool frame_fits(const struct search *search, const struct trace_frame *frame,
                       bool is_inlined) {
    return is_code(frame) && search->fitting[frame->function] &&
           (frame->type == FRAME_INLINED) == is_inlined;
}

static size_t count_unstored(const struct search *search) {
    const struct trace *trace = search->trace;
    struct interner names = {0};
    ARRAY_EACH (number, search->matches->numbers)
        interner_add(&names, function_code_block_name(trace, &trace->blocks.items[*number]));
    size_t stored = names.texts.count;
    ARRAY_EACH (frame, trace->frames)
        if (frame_fits(search, frame, false))
            interner_add(&names, trace_text(trace, frame->function));
    size_t unstored = names.texts.count - stored;
    interner_clear(&names);
    return unstored;
}

static void add_match(struct search *search, uint32_t number, const struct function_code *code) {
    ARRAY_PUSH(search->matches->numbers, number);
    for (uint32_t location = 1; location < search->trace->locations.count; location++)
        search->is_covered[location] |= function_code_has_location(code, search->trace, location);
}

// Returns whether it could be read.
static bool try_location(struct search *search, const struct trace_frame *frame) {
    const struct trace *trace = search->trace;
    uint32_t number = (uint32_t)trace->blocks.count + frame->location;
    struct function_code code = {0};
    struct error cause;
    bool is_read = annotation_read_code(trace, number, &code, &cause);
    if (is_read)
        add_match(search, number, &code);
    else
        error_set(&search->unreadable, "%s does not store the code of %s, and %s", trace->name,
                  trace_text(trace, frame->function), cause.message);
    function_code_clear(&code);
    return is_read;
}

static bool find_on_disk(struct search *search, bool is_inlined, struct error *error) {
    const struct trace *trace = search->trace;
    bool *is_unreadable = allocate_zeroed(trace->modules.count, sizeof *is_unreadable);
    size_t found = 0;
    ARRAY_EACH (frame, trace->frames) {
        uint32_t module = trace->locations.items[frame->location].module;
        if (found > MOST_FROM_DISK || !frame_fits(search, frame, is_inlined) ||
            search->is_covered[frame->location] || is_unreadable[module])
            continue;
        is_unreadable[module] = !try_location(search, frame);
        found += !is_unreadable[module];
        search->matches->unstored += is_unreadable[module];
    }
    free(is_unreadable);
    return found <= MOST_FROM_DISK ||
           error_set(error, "'%s' is in more than %d functions whose code %s does not store",
                     search->suggestions.wanted, MOST_FROM_DISK, trace->name);
}

static bool has_inlined(struct search *search, const struct function_code *code) {
    ARRAY_EACH (place, code->places) {
        if (!place->parent)
            continue;
        if (fits(search->suggestions.wanted, place->function))
            return true;
        offer(search, place->function);
    }
    return false;
}

static bool find_stored_hosts(struct search *search, struct error *error) {
    const struct trace *trace = search->trace;
    for (uint32_t number = 0; number < trace->blocks.count; number++) {
        struct function_code code = {0};
        if (!function_code_block_name(trace, &trace->blocks.items[number]))
            continue;
        if (!annotation_read_code(trace, number, &code, error))
            return false;
        offer(search, code.name);
        if (has_inlined(search, &code))
            add_match(search, number, &code);
        function_code_clear(&code);
    }
    return true;
}

static bool explain_absence(const struct search *search, struct error *error) {
    const struct trace *trace = search->trace;
    const char *pattern = search->suggestions.wanted;
    ARRAY_EACH (gap, trace->gaps) {
        const char *note = trace_text(trace, gap->text);
        char *subject = annotation_note_subject(note);
        bool explains = subject && fits(pattern, subject);
        free(subject);
        if (explains)
            return error_set(error, "%s", note);
    }
    if (*search->unreadable.message && trace_is_imported(trace))
        return error_set(error,
                         "%s is %s, with no machine code to list; 'wick top' shows its costs, and "
                         "'wick record' stores the code",
                         trace->name, trace->import.description);
    if (*search->unreadable.message)
        return error_set(error, "%s", search->unreadable.message);
    return error_set(error, "%s has no function '%s'%s", trace->name, pattern,
                     suggest_finish(&search->suggestions).text);
}

static bool find_elsewhere(struct search *search, struct error *error) {
    struct annotation_matches *matches = search->matches;
    if (!find_on_disk(search, false, error))
        return false;
    if (matches->numbers.count)
        return true;
    if (!find_stored_hosts(search, error) || !find_on_disk(search, true, error))
        return false;
    matches->is_inlined = matches->numbers.count;
    return matches->is_inlined || explain_absence(search, error);
}

bool annotation_find(struct annotation_matches *matches, const struct trace *trace,
                     const char *pattern, struct error *error) {
    *matches = (struct annotation_matches){0};
    for (uint32_t number = 0; number < trace->blocks.count; number++) {
        const char *name = function_code_block_name(trace, &trace->blocks.items[number]);
        if (name && fits(pattern, name))
            ARRAY_PUSH(matches->numbers, number);
    }
    struct search search = {
        .matches = matches,
        .trace = trace,
        .suggestions.wanted = pattern,
        .fitting = allocate_zeroed(trace->strings.count, sizeof *search.fitting),
        .is_covered = allocate_zeroed(trace->locations.count, sizeof *search.is_covered),
    };
    mark_fitting(&search);
    if (matches->numbers.count)
        matches->unstored = count_unstored(&search);
    bool is_found = matches->numbers.count || find_elsewhere(&search, error);
    free(search.fitting);
    free(search.is_covered);
    return is_found;
}
