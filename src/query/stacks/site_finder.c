#include "query/stacks/site_finder.h"

#include "query/stacks/frame_roles.h"
#include "query/stacks/user_code.h"

struct site_verdict {
    uint32_t frame;           // or zero if there is no site
    uint32_t frame_in_script; // of a location: its site if a script called it
    bool is_in_script;        // whether it has a script's own function
    bool is_known;
    bool is_final; // nothing that it calls can be the site
    bool is_weak;  // it is the site only where no caller is
    // Whether it ends in Julia's own code, or in a C library which that called, such as GMP.
    bool is_in_julia;
};

struct site_finder {
    const struct trace *trace;
    bool is_memory, has_scope_frames, keeps_scopes;
    struct site_verdict *by_location, *by_stack;
    ARRAY(uint32_t) pending;
};

static bool is_final_marker(const struct trace *trace, const struct trace_frame *frame) {
    const char *function = trace_text(trace, frame->function);
    return frame->type == FRAME_MARKER &&
           (strcmp(function, MARKER_WICK) == 0 || strcmp(function, MARKER_COMPILER) == 0);
}

static struct site_verdict site_of_location(struct site_finder *finder, uint32_t location) {
    const struct trace *trace = finder->trace;
    struct site_verdict *site = &finder->by_location[location];
    if (site->is_known)
        return *site;
    site->is_known = true;
    struct trace_frame_range range = trace->frames_of[location];
    for (uint32_t row = range.first; row < range.first + range.count && !site->is_final; row++) {
        const struct trace_frame *frame = &trace->frames.items[row];
        site->is_in_julia = julia_frame_role(trace, frame) != JULIA_NONE;
        site->is_weak |= julia_frame_is_evaluated(trace, frame);
        if (is_final_marker(trace, frame))
            *site = (struct site_verdict){.frame = row, .is_known = true, .is_final = true};
        else if (finder->is_memory && frame_is_allocation_wrapper(trace, frame))
            site->is_final = true;
        else if (frame_is_user_code(trace, frame))
            site->frame = row;
        if (site->frame == row && (site->is_final || !frame_is_of_engine(trace, frame)))
            site->frame_in_script = row;
    }
    site->is_in_script = site->frame_in_script && location_is_listed(trace, location);
    return *site;
}

static void add_callee(struct site_finder *finder, struct site_verdict *site, uint32_t stack) {
    const struct trace *trace = finder->trace;
    uint32_t location = trace->stacks.items[stack].location,
             first = trace->frames_of[location].first;
    struct site_verdict own = site_of_location(finder, location);
    uint32_t type = trace->frames.items[first].type;
    site->is_final = own.is_final;
    if (site->is_in_julia && (type == FRAME_NATIVE || type == FRAME_UNNAMED))
        return;
    site->is_in_julia = own.is_in_julia;
    site->is_in_script |= own.is_in_script;
    if (site->is_in_script)
        own.frame = own.frame_in_script;
    if (own.frame == first &&
        ((own.is_weak && site->frame) || julia_stack_has_stray_line(trace, stack)))
        return;
    if (own.frame)
        site->frame = own.frame;
}

uint32_t site_innermost_frame(const struct trace *trace, uint32_t stack) {
    struct trace_frame_range range = trace->frames_of[trace->stacks.items[stack].location];
    return stack ? range.first + range.count - 1 : 0;
}

static uint32_t site_of_stack(struct site_finder *finder, uint32_t leaf) {
    const struct trace *trace = finder->trace;
    if (trace_is_imported(trace)) // too little is known of its frames to tell whose code they are
        return leaf ? trace->frames_of[trace->stacks.items[leaf].location].first : 0;
    uint32_t stack = leaf;
    for (; !finder->by_stack[stack].is_known; stack = trace->stacks.items[stack].parent)
        ARRAY_PUSH(finder->pending, stack);
    struct site_verdict site = finder->by_stack[stack];
    while (finder->pending.count) {
        stack = finder->pending.items[--finder->pending.count];
        if (!site.is_final)
            add_callee(finder, &site, stack);
        finder->by_stack[stack] = site;
    }
    return site.frame ? site.frame : site_innermost_frame(trace, leaf);
}

