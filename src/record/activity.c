#include "record/activity.h"

#include "record/process.h"

enum {
    KEPT_CONTEXTS = 4096
};

// Fills in the context of the activity at `index`, from the one that encloses it.
static void place(struct thread *thread, size_t index) {
    struct activities *activities = &thread->activities;
    struct activity *activity = &activities->stack.items[index];
    struct trace_writer *writer = thread->process->recording->writer;
    thread_context(thread);
    struct trace_context inside = {thread->row.id, thread->process->unit.id, 0, 0};
    while (index && activities->stack.items[index - 1].is_interrupted)
        index--;
    const struct activity *outer = index ? &activities->stack.items[index - 1] : NULL;
    if (outer)
        inside = outer->inside;
    inside.parent = outer ? outer->context : thread->root_context;
    uint64_t key = map_pair(inside.parent, activity->location);
    uint64_t known = activity->location ? map_get(&activities->contexts, key) : 0;
    if (known) {
        inside.scope = (uint32_t)known;
    } else {
        inside.unit = activity->unit ? activity->unit : inside.unit;
        if (activity->location)
            inside.scope = trace_writer_stack(writer, inside.scope, activity->location);
        known = map_pair(trace_writer_row(writer, TABLE_CONTEXTS, &inside), inside.scope);
        if (activity->location)
            map_put(&activities->contexts, key, known);
    }
    activity->inside = inside;
    thread->context = activity->context = (uint32_t)(known >> 32);
}

// Spans must nest, whatever the clock does.
static uint64_t advance(struct thread *thread, uint64_t time) {
    change_writer_end_sums(thread->process->ledger.changes);
    if (time > thread->activities.time)
        thread->activities.time = time;
    return thread->activities.time;
}

static uint64_t recorded_start(const struct recording *recording, uint64_t start) {
    return start > recording->options->delay ? start : recording->options->delay;
}

// A `compile` span is also cut by the compilations inside it, so that no time is counted twice.
static void write_own_piece(struct thread *thread, struct activity *compilation, uint64_t time,
                            bool is_last) {
    struct recording *recording = thread->process->recording;
    uint64_t start = recorded_start(recording, compilation->own.start);
    if (compilation->is_muted || compilation->own.has_nested || time < start)
        return;
    struct trace_event span = {.time = start,
                               .duration = time - start,
                               .context = compilation->context,
                               .stack = compilation->stack,
                               .weight = time - start,
                               .count = is_last,
                               .label = compilation->label,
                               .amount = is_last ? compilation->own.earlier : 0};
    compilation->own.earlier += span.duration;
    trace_writer_event(recording->writer,
                       recording_kind(recording, KIND_COMPILE, "nanoseconds", SHAPE_SPAN), &span);
}

// Tells the innermost compilation, if any, that another begins or has ended inside it.
static void set_nested(struct thread *thread, bool has_nested, uint64_t time) {
    activity_stack *stack = &thread->activities.stack;
    size_t count = stack->count;
    while (count && !stack->items[count - 1].is_compilation)
        count--;
    if (!count)
        return;
    struct activity *outer = &stack->items[count - 1];
    write_own_piece(thread, outer, time, false);
    outer->own.has_nested = has_nested;
    outer->own.start = time;
}

// A task switch cuts a span into pieces. Only the last counts, and it knows how long the others
// were.
static void write_piece(struct thread *thread, struct activity *activity, uint64_t time,
                        bool is_last) {
    struct recording *recording = thread->process->recording;
    uint64_t start = recorded_start(recording, activity->start);
    if (activity->is_muted || activity->is_interrupted || time < start)
        return;
    struct trace_event span = {.time = start,
                               .duration = time - start,
                               .context = activity->context,
                               .count = is_last,
                               .amount = is_last ? activity->earlier : 0};
    activity->earlier += span.duration;
    if (recording->wall_kind)
        trace_writer_event(recording->writer, recording->wall_kind, &span);
    if (activity->is_compilation)
        write_own_piece(thread, activity, time, is_last);
    if (activity->type != ACTIVITY_COLLECTION)
        return;
    span.stack = activity->stack;
    span.weight = span.duration;
    span.label = activity->label;
    span.amount = activity->freed;
    trace_writer_event(recording->writer,
                       recording_kind(recording, KIND_GC, "nanoseconds", SHAPE_SPAN), &span);
}

