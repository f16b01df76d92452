#include "query/timeline/levels.h"

#include "base/map.h"
#include "base/order.h"
#include "query/events.h"

struct setting {
    uint64_t time, value;
};

// Events come in no order, so each column remembers its latest setting.
struct level_pen {
    struct level_line line;
    struct setting *latest; // by column plus one; item 0 is of the time before the range
    bool *is_set;           // likewise
};

static struct level_pen pen_make(const char *name, const struct columns *columns) {
    return (struct level_pen){{name, allocate_zeroed(columns->count, sizeof(uint64_t)),
                               allocate_zeroed(columns->count, sizeof(uint64_t)), columns->count},
                              allocate_zeroed(columns->count + 1, sizeof(struct setting)),
                              allocate_zeroed(columns->count + 1, sizeof(bool))};
}

static void widen(struct level_pen *pen, size_t column, uint64_t value) {
    if (!pen->is_set[column + 1] || value < pen->line.low[column])
        pen->line.low[column] = value;
    if (value > pen->line.high[column])
        pen->line.high[column] = value;
}

static void pen_set(struct level_pen *pen, const struct selection *selection,
                    const struct columns *columns, struct setting setting) {
    if (setting.time >= selection->to)
        return;
    size_t slot = setting.time < columns->start ? 0 : columns_find(columns, setting.time) + 1;
    if (slot)
        widen(pen, slot - 1, setting.value);
    if (setting.time >= pen->latest[slot].time)
        pen->latest[slot] = setting;
    pen->is_set[slot] = true;
}

static struct level_line pen_finish(struct level_pen *pen, const struct columns *columns) {
    for (size_t column = 0; column < columns->count; column++) {
        if (pen->is_set[column])
            widen(pen, column, pen->latest[column].value);
        if (!pen->is_set[column + 1]) {
            pen->latest[column + 1] = pen->latest[column];
            pen->is_set[column + 1] = pen->is_set[column];
        }
        if (pen->is_set[column + 1] && column < pen->line.first)
            pen->line.first = column;
    }
    free(pen->latest);
    free(pen->is_set);
    return pen->line;
}

struct counter_drawing {
    const struct selection *selection;
    const struct columns *columns;
    ARRAY(struct level_pen) pens;
    struct map numbers; // of pens, from 1, by label
};

static void set_counter(const struct trace_event *level, void *state) {
    struct counter_drawing *drawing = state;
    uint64_t number = map_get(&drawing->numbers, level->label);
    if (!number) {
        const char *name = trace_text(drawing->selection->trace, level->label);
        ARRAY_PUSH(drawing->pens, pen_make(name, drawing->columns));
        map_put(&drawing->numbers, level->label, number = drawing->pens.count);
    }
    pen_set(&drawing->pens.items[number - 1], drawing->selection, drawing->columns,
            (struct setting){level->time, level->weight});
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const struct level_line *)left)->name,
                  ((const struct level_line *)right)->name);
}

bool levels_of_counters(struct levels *levels, const struct selection *selection,
                        const struct columns *columns, struct error *error) {
    *levels = (struct levels){0};
    struct counter_drawing drawing = {.selection = selection, .columns = columns};
    bool made = events_visit_always(selection, trace_find_kind(selection->trace, KIND_COUNTER),
                                    set_counter, &drawing, error);
    ARRAY_EACH (pen, drawing.pens)
        ARRAY_PUSH(levels->lines, pen_finish(pen, columns));
    ARRAY_SORT(levels->lines, compare_names);
    free(drawing.pens.items);
    map_clear(&drawing.numbers);
    return made;
}

struct resident_sample {
    struct setting setting;
    uint32_t process;
    bool is_end; // of the process, after which it holds nothing
};

struct resident_list {
    const struct trace *trace;
    ARRAY(struct resident_sample) samples;
};

static void list_sample(const struct trace_event *level, void *state) {
    struct resident_list *list = state;
    ARRAY_PUSH(list->samples,
               {{level->time, level->weight}, context_process(list->trace, level->context), false});
}

static int compare_samples(const void *left_sample, const void *right_sample) {
    const struct resident_sample *left = left_sample, *right = right_sample;
    if (left->setting.time != right->setting.time)
        return ORDER_OF(left->setting.time, right->setting.time);
    return (int)left->is_end - (int)right->is_end;
}

static struct level_line draw_resident(const struct resident_list *list,
                                       const struct selection *selection,
                                       const struct columns *columns) {
    struct level_pen pen = pen_make(KIND_RESIDENT, columns);
    struct resident_sample *latest = allocate_zeroed(list->trace->processes.count, sizeof *latest);
    uint64_t total = 0;
    ARRAY_EACH (sample, list->samples) {
        if (latest[sample->process].is_end)
            continue;
        total += sample->setting.value - latest[sample->process].setting.value;
        latest[sample->process] = *sample;
        pen_set(&pen, selection, columns, (struct setting){sample->setting.time, total});
    }
    free(latest);
    return pen_finish(&pen, columns);
}

bool levels_of_resident(struct levels *levels, const struct selection *selection,
                        const struct columns *columns, struct error *error) {
    *levels = (struct levels){0};
    struct resident_list list = {.trace = selection->trace};
    bool made = events_visit_always(selection, trace_find_kind(selection->trace, KIND_RESIDENT),
                                    list_sample, &list, error);
    if (list.samples.count) {
        ARRAY_EACH (unit, selection->trace->units)
            if (unit->id && unit->kind == UNIT_PROCESS)
                ARRAY_PUSH(list.samples, {{unit->end, 0}, unit->process, true});
        qsort(list.samples.items, list.samples.count, sizeof *list.samples.items, compare_samples);
        ARRAY_PUSH(levels->lines, draw_resident(&list, selection, columns));
    }
    free(list.samples.items);
    return made;
}

void levels_clear(struct levels *levels) {
    ARRAY_EACH (line, levels->lines) {
        free(line->low);
        free(line->high);
    }
    free(levels->lines.items);
    *levels = (struct levels){0};
}