// An object's constructor is where its type is defined, which says nothing of who wanted it.
static uint32_t outside_constructor(const struct trace *trace, uint32_t site, trace_string type) {
    const struct trace_frame *frames = trace->frames.items;
    if (!type || frames[site].type != FRAME_INLINED)
        return site;
    const char *name = trace_text(trace, type);
    size_t length = strcspn(name, "{");
    for (uint32_t row = site + 1; row-- > trace->frames_of[frames[site].location].first;) {
        const char *function = trace_text(trace, frames[row].function);
        if ((strncmp(function, name, length) != 0 || function[length]) &&
            frame_is_user_code(trace, &frames[row]))
            return row;
    }
    return site;
}

// An interpreter without source lines says less than the script's function that it was running.
static uint32_t outside_interpreter(const struct site_finder *finder, uint32_t site,
                                    uint32_t context) {
    const struct trace *trace = finder->trace;
    const struct trace_frame *frame = &trace->frames.items[site];
    uint32_t scope = trace->contexts.items[context].scope;
    if (!finder->keeps_scopes || !scope || frame->file || is_final_marker(trace, frame))
        return site;
    uint32_t call = trace->frames_of[trace->stacks.items[scope].location].first;
    return trace->frames.items[call].file ? call : site;
}

uint32_t site_finder_frame(struct site_finder *finder, const struct profile_entry *entry) {
    uint32_t frame =
        outside_constructor(finder->trace, site_of_stack(finder, entry->stack), entry->label);
    return outside_interpreter(finder, frame, entry->context);
}

struct site site_finder_describe(const struct site_finder *finder, uint32_t number,
                                 const struct profile_entry *entry) {
    const struct trace *trace = finder->trace;
    const struct trace_frame *frame = &trace->frames.items[number];
    const char *function = trace_text(trace, frame->function);
    uint32_t module = trace->locations.items[frame->location].module;
    if (!*function)
        function = finder->has_scope_frames ? "[no scope]" : MARKER_UNKNOWN;
    return (struct site){.function = function,
                         .file = trace_text(trace, frame->file),
                         .module = trace_text(trace, trace->modules.items[module].path),
                         .label = trace_text(trace, entry->label),
                         .detail = trace_text(trace, entry->detail),
                         .line = frame->line,
                         .frame = number};
}

struct site_finder *site_finder_make(const struct trace *trace, bool is_memory,
                                     bool has_scope_frames) {
    struct site_finder *finder = allocate_zeroed(1, sizeof *finder);
    *finder = (struct site_finder){
        .trace = trace,
        .is_memory = is_memory,
        .has_scope_frames = has_scope_frames,
        .keeps_scopes = !has_scope_frames && profile_has_script_calls(trace),
        .by_location = allocate_zeroed(trace->locations.count, sizeof *finder->by_location),
        .by_stack = allocate_zeroed(trace->stacks.count, sizeof *finder->by_stack),
    };
    finder->by_stack[0].is_known = true;
    return finder;
}

struct site site_finder_find(struct site_finder *finder, const struct profile_entry *entry) {
    return site_finder_describe(finder, site_finder_frame(finder, entry), entry);
}

void site_finder_free(struct site_finder *finder) {
    if (!finder)
        return;
    free(finder->by_location);
    free(finder->by_stack);
    free(finder->pending.items);
    free(finder);
}

struct site_waker site_finder_waker(struct site_finder *finder, const struct profile_entry *entry) {
    const struct trace *trace = finder->trace;
    if (!entry->waker && !entry->detail)
        return (struct site_waker){0};
    const struct trace_frame *frame = &trace->frames.items[site_of_stack(finder, entry->waker)];
    return (struct site_waker){trace_text(trace, entry->detail), trace_text(trace, frame->function),
                               trace_text(trace, frame->file), frame->line, 0};
}
