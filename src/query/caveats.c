#include "query/caveats.h"

#include "base/name_list.h"
#include "base/order.h"
#include "base/quantity.h"
#include "query/kinds.h"
#include "query/stacks/frame_roles.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    UNSAMPLED_PERCENT = 5,
    UNSAMPLED_NANOSECONDS = 20000000,
};

void caveats_add(struct caveats *caveats, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    interner_add(&caveats->lines, line);
}

void caveats_add_all(struct caveats *caveats, const struct caveats *more) {
    ARRAY_EACH (line, more->lines.texts)
        interner_add(&caveats->lines, *line);
}

// Misuse touches every source: it can put a cost in the wrong unit or scope, or pause it.
static bool touches(const struct selection *selection, const char *source,
                    const struct trace_gap *gap) {
    return (!gap->process || selection->processes[gap->process]) &&
           (!source || !gap->source || gap->type == GAP_MISUSE ||
            strcmp(trace_text(selection->trace, gap->source), source) == 0);
}

uint64_t caveats_count(const struct selection *selection, const char *source,
                       enum trace_gap_type type) {
    uint64_t count = 0;
    for (size_t row = 1; row < selection->trace->gaps.count; row++) {
        const struct trace_gap *gap = &selection->trace->gaps.items[row];
        if (gap->type == type && touches(selection, source, gap))
            count = quantity_add(count, gap->count);
    }
    return count;
}

// A flush writes one kind after another, and each table's block tells of the flush before.
static uint64_t last_whole_flush(const struct trace *trace) {
    uint64_t time = 0;
    ARRAY_EACH (block, trace->blocks)
        if (block->header.table < TABLE_LIMIT)
            time = block->header.last_time;
    return time;
}

void caveats_add_early_end(struct caveats *caveats, const struct trace *trace) {
    if (!trace->damage && (trace->complete || trace_is_imported(trace)))
        return;
    struct quantity_text end = quantity_format_moment(trace->end_time);
    struct quantity_text whole = quantity_format_moment(last_whole_flush(trace));
    if (trace->damage)
        caveats_add(caveats, "%s; what lies before it was salvaged, up to %s", trace->damage,
                    end.text);
    else
        caveats_add(caveats, "%s is cut off at %s: its recorder was stopped, or is still running",
                    trace->name, end.text);
    if (strcmp(whole.text, end.text) != 0)
        caveats_add(caveats, "some kinds may end as early as %s", whole.text);
}

static void add_file_state(struct caveats *caveats, const struct selection *selection) {
    const struct trace *trace = selection->trace;
    caveats_add_early_end(caveats, trace);
    const struct trace_property *delay = trace_find_property(trace, PROPERTY_DELAY);
    if (delay && delay->number)
        caveats_add(caveats, "nothing before %s was recorded (--delay)",
                    quantity_format_moment(delay->number).text);
}

// What the gaps of one type, source and text add up to.
static void add_sum(struct caveats *caveats, const struct trace *trace,
                    const struct trace_gap *sum) {
    static const char *const meanings[][2] = {
        [GAP_LOST] = {"event was lost", "events were lost"},
        [GAP_TRUNCATED] = {"stack is truncated, and starts at " MARKER_TRUNCATED,
                           "stacks are truncated, and start at " MARKER_TRUNCATED},
        [GAP_UNMATCHED_FREE] = {"free is unmatched: its block was not seen being allocated",
                                "frees are unmatched: their blocks were not seen being allocated"},
        [GAP_MISSED_FREE] = {"free was missed: its block lasts until the address is reused",
                             "frees were missed: their blocks last until the address is reused"},
        [GAP_MISUSE] = {"call of wick.h made no sense", "calls of wick.h made no sense"},
    };
    const char *source = trace_text(trace, sum->source), *text = trace_text(trace, sum->text);
    if (sum->type == GAP_NOTE || sum->type >= COUNT_OF(meanings))
        caveats_add(caveats, "%s", text);
    else if (sum->count)
        caveats_add(caveats, "%s%s%s %s%s%s%s", source, *source ? ": " : "",
                    quantity_format(sum->count, QUANTITY_COUNT).text,
                    meanings[sum->type][sum->count > 1], *text ? " (" : "", text, *text ? ")" : "");
}

static int compare_gaps(const void *left_gap, const void *right_gap) {
    const struct trace_gap *left = left_gap, *right = right_gap;
    if (left->type != right->type)
        return ORDER_OF(left->type, right->type);
    if (left->source != right->source)
        return ORDER_OF(left->source, right->source);
    return ORDER_OF(left->text, right->text);
}

static void add_gaps(struct caveats *caveats, const struct selection *selection,
                     const char *source) {
    const struct trace *trace = selection->trace;
    struct trace_gap *gaps = allocate_zeroed(trace->gaps.count, sizeof *gaps);
    size_t count = 0;
    for (size_t row = 1; row < trace->gaps.count; row++)
        if (touches(selection, source, &trace->gaps.items[row]))
            gaps[count++] = trace->gaps.items[row];
    qsort(gaps, count, sizeof *gaps, compare_gaps);
    for (size_t index = 0; index < count; index++) {
        if (index + 1 < count && compare_gaps(&gaps[index], &gaps[index + 1]) == 0)
            gaps[index + 1].count = quantity_add(gaps[index + 1].count, gaps[index].count);
        else
            add_sum(caveats, trace, &gaps[index]);
    }
    free(gaps);
}

