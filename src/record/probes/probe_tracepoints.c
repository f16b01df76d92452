#include "record/probes/probe_tracepoints.h"

#include "base/text.h"
#include "record/perf/tracefs.h"
#include "record/processes.h"

#include <errno.h>
#include <fnmatch.h>
#include <tracefs.h>

// The kernel reports these both to the running thread and to the one that they are about.
static const char ECHOED[] = "sched_@(waking|wakeup|wakeup_new|stat_*)";

static bool is_number(const struct tep_format_field *field) {
    return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) && field->size > 0 &&
           field->size <= 8 && !(field->size & (field->size - 1));
}

static bool is_echo(struct probe_tracepoint *tracepoint, const struct perf_sample *sample) {
    uint64_t target = tracepoint_number(tracepoint->target, sample), own = sample->thread->row.tid;
    if (!target || target == own)
        return false;
    if (map_remove(&tracepoint->echoes, own) == target)
        return true;
    PROCESSES_EACH (process, tracepoint->probe->recording)
        if (map_get(&process->threads_by_tid, target))
            map_put(&tracepoint->echoes, own, target);
    return false;
}

static void make_label(struct probe_tracepoint *tracepoint, const struct perf_sample *sample) {
    struct probe *probe = tracepoint->probe;
    probe_label_begin(&probe->label);
    for (size_t index = 0; index < tracepoint->field_count; index++) {
        struct tep_format_field *field = tracepoint->fields[index];
        const struct probe_argument *argument = &probe->spec.arguments[index];
        enum probe_format format = argument->format;
        struct uprobe_value value = {.is_known = true, .number = tracepoint_number(field, sample)};
        if (!is_number(field)) {
            format = PROBE_STRING;
            value.text = tracepoint_text(field, sample, &value.length);
        } else if (format == PROBE_DECIMAL && field->flags & TEP_FIELD_IS_POINTER) {
            format = PROBE_HEXADECIMAL;
        }
        struct operand type = {.size = (uint8_t)field->size,
                               .is_signed = field->flags & TEP_FIELD_IS_SIGNED};
        probe_label_add(&probe->label, probe->spec.has_arguments ? NULL : field->name, format,
                        &type, value);
    }
}

static void take_hit(struct hit_listener *listener, const struct hit *hit) {
    struct probe_tracepoint *tracepoint = (struct probe_tracepoint *)listener;
    if (is_echo(tracepoint, hit->sample))
        return;
    if (tracepoint->side == PROBE_END) {
        probe_end(tracepoint->probe, hit, (struct probe_frame){0});
        return;
    }
    make_label(tracepoint, hit->sample);
    probe_begin(tracepoint->probe, hit, (struct probe_frame){0});
}

static void take_loss(struct hit_listener *listener) {
    struct probe_tracepoint *tracepoint = (struct probe_tracepoint *)listener;
    map_clear(&tracepoint->echoes);
    probe_abandon_spans(tracepoint->probe, NULL);
}

static bool explain_absence(const char *group, const char *name, struct error *error) {
    char *wanted = allocate_format("%s:%s", group, name);
    struct suggestions in_group = {.wanted = name}, anywhere = {.wanted = wanted};
    struct suggestions elsewhere = {.wanted = name};
    char **groups = tracefs_event_systems(NULL);
    for (char **other = groups; other && *other; other++) {
        char **names = tracefs_system_events(NULL, *other);
        for (char **known = names; known && *known; known++) {
            char *full = allocate_format("%s:%s", *other, *known);
            suggest_offer(&anywhere, full);
            if (strcmp(*other, group) == 0)
                suggest_offer(&in_group, *known);
            else if (strcmp(*known, name) == 0)
                suggest_offer(&elsewhere, full);
            free(full);
        }
        tracefs_list_free(names);
    }
    tracefs_list_free(groups);
    const struct suggestions *best = elsewhere.count  ? &elsewhere
                                     : in_group.count ? &in_group
                                                      : &anywhere;
    error_set(error, "this kernel has no tracepoint %s%s", wanted, suggest_finish(best).text);
    free(wanted);
    return false;
}

// Newer kernels copy what a system call's pointer NAME leads to into the field __NAME_val. Of
// those, buf is what the program writes, which a recording never holds.
static struct tep_format_field *find_text(struct tep_event *event, const char *name) {
    char *copy = allocate_format("__%s_val", name);
    struct tep_format_field *field = tep_find_field(event, copy);
    free(copy);
    if (!field)
        field = tep_find_field(event, name);
    return field && !is_number(field) && strstr(field->type, "char") &&
                   strcmp(field->name, "__buf_val") != 0
               ? field
               : NULL;
}

static bool choose_field(struct probe_tracepoint *tracepoint, const struct probe_argument *argument,
                         struct error *error) {
    struct tep_event *event = tracepoint->listener.tracepoint.event;
    struct tep_format_field *field = tep_find_field(event, argument->text);
    if (!field) {
        struct name_list names = {0};
        for (field = event->format.fields; field; field = field->next)
            if (!text_starts_with(field->name, "__"))
                name_list_add(&names, "%s", field->name);
        return error_set(error, "%s has no field %s; it has %s", event->name, argument->text,
                         name_list_finish(&names).text);
    }
    if (argument->format == PROBE_STRING || !is_number(field))
        field = find_text(event, argument->text);
    tracepoint->fields[tracepoint->field_count++] = field;
    return field || error_set(error, "%s gives no text that wick records for %s", event->name,
                              argument->text);
}

static bool choose_fields(struct probe_tracepoint *tracepoint, struct error *error) {
    const struct probe_spec *spec = &tracepoint->probe->spec;
    for (size_t index = 0; index < spec->argument_count; index++)
        if (!choose_field(tracepoint, &spec->arguments[index], error))
            return false;
    for (struct tep_format_field *field = tracepoint->listener.tracepoint.event->format.fields;
         field && !spec->has_arguments && tracepoint->field_count < PROBE_MOST_ARGUMENTS;
         field = field->next)
        if (is_number(field) && !text_starts_with(field->name, "__"))
            tracepoint->fields[tracepoint->field_count++] = field;
    return true;
}

bool probe_tracepoint_open(struct probe_tracepoint *tracepoint, struct probe *probe,
                           enum probe_side side, struct error *error) {
    const char *group = probe->spec.group, *name = probe->spec.names[side];
    struct hit_listener *listener = &tracepoint->listener;
    *tracepoint =
        (struct probe_tracepoint){{SOURCE_PROBES, side == PROBE_BEGIN ? probe->spec.stack_size : 0,
                                   take_hit, .on_lost = take_loss},
                                  probe,
                                  .side = side};
    if (!tracefs_reach(error))
        return false;
    if (!hit_listener_load(listener, group, name, error))
        return errno == ENOENT && explain_absence(group, name, error);
    if (fnmatch(ECHOED, name, FNM_EXTMATCH) == 0)
        tracepoint->target = tep_find_field(listener->tracepoint.event, "pid");
    probe->is_found[side] = true;
    return (side == PROBE_END || choose_fields(tracepoint, error)) &&
           hit_listener_open(listener, probe->recording->perf, false, error);
}

void probe_tracepoint_clear(struct probe_tracepoint *tracepoint) {
    if (tracepoint->probe)
        hit_listener_clear(&tracepoint->listener, tracepoint->probe->recording);
    map_clear(&tracepoint->echoes);
}
