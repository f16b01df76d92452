#include "record/instructions/copy_catalog.h"

#include "record/instructions/copy_list.h"
#include "wire/copies.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum {
    MAX_NOTES = 200000 // a target could otherwise send reasons without end
};

// Beyond those that no patch may touch: see function_choice.c. The patterns are extended globs.
static const struct {
    const char *name, *reason;
} libc_hazards[] = {
    {"*@(clone|clone3|vfork|_Fork)|syscall",
     "a new thread or process starts inside it, with its parent's counters"},
    {"*@(fflush|getauxval|pthread_key_create|register_atfork|cxa_finalize)",
     "wick's agent calls it too, which would add to its counts"},
    {"__run_p*fork_handlers|__nptl_deallocate_tsd",
     "it runs the handlers of wick's agent too, which would add to its counts"},
    {"?(__)?(f)execve?(at)", "wick patches it to follow new programs"},
    {"*arch_prctl", "it sets the register that the counters need"},
};

struct copy_catalog *copy_catalog_create(struct recording *recording) {
    struct copy_catalog *catalog = allocate_zeroed(1, sizeof *catalog);
    catalog->recording = recording;
    catalog->has_matched = allocate_zeroed(recording->options->counted.count, sizeof(bool));
    catalog->has_begun = !recording->options->delay;
    recording_add_source(recording, SOURCE_INSTRUCTIONS,
                         "exact counts, from a copy of each chosen function");
    catalog->instructions_kind = recording_kind(recording, KIND_INSTRUCTIONS, "count", SHAPE_EVENT);
    catalog->jumps_kind = recording_kind(recording, KIND_JUMPS, "count", SHAPE_EVENT);
    return catalog;
}

void copy_catalog_destroy(struct copy_catalog *catalog) {
    if (!catalog)
        return;
    ARRAY_EACH (function, catalog->functions) {
        counting_copy_free(&function->copy);
        free(function->name);
    }
    ARRAY_EACH (copies, catalog->modules) {
        function_choice_clear(&(*copies)->answer);
        free(*copies);
    }
    free(catalog->functions.items);
    free(catalog->modules.items);
    free(catalog->has_matched);
    map_clear(&catalog->by_module);
    interner_clear(&catalog->notes);
    free(catalog);
}

void copy_catalog_note(struct copy_catalog *catalog, const char *name, const char *format, ...) {
    char text[2 * WIRE_MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *note = allocate_format("%s: %s", name, text);
    size_t known = catalog->notes.texts.count;
    if (known == MAX_NOTES)
        recording_note(catalog->recording, SOURCE_INSTRUCTIONS,
                       "more functions are not counted, or not exactly, than are listed here");
    else if (interner_add(&catalog->notes, note) > known)
        recording_remark(catalog->recording, SOURCE_INSTRUCTIONS, note);
    free(note);
}

static const char *find_hazard(const struct module *module, const char *name) {
    const char *reason = NULL;
    bool is_libc = fnmatch("libc.so*", basename(module->path), 0) == 0;
    for (size_t row = 0; is_libc && !reason && row < COUNT_OF(libc_hazards); row++) {
        char *alternatives = allocate_format("@(%s)", libc_hazards[row].name);
        if (fnmatch(alternatives, name, FNM_EXTMATCH) == 0)
            reason = libc_hazards[row].reason;
        free(alternatives);
    }
    return reason;
}

// Returns NULL, or the reason for a refusal.
static const char *add_function(struct copy_catalog *catalog, struct relocator *relocator,
                                struct counted_function function) {
    const char *refusal = find_hazard(function.module, function.name);
    if (!refusal)
        refusal = counting_copy_make(relocator, function.address, function.size,
                                     catalog->counter_count, &function.copy);
    if (refusal)
        return refusal;
    if (function.copy.counter_count > WIRE_COPY_COUNTERS - catalog->counter_count) {
        counting_copy_free(&function.copy);
        return "the chosen functions need more than 2 million counters; choose fewer";
    }
    function.counters_end = catalog->counter_count += function.copy.counter_count;
    function.name = allocate_copy(function.name);
    ARRAY_PUSH(catalog->functions, function);
    return NULL;
}

static void add_functions(struct copy_catalog *catalog, struct module *module,
                          const struct function_choice *choice, int socket) {
    time_t last_sign = 0;
    struct relocator *relocator = relocator_create(module->image);
    const struct wire_function *chosen = (const struct wire_function *)choice->list.items;
    for (size_t left = choice->count; left; left--, chosen++) {
        if (time(NULL) != last_sign) {
            last_sign = time(NULL);
            send(socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
        }
        char *name = (char *)choice->list.items + chosen->symbol;
        const char *refusal = add_function(
            catalog, relocator,
            (struct counted_function){
                .name = name, .module = module, .address = chosen->address, .size = chosen->size});
        if (refusal)
            copy_catalog_note(catalog, name, "not counted: %s", refusal);
    }
    relocator_destroy(relocator);
}

static void make_copies(struct copy_catalog *catalog, struct module_copies *copies, int socket) {
    struct function_choice choice = function_choice_make(&catalog->recording->options->counted,
                                                         catalog->has_matched, copies->module);
    copies->has_match = choice.count || choice.refusals.count;
    ARRAY_EACH (refusal, choice.refusals)
        copy_catalog_note(catalog, refusal->name, "not counted: %s", refusal->reason);
    size_t first = catalog->functions.count;
    if (choice.count)
        add_functions(catalog, copies->module, &choice, socket);
    function_choice_clear(&choice);
    copies->answer.count = catalog->functions.count - first;
    if (copies->answer.count)
        copies->answer.list = copy_list_make(catalog, first);
}

const struct function_choice *copy_catalog_answer(struct copy_catalog *catalog,
                                                  struct module *module, int socket) {
    struct module_copies *copies = map_get_pointer(&catalog->by_module, (uint64_t)module);
    if (copies)
        return &copies->answer;
    copies = allocate_zeroed(1, sizeof *copies);
    copies->module = module;
    map_put(&catalog->by_module, (uint64_t)module, (uint64_t)copies);
    ARRAY_PUSH(catalog->modules, copies);
    if (!module->is_agent)
        make_copies(catalog, copies, socket);
    return &copies->answer;
}

const struct wire_copies *copy_catalog_list(const struct copy_catalog *catalog,
                                            const struct module *module) {
    const struct module_copies *copies = map_get_pointer(&catalog->by_module, (uint64_t)module);
    return copies ? (const struct wire_copies *)copies->answer.list.items : NULL;
}