void activity_begin(struct thread *thread, struct activity activity, uint64_t time) {
    activity_stack *stack = &thread->activities.stack;
    activity.start = activity.own.start = advance(thread, time);
    thread->process->has_had_scopes = true;
    activity.is_muted = thread->process->pauses;
    struct activity *outer = stack->count ? &stack->items[stack->count - 1] : NULL;
    if (outer && outer->is_phase &&
        (activity.is_phase || activity.is_compilation || activity.type == ACTIVITY_COLLECTION)) {
        write_piece(thread, outer, activity.start, false);
        outer->is_interrupted = true;
    }
    if (activity.is_compilation)
        set_nested(thread, true, activity.start);
    ARRAY_PUSH(*stack, activity);
    place(thread, stack->count - 1);
}

static void pop(struct thread *thread, uint64_t time, bool is_finished) {
    struct activities *activities = &thread->activities;
    struct activity *activity = &activities->stack.items[--activities->stack.count];
    write_piece(thread, activity, time, true);
    thread->context = activity->inside.parent;
    if (activities->stack.count && activity[-1].is_interrupted) {
        activity[-1].is_interrupted = false;
        activity[-1].start = time;
        thread->context = activity[-1].context;
    }
    if (activity->is_compilation)
        set_nested(thread, false, time);
    if (activity->type == ACTIVITY_UNIT && activity->unit)
        open_units_end(thread->process, activity->unit, time, is_finished);
    // Those of a unit that the thread has left will not come again.
    if (activity->type >= ACTIVITY_UNIT && activities->contexts.count > KEPT_CONTEXTS)
        map_clear(&activities->contexts);
}

struct activity *activity_find(const struct thread *thread, enum activity_type type) {
    const activity_stack *stack = &thread->activities.stack;
    for (size_t index = stack->count; index--;) {
        if (stack->items[index].type == type)
            return &stack->items[index];
        if (type == ACTIVITY_SCOPE ||
            (type != ACTIVITY_COLLECTION && stack->items[index].type >= ACTIVITY_UNIT))
            break;
    }
    return NULL;
}

void activity_end(struct thread *thread, enum activity_type type, uint64_t time) {
    struct process *process = thread->process;
    activity_stack *stack = &thread->activities.stack;
    const struct activity *activity = activity_find(thread, type);
    if (!activity) {
        // A forked child ends what its parent began.
        process->gaps.misuse[MISUSE_END_WITHOUT_BEGIN] += !process->is_forked || stack->count;
        return;
    }
    activity_end_at(thread, activity, time);
}

void activity_end_at(struct thread *thread, const struct activity *activity, uint64_t time) {
    activity_stack *stack = &thread->activities.stack;
    time = advance(thread, time);
    for (size_t depth = (size_t)(activity - stack->items); stack->count > depth + 1;) {
        thread->process->gaps.misuse[MISUSE_LEFT_OPEN] +=
            stack->items[stack->count - 1].type != ACTIVITY_CALL;
        pop(thread, time, false);
    }
    pop(thread, time, true);
}

const struct activity *activity_outermost_compilation(const struct thread *thread) {
    ARRAY_EACH (activity, thread->activities.stack)
        if (activity->is_compilation)
            return activity;
    return NULL;
}

uint32_t activity_unit(struct thread *thread) {
    const activity_stack *stack = &thread->activities.stack;
    thread_context(thread);
    return stack->count ? stack->items[stack->count - 1].inside.unit : thread->process->unit.id;
}

