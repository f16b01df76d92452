// The builder's texts, frames, stacks, threads and units.
#include "formats/import_state.h"

#include <xxhash.h>

void import_tables_start(struct import *import) {
    ARRAY_EXTEND(import->depths, 1);
}

trace_string import_string(struct import *import, struct slice text) {
    return interner_add_bytes(&import->strings, text.text, text.length);
}

void import_set_command(struct import *import, struct slice command) {
    if (command.length)
        ARRAY_PUSH(import->trace->properties,
                   {.name = import_string(import, slice_of(PROPERTY_COMMAND)),
                    .text = import_string(import, command)});
}

static uint32_t find_module(struct import *import, struct slice path) {
    trace_string text = import_string(import, path);
    uint32_t module = (uint32_t)map_get(&import->modules, text);
    if (text && !module) {
        module = (uint32_t)import->trace->modules.count;
        ARRAY_PUSH(import->trace->modules, {.id = module, .path = text});
        map_put(&import->modules, text, module);
    }
    return module;
}

// Each location has one frame, with the same number.
static uint32_t find_location(struct import *import, struct trace_frame frame, uint32_t module) {
    struct trace *trace = import->trace;
    uint64_t key = XXH3_64bits_withSeed(&frame, sizeof frame, module);
    for (; (frame.location = (uint32_t)map_get(&import->locations, key)); key++)
        if (memcmp(&trace->frames.items[frame.location], &frame, sizeof frame) == 0 &&
            trace->locations.items[frame.location].module == module)
            return frame.location;
    frame.location = (uint32_t)trace->locations.count;
    ARRAY_PUSH(trace->locations, {.module = module});
    ARRAY_PUSH(trace->frames, frame);
    map_put(&import->locations, key, frame.location);
    return frame.location;
}

static trace_string function_name(struct import *import, struct slice name) {
    trace_string text = import_string(import, name);
    return text ? text : import_string(import, slice_of(MARKER_UNKNOWN));
}

uint32_t import_frame(struct import *import, const struct import_frame *frame) {
    struct trace_frame row = {.line = frame->line, .type = frame->type};
    row.function = function_name(import, frame->function);
    row.file = import_string(import, frame->file);
    return find_location(import, row, find_module(import, frame->module));
}

uint32_t import_named_frame(struct import *import, struct slice name, enum trace_frame_type type) {
    trace_string function = function_name(import, name);
    ARRAY_EXTEND(import->bare_frames, function + 1);
    struct import_bare_frame *known = &import->bare_frames.items[function];
    if (!known->location || known->type != type) {
        struct trace_frame frame = {.function = function, .type = type};
        *known = (struct import_bare_frame){find_location(import, frame, 0), type};
    }
    return known->location;
}

static uint32_t add_stack(struct import *import, uint32_t parent, uint32_t location) {
    uint32_t depth = import->depths.items[parent];
    if (depth == IMPORT_DEEPEST_STACK) {
        input_stop(import->input, "%s has a stack of more than %s frames, which is the limit",
                   import->trace->name, quantity_format(IMPORT_DEEPEST_STACK, QUANTITY_COUNT).text);
        return parent;
    }
    uint32_t stack = (uint32_t)import->depths.count;
    if (stack > IMPORT_MOST_STACKS) {
        input_stop(import->input, "the call tree of %s has more than %s frames, which is the limit",
                   import->trace->name, quantity_format(IMPORT_MOST_STACKS, QUANTITY_COUNT).text);
        return parent;
    }
    if (stack != parent + 1)
        map_put(&import->stacks, map_pair(parent, location), stack);
    ARRAY_PUSH(import->depths, depth + 1);
    ARRAY_PUSH(import->trace->stacks, {parent, location});
    return stack;
}

// Most stacks are made right after their parents, and these need no place in the map.
uint32_t import_stack(struct import *import, uint32_t parent, uint32_t location) {
    const struct trace *trace = import->trace;
    if (parent + 1 == trace->stacks.count)
        return add_stack(import, parent, location);
    struct trace_stack next = trace->stacks.items[parent + 1];
    if (next.parent == parent && next.location == location)
        return parent + 1;
    uint32_t stack = (uint32_t)map_get(&import->stacks, map_pair(parent, location));
    return stack ? stack : add_stack(import, parent, location);
}

static uint32_t add_unit(struct trace *trace, struct trace_unit unit) {
    unit.id = (uint32_t)trace->units.count;
    ARRAY_PUSH(trace->units, unit);
    return unit.id;
}

static uint32_t add_context(struct trace *trace, struct trace_context context) {
    ARRAY_PUSH(trace->contexts, context);
    return (uint32_t)trace->contexts.count - 1;
}

