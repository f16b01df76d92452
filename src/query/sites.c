#include "query/sites.h"

#include "query/user_code.h"

enum {
    NO_SITE = UINT32_MAX // worked out, and there is none; zero is "not yet worked out"
};

struct site_finder {
    const struct trace *trace;
    uint32_t *by_location, *by_stack;
    ARRAY(uint32_t) pending;
};

static bool is_wick(const struct trace *trace, uint32_t frame) {
    return frame != NO_SITE && trace->frames.items[frame].type == FRAME_MARKER &&
           strcmp(trace_text(trace, trace->frames.items[frame].function), MARKER_WICK) == 0;
}

static uint32_t site_of_location(struct site_finder *finder, uint32_t location) {
    const struct trace *trace = finder->trace;
    uint32_t *site = &finder->by_location[location];
    if (*site)
        return *site;
    *site = NO_SITE;
    struct trace_frame_range range = trace->frames_of[location];
    for (uint32_t frame = range.first; frame < range.first + range.count; frame++)
        if (is_wick(trace, frame) || frame_is_user_code(trace, &trace->frames.items[frame]))
            *site = frame;
    return *site;
}

static uint32_t site_of_stack(struct site_finder *finder, uint32_t leaf) {
    const struct trace *trace = finder->trace;
    uint32_t stack = leaf;
    for (; !finder->by_stack[stack]; stack = trace->stacks.items[stack].parent)
        ARRAY_PUSH(finder->pending, stack);
    uint32_t site = finder->by_stack[stack];
    while (finder->pending.count) {
        stack = finder->pending.items[--finder->pending.count];
        uint32_t own = site_of_location(finder, trace->stacks.items[stack].location);
        if (own != NO_SITE && !is_wick(trace, site))
            site = own;
        finder->by_stack[stack] = site;
    }
    if (site != NO_SITE)
        return site;
    struct trace_frame_range range = trace->frames_of[trace->stacks.items[leaf].location];
    return leaf ? range.first + range.count - 1 : 0;
}

static struct site describe(const struct profile *profile, uint32_t number,
                            const struct profile_entry *entry) {
    const struct trace *trace = profile->trace;
    const struct trace_frame *frame = &trace->frames.items[number];
    const char *function = trace_text(trace, frame->function);
    uint32_t module = trace->locations.items[frame->location].module;
    if (!*function)
        function = profile->has_scope_frames ? "[no scope]" : MARKER_UNKNOWN;
    return (struct site){.function = function,
                         .file = trace_text(trace, frame->file),
                         .module = trace_text(trace, trace->modules.items[module].path),
                         .label = trace_text(trace, entry->label),
                         .detail = trace_text(trace, entry->detail),
                         .line = frame->line,
                         .frame = number};
}

static void add_to(struct site *site, uint64_t value, uint64_t count, uint64_t amount) {
    site->value = quantity_add(site->value, value);
    site->count = quantity_add(site->count, count);
    site->amount = quantity_add(site->amount, amount);
}

static void sum_by_frame(struct sites *sites, const struct profile *profile) {
    const struct trace *trace = profile->trace;
    struct site_finder finder = {
        .trace = trace,
        .by_location = allocate_zeroed(trace->locations.count, sizeof *finder.by_location),
        .by_stack = allocate_zeroed(trace->stacks.count, sizeof *finder.by_stack),
    };
    finder.by_stack[0] = NO_SITE;
    struct map numbers = {0};
    for (size_t index = 0; index < profile->entries.count; index++) {
        const struct profile_entry *entry = &profile->entries.items[index];
        uint32_t frame = site_of_stack(&finder, entry->stack);
        uint64_t number = map_get(&numbers, map_pair(frame, entry->label));
        // The few that differ only in their detail get a row each, which sorting then merges.
        if (!number || sites->rows.items[number - 1].detail != trace_text(trace, entry->detail)) {
            ARRAY_PUSH(sites->rows, describe(profile, frame, entry));
            number = sites->rows.count;
            map_put(&numbers, map_pair(frame, entry->label), number);
        }
        add_to(&sites->rows.items[number - 1], entry->value, entry->count, entry->amount);
    }
    map_clear(&numbers);
    free(finder.by_location);
    free(finder.by_stack);
    free(finder.pending.items);
}

// A source line is one site in whichever modules it was compiled into.
static int compare_places(const void *left_site, const void *right_site) {
    const struct site *left = left_site, *right = right_site;
    int order = strcmp(left->function, right->function);
    order = order ? order : strcmp(left->file, right->file);
    order = order ? order : (left->line > right->line) - (left->line < right->line);
    order = order ? order : strcmp(left->label, right->label);
    order = order ? order : strcmp(left->detail, right->detail);
    return order || *left->file ? order : strcmp(left->module, right->module);
}

static int compare_values(const void *left_site, const void *right_site) {
    const struct site *left = left_site, *right = right_site;
    if (left->value != right->value)
        return left->value > right->value ? -1 : 1;
    return compare_places(left, right);
}

struct sites sites_make(const struct profile *profile) {
    struct sites sites = {.total = profile->total,
                          .count = profile->count,
                          .unit = profile->unit,
                          .kind = profile->kind,
                          .counted = profile->counted,
                          .has_scope_frames = profile->has_scope_frames};
    sum_by_frame(&sites, profile);
    if (!sites.rows.count)
        return sites;
    struct site *rows = sites.rows.items;
    qsort(rows, sites.rows.count, sizeof *rows, compare_places);
    size_t kept = 1;
    for (size_t index = 1; index < sites.rows.count; index++) {
        if (compare_places(&rows[kept - 1], &rows[index]) == 0)
            add_to(&rows[kept - 1], rows[index].value, rows[index].count, rows[index].amount);
        else
            rows[kept++] = rows[index];
    }
    sites.rows.count = kept;
    qsort(rows, kept, sizeof *rows, compare_values);
    return sites;
}

void sites_clear(struct sites *sites) {
    free(sites->rows.items);
    *sites = (struct sites){0};
}
