#include "query/selection.h"

#include "base/name_list.h"
#include "base/quantity.h"
#include "base/suggest.h"
#include "query/memory/tape.h"
#include "query/summaries.h"

#include <inttypes.h>

static bool unknown_pid(const struct trace *trace, uint64_t pid, struct error *error) {
    if (trace->processes.count == 2 && !trace->processes.items[1].pid)
        return error_set(error, "%s gives no ids of processes; try --thread", trace->name);
    struct name_list known = {0};
    for (size_t row = 1; row < trace->processes.count; row++)
        name_list_add(&known, "%u (%s)", trace->processes.items[row].pid,
                      trace_text(trace, trace->processes.items[row].name));
    return error_set(error, "%s has no process %" PRIu64 "; it has %s", trace->name, pid,
                     name_list_finish(&known).text);
}

static bool select_processes(struct selection *selection, struct optional_number pid,
                             struct error *error) {
    const struct trace *trace = selection->trace;
    bool found = false;
    selection->processes[0] = !pid.given;
    for (size_t row = 1; row < trace->processes.count; row++) {
        selection->processes[row] = !pid.given || trace->processes.items[row].pid == pid.value;
        found |= selection->processes[row];
    }
    return found || !pid.given || unknown_pid(trace, pid.value, error);
}

static bool unknown_unit(const struct trace *trace, uint64_t unit, struct error *error) {
    if (trace->units.count == 1)
        return error_set(error, "%s has no unit %" PRIu64 "; it has none", trace->name, unit);
    return error_set(error, "%s has no unit %" PRIu64 "; it has 1 to %zu, which 'wick units' lists",
                     trace->name, unit, trace->units.count - 1);
}

static bool select_units(struct selection *selection, struct optional_number chosen,
                         struct error *error) {
    const struct trace *trace = selection->trace;
    if (chosen.given && (!chosen.value || chosen.value >= trace->units.count))
        return unknown_unit(trace, chosen.value, error);
    selection->units[0] = !chosen.given;
    for (size_t row = 1; row < trace->units.count; row++) {
        const struct trace_unit *unit = &trace->units.items[row];
        bool is_inside = !chosen.given || row == chosen.value || selection->units[unit->parent];
        selection->units[row] = is_inside && selection->processes[unit->process];
    }
    if (chosen.given) {
        memset(selection->processes, false, trace->processes.count);
        for (size_t row = 1; row < trace->units.count; row++)
            selection->processes[trace->units.items[row].process] |= selection->units[row];
    }
    return true;
}

static bool is_thread(const struct trace *trace, uint32_t number, const char *tid_or_name) {
    const struct trace_thread *thread = &trace->threads.items[number];
    char *end;
    uint64_t tid = strtoull(tid_or_name, &end, 10);
    return number && ((!*end && tid == thread->tid) ||
                      strcmp(trace_text(trace, thread->name), tid_or_name) == 0);
}

static bool check_thread(const struct selection *selection, const char *tid_or_name,
                         struct error *error) {
    const struct trace *trace = selection->trace;
    for (uint32_t row = 1; row < trace->threads.count; row++)
        if (is_thread(trace, row, tid_or_name))
            return true;
    struct name_list known = {0};
    struct suggestions near = {.wanted = tid_or_name};
    for (size_t row = 1; row < trace->threads.count; row++) {
        const struct trace_thread *thread = &trace->threads.items[row];
        if (!selection->processes[thread->process])
            continue;
        name_list_add(&known, "%u (%s)", thread->tid, trace_text(trace, thread->name));
        suggest_offer(&near, trace_text(trace, thread->name));
    }
    return error_set(error, "%s has no thread '%s'; it has %s%s", trace->name, tid_or_name,
                     name_list_finish(&known).text, suggest_finish(&near).text);
}

static bool select_contexts(struct selection *selection, const struct filter *filter,
                            struct error *error) {
    const struct trace *trace = selection->trace;
    if (filter->thread && !check_thread(selection, filter->thread, error))
        return false;
    bool *threads = allocate_zeroed(trace->threads.count, sizeof *threads);
    for (uint32_t row = 0; row < trace->threads.count; row++)
        threads[row] = !filter->thread || is_thread(trace, row, filter->thread);
    for (uint32_t row = 0; row < trace->contexts.count; row++) {
        const struct trace_context *context = &trace->contexts.items[row];
        selection->contexts[row] =
            selection->units[context->unit] &&
            (!filter->pid.given || selection->processes[context_process(trace, row)]) &&
            threads[context->thread];
    }
    free(threads);
    return true;
}