static uint32_t find_process_unit(struct import *import, uint32_t pid) {
    struct trace *trace = import->trace;
    uint32_t unit = (uint32_t)map_get(&import->processes, pid);
    if (!unit) {
        uint32_t process = (uint32_t)trace->processes.count;
        ARRAY_PUSH(trace->processes, {.id = process, .pid = pid});
        unit = add_unit(trace, (struct trace_unit){.kind = UNIT_PROCESS, .process = process});
        map_put(&import->processes, pid, unit);
    }
    return unit;
}

uint32_t import_thread(struct import *import, const struct import_thread *thread) {
    struct trace *trace = import->trace;
    uint64_t key = map_pair(thread->pid, thread->tid);
    uint32_t context = (uint32_t)map_get(&import->threads, key);
    if (!context) {
        uint32_t unit = find_process_unit(import, thread->pid);
        uint32_t id = (uint32_t)trace->threads.count;
        ARRAY_PUSH(trace->threads, {id, trace->units.items[unit].process, thread->tid, 0});
        context = add_context(trace, (struct trace_context){.thread = id, .unit = unit});
        map_put(&import->threads, key, context);
    }
    struct trace_thread *row = &trace->threads.items[trace->contexts.items[context].thread];
    if (thread->name.length)
        row->name = import_string(import, thread->name);
    if (thread->process_name.length)
        trace->processes.items[row->process].name = import_string(import, thread->process_name);
    return context;
}

static uint32_t or_any_thread(struct import *import, uint32_t context) {
    return context ? context : import_thread(import, &(struct import_thread){0});
}

uint32_t import_unit(struct import *import, uint32_t thread_context, struct slice name) {
    struct trace *trace = import->trace;
    thread_context = or_any_thread(import, thread_context);
    struct trace_context thread = trace->contexts.items[thread_context];
    struct trace_unit row = {.kind = UNIT_COMPILATION,
                             .process = trace->threads.items[thread.thread].process,
                             .parent = thread.unit,
                             .name = import_string(import, name)};
    uint32_t unit = (uint32_t)map_get(&import->units, map_pair(row.process, row.name));
    if (!unit) {
        unit = add_unit(trace, row);
        map_put(&import->units, map_pair(row.process, row.name), unit);
    }
    uint32_t context = (uint32_t)map_get(&import->unit_contexts, map_pair(thread_context, unit));
    if (!context) {
        context =
            add_context(trace, (struct trace_context){thread.thread, unit, 0, thread_context});
        map_put(&import->unit_contexts, map_pair(thread_context, unit), context);
    }
    return context;
}

uint32_t import_scope_context(struct import *import, uint32_t context, uint32_t stack) {
    struct trace *trace = import->trace;
    uint32_t root = or_any_thread(import, context);
    ARRAY(uint32_t) pending = {0}; // stacks without a context yet, innermost first
    while (stack &&
           !(context = (uint32_t)map_get(&import->scope_contexts, map_pair(root, stack)))) {
        ARRAY_PUSH(pending, stack);
        stack = trace->stacks.items[stack].parent;
    }
    context = stack ? context : root;
    while (pending.count) {
        struct trace_context row = trace->contexts.items[root];
        row.scope = pending.items[--pending.count];
        row.parent = context;
        context = add_context(trace, row);
        map_put(&import->scope_contexts, map_pair(root, row.scope), context);
    }
    free(pending.items);
    return context;
}

// A process without a name of its own goes by that of its first thread. Threads whose pid is not
// known need not be of one program, so none of them speaks for the others.
static void name_processes(struct import *import) {
    struct trace *trace = import->trace;
    size_t without_pid = 0;
    for (size_t row = 1; row < trace->threads.count; row++)
        without_pid += !trace->processes.items[trace->threads.items[row].process].pid;
    for (size_t row = 1; row < trace->threads.count; row++) {
        const struct trace_thread *thread = &trace->threads.items[row];
        struct trace_process *process = &trace->processes.items[thread->process];
        if (!process->name)
            process->name = process->pid || without_pid == 1
                                ? thread->name
                                : import_string(import, slice_of(MARKER_UNKNOWN));
    }
    ARRAY_EACH (unit, trace->units)
        if (unit->kind == UNIT_PROCESS)
            unit->name = trace->processes.items[unit->process].name;
}

void import_tables_finish(struct import *import) {
    struct trace *trace = import->trace;
    name_processes(import);
    ARRAY_EACH (text, import->strings.texts)
        ARRAY_PUSH(trace->strings, *text);
    trace->text = import->strings.arena;
    import->strings.arena = (struct arena){0};

    interner_clear(&import->strings);
    free(import->bare_frames.items);
    free(import->depths.items);
    struct map *maps[] = {&import->locations,     &import->modules,       &import->stacks,
                          &import->processes,     &import->threads,       &import->units,
                          &import->unit_contexts, &import->scope_contexts};
    for (size_t index = 0; index < COUNT_OF(maps); index++)
        map_clear(maps[index]);
}