struct caveats caveats_make(const struct selection *selection, const char *source) {
    struct caveats caveats = {0};
    add_file_state(&caveats, selection);
    add_gaps(&caveats, selection, source);
    return caveats;
}

void caveats_clear(struct caveats *caveats) {
    interner_clear(&caveats->lines);
}

uint64_t caveats_unsampled_cpu_time(const struct selection *selection, uint64_t sampled) {
    const struct trace_property *counted = trace_find_property(selection->trace, PROPERTY_CPU_TIME);
    const struct trace_property *delay = trace_find_property(selection->trace, PROPERTY_DELAY);
    if (!selection->is_everything || !counted || counted->number <= sampled ||
        (delay && delay->number))
        return 0;
    uint64_t excess = counted->number - sampled;
    return excess > UNSAMPLED_NANOSECONDS && excess > sampled / 100 * UNSAMPLED_PERCENT ? excess
                                                                                        : 0;
}

// What an imported file calls its kinds cannot be guessed.
static void add_other_kinds(struct caveats *caveats, const struct profile *profile) {
    const struct trace *trace = profile->trace;
    if (!trace_is_imported(trace) ||
        trace_find_kind(trace, profile->kind) != trace->import.default_kind)
        return;
    struct name_list list = {0};
    bool has_others = false;
    for (uint32_t row = 1; row < trace->kinds.count; row++) {
        const char *kind = trace_text(trace, trace->kinds.items[row].name);
        if (row != trace->import.default_kind && kind_is_recorded(trace, kind)) {
            name_list_add(&list, "%s", kind);
            has_others = true;
        }
    }
    struct name_list_text others = name_list_finish(&list);
    if (has_others)
        caveats_add(caveats, "this shows %s; --of shows the file's other kinds: %s", profile->kind,
                    others.text);
}

void caveats_add_unsampled(struct caveats *caveats, const struct selection *selection,
                           uint64_t sampled) {
    uint64_t missing = caveats_unsampled_cpu_time(selection, sampled);
    if (missing)
        caveats_add(caveats, "the kernel counted %s more CPU time than the samples hold",
                    quantity_format(missing, QUANTITY_NANOSECONDS).text);
}

static bool lacks_code(const struct selection *selection, const struct profile *profile) {
    bool is_of_regions = profile->is_memory ? selection->account == ACCOUNT_REGIONS
                                            : strcmp(profile->kind, KIND_REGIONS) == 0;
    ARRAY_EACH (entry, profile->entries)
        if (entry->stack)
            return false;
    return is_of_regions && !profile->has_scope_frames && profile->entries.count;
}

static struct caveats of_kind(const struct selection *selection, const char *kind,
                              const char *source) {
    struct caveats caveats = caveats_make(selection, source);
    if ((strcmp(kind, KIND_CALLS) == 0 || strcmp(kind, KIND_CONVERT) == 0 ||
         strcmp(kind, KIND_DYNAMIC_SITES) == 0) &&
        julia_was_recorded(selection->trace))
        caveats_add(&caveats, "this covers code that Julia compiled during the run, and not its "
                              "system image, package images or interpreter");
    return caveats;
}

struct caveats caveats_of_kind(const struct selection *selection, const char *kind) {
    return of_kind(selection, kind, kind_source(kind));
}

void caveats_add_idle(struct caveats *caveats, struct idle_time idle) {
    if (idle.time)
        caveats_add(caveats, "%s of idle waiting in %s thread%s is left out; --idle includes it",
                    quantity_format(idle.time, QUANTITY_NANOSECONDS).text,
                    quantity_format(idle.threads, QUANTITY_COUNT).text,
                    idle.threads == 1 ? "" : "s");
}

struct caveats caveats_of_figures(const struct selection *selection,
                                  const struct profile *profile) {
    struct caveats caveats = of_kind(selection, profile->kind, profile->source);
    if (!profile->entries.count)
        caveats_add(&caveats, "the selection has no %s of the kind %s", profile->counted,
                    profile->kind);
    caveats_add_idle(&caveats, profile->idle);
    if (strcmp(profile->kind, KIND_CPU) == 0 && !profile->weighs_count)
        caveats_add_unsampled(&caveats, selection, profile->total);
    if (lacks_code(selection, profile))
        caveats_add(&caveats,
                    "regions have stacks of code only if the source heap is recorded too");
    return caveats;
}

struct caveats caveats_of_profile(const struct selection *selection,
                                  const struct profile *profile) {
    struct caveats caveats = caveats_of_figures(selection, profile);
    add_other_kinds(&caveats, profile);
    return caveats;
}