// Only tasks that have something open are kept.
static void switch_out(struct thread *thread, uint64_t time) {
    struct activities *activities = &thread->activities;
    for (size_t index = activities->stack.count; index--;)
        write_piece(thread, &activities->stack.items[index], time, false);
    if (!activities->task) {
        activities->own = activities->stack;
    } else if (activities->stack.count && !map_get(&thread->process->tasks, activities->task)) {
        activity_stack *kept = allocate_zeroed(1, sizeof *kept);
        *kept = activities->stack;
        map_put(&thread->process->tasks, activities->task, (uint64_t)kept);
    } else {
        // Two threads ran it at once, and the other's scopes stand.
        thread->process->gaps.misuse[MISUSE_LEFT_OPEN] += activities->stack.count;
        free(activities->stack.items);
    }
    activities->stack = (activity_stack){0};
}

static void restart_from(struct thread *thread, size_t first, uint64_t time) {
    for (size_t index = first; index < thread->activities.stack.count; index++) {
        struct activity *activity = &thread->activities.stack.items[index];
        activity->start = activity->own.start = time;
        place(thread, index);
    }
}

void activity_switch_task(struct thread *thread, uint64_t task, uint64_t time) {
    struct activities *activities = &thread->activities;
    if (task == activities->task)
        return;
    time = advance(thread, time);
    switch_out(thread, time);
    activities->task = task;
    activity_stack *kept =
        task ? (activity_stack *)map_remove(&thread->process->tasks, task) : NULL;
    if (kept) {
        activities->stack = *kept;
        free(kept);
    } else if (!task) {
        activities->stack = activities->own;
        activities->own = (activity_stack){0};
    }
    thread->context = thread->root_context;
    restart_from(thread, 0, time);
}

void activity_suspend(struct thread *thread, uint64_t task, uint64_t time) {
    activity_stack *stack = &thread->activities.stack;
    const struct activity *outermost = activity_outermost_compilation(thread);
    if (!outermost || !task || map_get(&thread->process->tasks, task))
        return;
    size_t first = (size_t)(outermost - stack->items);
    time = advance(thread, time);
    for (size_t index = stack->count; index-- > first;)
        write_piece(thread, &stack->items[index], time, false);
    activity_stack *kept = allocate_zeroed(1, sizeof *kept);
    for (size_t index = first; index < stack->count; index++)
        ARRAY_PUSH(*kept, stack->items[index]);
    map_put(&thread->process->tasks, task, (uint64_t)kept);
    thread->context = outermost->inside.parent;
    stack->count = first;
}

void activity_resume(struct thread *thread, uint64_t task, uint64_t time) {
    activity_stack *stack = &thread->activities.stack;
    activity_stack *kept =
        task ? (activity_stack *)map_remove(&thread->process->tasks, task) : NULL;
    if (!kept)
        return;
    size_t first = stack->count;
    ARRAY_EACH (activity, *kept)
        ARRAY_PUSH(*stack, *activity);
    free(kept->items);
    free(kept);
    restart_from(thread, first, advance(thread, time));
}

static bool end_all(struct thread *thread, uint64_t time) {
    bool had_any = false;
    ARRAY_EACH (activity, thread->activities.stack)
        had_any |= activity->type != ACTIVITY_CALL;
    while (thread->activities.stack.count)
        pop(thread, advance(thread, time), false);
    return had_any;
}

bool activity_abandon(struct thread *thread, uint64_t time) {
    struct activities *activities = &thread->activities;
    bool had_any = end_all(thread, time);
    activity_switch_task(thread, 0, time);
    had_any |= end_all(thread, time);
    free(activities->stack.items);
    map_clear(&activities->contexts);
    *activities = (struct activities){.time = activities->time};
    return had_any;
}

void activity_abandon_tasks(struct process *process) {
    ARRAY(uint64_t) tasks = {0};
    MAP_EACH (entry, process->tasks)
        ARRAY_PUSH(tasks, entry->key);
    // Any thread will do for the empty last pieces, which make the spans count.
    ARRAY_EACH (task, tasks) {
        activity_switch_task(process->threads.items[0], *task, process->unit.end);
        activity_abandon(process->threads.items[0], process->unit.end);
    }
    free(tasks.items);
    map_clear(&process->tasks);
}