static bool select_named_category(struct selection *selection, const char *name,
                                  struct error *error) {
    const struct trace *trace = selection->trace;
    struct name_list known = {0};
    struct suggestions near = {.wanted = name};
    bool found = false;
    for (size_t row = 1; row < trace->categories.count; row++) {
        const struct trace_category *category = &trace->categories.items[row];
        name_list_add(&known, "%s", trace_text(trace, category->name));
        suggest_offer(&near, trace_text(trace, category->name));
        selection->categories[row] = strcmp(trace_text(trace, category->name), name) == 0;
        if (selection->categories[row] && !found)
            selection->account = category->account;
        found |= selection->categories[row];
    }
    struct name_list_text names = name_list_finish(&known);
    return found || error_set(error, "%s has no category '%s'; it has %s%s", trace->name, name,
                              names.text, suggest_finish(&near).text);
}

static bool select_categories(struct selection *selection, const char *name, struct error *error) {
    const struct trace *trace = selection->trace;
    if (name)
        return select_named_category(selection, name, error);
    memset(selection->categories, true, trace->categories.count);
    bool is_recorded[ACCOUNT_COUNT] = {0}, has_regions = false;
    const struct tape *tape = summaries_ready_tape(trace);
    for (size_t family = 1; tape && family < tape->families.count; family++)
        is_recorded[trace->categories.items[tape->families.items[family].category].account] = true;
    struct class_range classes = tape_classes_of(tape, selection);
    if (tape && !is_recorded[ACCOUNT_REGIONS])
        return true;
    for (uint32_t class = classes.first; class < classes.end && !has_regions; class ++) {
        enum trace_account account = class_account(trace, class);
        is_recorded[account] = true;
        has_regions = account == ACCOUNT_REGIONS && selection_passes_class(selection, class);
    }
    if (has_regions || (is_recorded[ACCOUNT_REGIONS] && !is_recorded[ACCOUNT_PROCESS]))
        selection->account = ACCOUNT_REGIONS;
    return true;
}

static uint64_t start_of_units(const struct selection *selection) {
    const struct trace *trace = selection->trace;
    uint64_t start = trace->end_time;
    for (size_t row = 1; row < trace->units.count; row++)
        if (selection->units[row] && trace->units.items[row].start < start)
            start = trace->units.items[row].start;
    return start;
}

static uint64_t end_of_units(const struct selection *selection) {
    const struct trace *trace = selection->trace;
    uint64_t end = 0;
    for (size_t row = 1; row < trace->units.count; row++)
        if (selection->units[row] && trace->units.items[row].end > end)
            end = trace->units.items[row].end;
    return end && end < trace->end_time ? end : trace->end_time;
}

static bool select_range(struct selection *selection, const struct filter *filter,
                         struct error *error) {
    const struct trace *trace = selection->trace;
    if (!trace_has_times(trace) && (filter->from || filter->to.given))
        return error_set(error, "%s has no times, so --from and --to cannot select a part of it",
                         trace->name);
    if (filter->from > trace->end_time)
        return error_set(error, "the range starts at %s, but %s ends at %s",
                         quantity_format_moment(filter->from).text, trace->name,
                         quantity_format_moment(trace->end_time).text);
    bool is_open = !filter->to.given || filter->to.value >= trace->end_time;
    bool is_narrowed = filter->pid.given || filter->unit.given;
    selection->from = filter->from;
    selection->to = is_open ? UINT64_MAX : filter->to.value;
    selection->start = is_narrowed ? start_of_units(selection) : 0;
    selection->end = is_narrowed ? end_of_units(selection) : trace->end_time;
    selection->reaches_end = selection->to >= selection->end;
    // What a unit does in its very last instant is part of it.
    if (!is_open && selection->to == selection->end)
        selection->to++;
    selection->is_everything = !selection->from && is_open && !is_narrowed && !filter->thread;
    return true;
}

bool selection_make(struct selection *selection, const struct trace *trace,
                    const struct filter *filter, struct error *error) {
    *selection = (struct selection){
        .trace = trace,
        .category = filter->category,
        .shown_waits = filter->idle || filter->thread ? WAIT_IDLE : WAIT_PASSIVE,
        .processes = allocate_zeroed(trace->processes.count, sizeof(bool)),
        .units = allocate_zeroed(trace->units.count, sizeof(bool)),
        .contexts = allocate_zeroed(trace->contexts.count, sizeof(bool)),
        .categories = allocate_zeroed(trace->categories.count, sizeof(bool)),
    };
    return select_processes(selection, filter->pid, error) &&
           select_units(selection, filter->unit, error) &&
           select_contexts(selection, filter, error) &&
           select_categories(selection, filter->category, error) &&
           select_range(selection, filter, error);
}

void selection_clear(struct selection *selection) {
    free(selection->processes);
    free(selection->units);
    free(selection->contexts);
    free(selection->categories);
    *selection = (struct selection){0};
}
