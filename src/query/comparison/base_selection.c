#include "query/comparison/comparison.h"

#include "query/comparison/unit_partners.h"

// The last, since a process that execs is known by what it became.
static uint32_t unit_of_pid(const struct trace *trace, uint64_t pid) {
    uint32_t found = 0;
    for (uint32_t id = 1; id < trace->units.count; id++) {
        const struct trace_unit *unit = &trace->units.items[id];
        if (unit->kind == UNIT_PROCESS && trace->processes.items[unit->process].pid == pid)
            found = id;
    }
    return found;
}

static bool find_partner(uint32_t *partner, const struct trace *base, const struct trace *current,
                         uint32_t unit, struct error *error) {
    uint32_t *partners = unit_partners_find(base, current);
    *partner = partners[unit];
    free(partners);
    return *partner || error_set(error, "%s has nothing to compare with '%s'", base->name,
                                 trace_text(current, current->units.items[unit].name));
}

bool comparison_select_base(struct selection *selection, const struct trace *base,
                            const struct trace *current, const struct filter *filter,
                            struct error *error) {
    struct filter own = *filter;
    uint32_t partner;
    *selection = (struct selection){0};
    if (filter->thread && !filter->thread[strspn(filter->thread, "0123456789")])
        return error_set(error, "a thread has another id in each run; give --thread its name");
    if (filter->unit.given) {
        if (!find_partner(&partner, base, current, (uint32_t)filter->unit.value, error))
            return false;
        own.unit.value = partner;
    }
    if (filter->pid.given) {
        if (!find_partner(&partner, base, current, unit_of_pid(current, filter->pid.value), error))
            return false;
        own.pid.value = base->processes.items[base->units.items[partner].process].pid;
    }
    return selection_make(selection, base, &own, error);
}
