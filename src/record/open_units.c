#include "record/open_units.h"

#include "record/process.h"

enum {
    DEEPEST_UNIT = 256 // a reader adds each change of memory to every unit around it
};

static void nest(struct process *process, struct open_unit *unit) {
    const struct open_unit *outer = map_get_pointer(&process->units.by_id, unit->row.parent);
    unit->depth = outer ? outer->depth + 1 : 1;
    if (!outer || unit->depth <= DEEPEST_UNIT)
        return;
    unit->depth = outer->depth;
    unit->row.parent = outer->row.parent;
    recording_note(process->recording, 0,
                   "units nested over %d deep are not counted toward those beyond that depth; is a "
                   "wick_unit_end missing?",
                   DEEPEST_UNIT);
}

uint32_t open_units_begin(struct process *process, trace_string name, uint32_t parent,
                          uint64_t time) {
    struct open_unit *unit = allocate_zeroed(1, sizeof *unit);
    unit->row = (struct trace_unit){.kind = UNIT_COMPILATION,
                                    .process = process->row.id,
                                    .parent = parent,
                                    .name = name,
                                    .start = time,
                                    .end = time};
    nest(process, unit);
    unit->row.id = trace_writer_row(process->recording->writer, TABLE_UNITS, &unit->row);
    map_put(&process->units.by_id, unit->row.id, (uint64_t)unit);
    process->recording->totals->compilations++;
    return unit->row.id;
}

static void close_unit(struct process *process, struct open_unit *unit, uint64_t time,
                       bool is_finished) {
    unit->row.end = time;
    unit->row.state = is_finished ? UNIT_FINISHED : UNIT_UNFINISHED;
    trace_writer_row(process->recording->writer, TABLE_UNITS, &unit->row);
    ARRAY_EACH (handle, unit->handles)
        map_remove(&process->units.by_handle, *handle);
    free(unit->handles.items);
    charges_clear(&unit->backing);
    free(unit);
}

void open_units_end(struct process *process, uint32_t id, uint64_t time, bool is_finished) {
    struct open_unit *unit = (struct open_unit *)map_remove(&process->units.by_id, id);
    // The backing of a unit that was cut short was never given back.
    if (is_finished && unit->backing.parts.count) {
        change_writer_set_time(process->ledger.changes, time);
        charges_release(&unit->backing, &process->ledger, 0);
    }
    close_unit(process, unit, time, is_finished);
}

void open_units_clear(struct process *process) {
    MAP_EACH (entry, process->units.by_id)
        close_unit(process, (struct open_unit *)entry->value, process->unit.end, false);
    map_clear(&process->units.by_id);
    map_clear(&process->units.by_handle);
    charges_clear(&process->units.process_backing);
}

void open_units_add_handle(struct process *process, uint32_t id, uint64_t handle) {
    struct open_unit *unit = map_get_pointer(&process->units.by_id, id);
    if (unit)
        ARRAY_PUSH(unit->handles, handle);
    if (unit || id == process->unit.id)
        map_put(&process->units.by_handle, handle, id);
}

struct charges *open_units_backing(struct process *process, uint32_t id) {
    struct open_unit *unit = map_get_pointer(&process->units.by_id, id);
    return unit ? &unit->backing : id == process->unit.id ? &process->units.process_backing : NULL;
}
