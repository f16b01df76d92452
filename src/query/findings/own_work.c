#include "query/findings/own_work.h"

#include "base/text.h"
#include "query/kinds.h"
#include "query/stacks/stacks_through.h"
#include "query/stacks/user_code.h"

static bool is_named(const struct trace *trace, const struct trace_frame *frame, const char *name) {
    return strcmp(trace_text(trace, frame->function), name) == 0;
}

static bool is_collection(const struct trace *trace, const struct trace_frame *frame) {
    return frame->type == FRAME_SCOPE && is_named(trace, frame, "GC");
}

static bool is_compiler(const struct trace *trace, const struct trace_frame *frame) {
    return frame->type == FRAME_MARKER && is_named(trace, frame, MARKER_COMPILER);
}

// Julia's GC.gc, whose name has its signature if it was not inlined.
static bool asks_to_collect(const struct trace *trace, const struct trace_frame *frame) {
    const char *function = trace_text(trace, frame->function);
    return (!strcmp(function, "gc") || text_starts_with(function, "gc(")) &&
           !strcmp(basename(trace_text(trace, frame->file)), "gcutils.jl");
}

bool *own_work_collecting_stacks(const struct trace *trace) {
    return stacks_through(trace, is_collection);
}

bool *own_work_forcing_stacks(const struct trace *trace) {
    return stacks_through(trace, asks_to_collect);
}

void own_work_drop_compilations(struct selection *selection) {
    const struct trace *trace = selection->trace;
    for (size_t row = 0; row < trace->contexts.count; row++)
        if (trace->units.items[trace->contexts.items[row].unit].kind == UNIT_COMPILATION)
            selection->contexts[row] = false;
    selection->is_everything = false;
}

void own_work_drop_collections(struct selection *selection) {
    const struct trace *trace = selection->trace;
    bool *collects = own_work_collecting_stacks(trace);
    for (size_t row = 0; row < trace->contexts.count; row++)
        if (collects[trace->contexts.items[row].scope])
            selection->contexts[row] = false;
    selection->is_everything = false;
    free(collects);
}

static void drop_compilers_entries(struct profile *profile) {
    bool *compiles = stacks_through(profile->trace, is_compiler);
    size_t kept = 0;
    profile->total = profile->count = 0;
    ARRAY_EACH (entry, profile->entries) {
        // A compilation that the compiler itself starts is still owed to the user's call.
        while (compiles[entry->stack] && strcmp(profile->kind, KIND_COMPILE) == 0)
            entry->stack = profile->trace->stacks.items[entry->stack].parent;
        if (compiles[entry->stack])
            continue;
        profile->total = quantity_add(profile->total, entry->value);
        profile->count = quantity_add(profile->count, entry->count);
        profile->entries.items[kept++] = *entry;
    }
    profile->entries.count = kept;
    free(compiles);
}

struct sites own_work_sites_of(struct profile *profile) {
    const struct trace *trace = profile->trace;
    drop_compilers_entries(profile);
    struct sites sites = sites_make(profile);
    size_t kept = 0;
    ARRAY_EACH (site, sites.rows)
        if (*site->file && frame_is_user_code(trace, &trace->frames.items[site->frame]))
            sites.rows.items[kept++] = *site;
    sites.rows.count = kept;
    return sites;
}

bool own_work_sites(struct sites *sites, const struct selection *selection, const char *kind,
                    struct error *error) {
    *sites = (struct sites){0};
    if (!kind_is_recorded(selection->trace, kind))
        return true;
    struct profile profile;
    struct query query = {.kind = kind, .frames = FRAMES_CODE};
    bool made = profile_make(&profile, selection, &query, error);
    if (made)
        *sites = own_work_sites_of(&profile);
    profile_clear(&profile);
    return made;
}
