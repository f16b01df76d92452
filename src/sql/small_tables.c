// The tables that an open recording has in memory, and the units with their costs.
#include "query/kinds.h"
#include "sql/scan.h"

#define SMALL_TABLE(table, text, function, ...) \
    const struct sql_table sql_##table = {      \
        #table, text, (const struct sql_column[]){__VA_ARGS__, {0}}, .next = (function)}
#define NUMBER(name, text) \
    { name, SQL_INTEGER, .help = (text) }
#define TEXT(name, text) \
    { name, SQL_TEXT, .help = (text) }
#define ID(text) \
    { "id", SQL_INTEGER, ROLE_ID, .help = (text) }

// The next row of one of the trace's tables, or NULL.
#define NEXT_OF(scan, table)                                     \
    (++(scan)->position < (scan)->source->trace->table.count     \
         ? &(scan)->source->trace->table.items[(scan)->position] \
         : NULL)

static bool next_unit(struct sql_scan *scan) {
    struct sql_source *source = scan->source;
    if (!source->has_units) {
        source->has_units = true;
        sql_source_note(source, caveats_make(source->selection, NULL));
        if (!units_make(&source->units, source->selection, (struct unit_listing){0}, &scan->error))
            return sql_scan_fail(scan);
    }
    if (scan->position == source->units.rows.count)
        return false;
    const struct unit_row *row = &source->units.rows.items[scan->position++];
    const struct trace_unit *unit = row->unit;
    const struct unit_peak *peaks = row->peaks;
    return SQL_ROW(
        scan, sql_integer(unit->id), sql_text(unit_kind_name(unit)), sql_string(scan, unit->name),
        sql_known(unit->parent), sql_known(row->pid), sql_known(unit->process),
        sql_integer(unit->state == UNIT_FINISHED), sql_time(scan, unit->start),
        sql_time(scan, unit_wall_time(row)), sql_unsigned(row->cpu_time), sql_account(row->account),
        sql_unsigned(peaks[MEASURE_REQUESTED].bytes), sql_unsigned(peaks[MEASURE_ALLOCATED].bytes),
        sql_unsigned(peaks[MEASURE_BACKING].bytes),
        peaks[MEASURE_REQUESTED].bytes ? sql_unsigned(peaks[MEASURE_REQUESTED].time) : SQL_NONE,
        sql_unsigned(row->regions));
}

SMALL_TABLE(units, "processes and compilations, with the costs of those nested in them", next_unit,
            ID("as --unit takes it"), TEXT("kind", "process or compilation"),
            TEXT("name", "the command line, or what was compiled"),
            NUMBER("parent_id", "the unit that contains it"), NUMBER("pid", "of its process"),
            NUMBER("process_id", "in processes"),
            NUMBER("finished", "0 if it was killed or outlasted the recording, else 1"),
            NUMBER("time", "when it began"), NUMBER("duration", "its wall time"),
            NUMBER("cpu_time", "by its samples"),
            TEXT("account", "that the peaks are of: process or regions"),
            NUMBER("peak_requested", "the most bytes that it held, as asked for"),
            NUMBER("peak_allocated", "the same, as rounded"),
            NUMBER("peak_backing", "its most segments, or a process's largest resident size"),
            NUMBER("peak_time", "when it reached peak_requested"),
            NUMBER("regions", "the number that it created"));

static void release_map(void *map) {
    map_clear(map);
}

// From the last, since that one holds among equal keys.
static bool next_tag(struct sql_scan *scan) {
    const struct selection *selection = scan->source->selection;
    const struct trace *trace = selection->trace;
    struct map *seen = sql_scan_state(scan, sizeof *seen);
    while (++scan->position < trace->tags.count) {
        const struct trace_tag *tag = &trace->tags.items[trace->tags.count - scan->position];
        if (!unit_is_selected(selection, tag->unit) || map_get(seen, map_pair(tag->unit, tag->key)))
            continue;
        map_put(seen, map_pair(tag->unit, tag->key), true);
        return SQL_ROW(scan, sql_integer(tag->unit), sql_string(scan, tag->key),
                       sql_string(scan, tag->value));
    }
    return false;
}

static const struct sql_column tag_columns[] = {
    NUMBER("unit_id", "in units"),
    TEXT("key", "as the program gave it"),
    TEXT("value", "the last that it was given"),
    {0},
};

const struct sql_table sql_tags = {"tags", "what a program said about its units", tag_columns,
                                   .next = next_tag, .release = release_map};

static bool next_process(struct sql_scan *scan) {
    for (const struct trace_process *process; (process = NEXT_OF(scan, processes));)
        if (scan->source->selection->processes[scan->position])
            return SQL_ROW(scan, sql_unsigned(scan->position), sql_known(process->pid),
                           sql_string(scan, process->name), sql_known(process->parent));
    return false;
}

SMALL_TABLE(processes, "program images: exec starts a new one with the same pid", next_process,
            ID("its number in the recording"), NUMBER("pid", "its number in the system"),
            TEXT("name", "the program's"), NUMBER("parent_id", "the one that forked or ran it"));

static bool next_thread(struct sql_scan *scan) {
    const struct trace_process *processes = scan->source->trace->processes.items;
    for (const struct trace_thread *thread; (thread = NEXT_OF(scan, threads));)
        if (scan->source->selection->processes[thread->process])
            return SQL_ROW(scan, sql_unsigned(scan->position), sql_known(thread->tid),
                           sql_string(scan, thread->name),
                           sql_known(processes[thread->process].pid), sql_known(thread->process));
    return false;
}

SMALL_TABLE(threads, "the threads of those processes", next_thread,
            ID("its number in the recording"), NUMBER("tid", "its number in the system"),
            TEXT("name", "the last that it had"), NUMBER("pid", "of its process"),
            NUMBER("process_id", "in processes"));

static bool next_stack(struct sql_scan *scan) {
    const struct trace *trace = scan->source->trace;
    const struct trace_stack *stack = NEXT_OF(scan, stacks);
    if (!stack)
        return false;
    struct trace_frame_range range = trace->frames_of[stack->location];
    const struct trace_frame *frame = &trace->frames.items[range.first + range.count - 1];
    return SQL_ROW(scan, sql_unsigned(scan->position), sql_known(stack->parent),
                   sql_integer(stack->location), sql_string(scan, frame->function),
                   sql_string(scan, frame->file), sql_known(frame->line));
}

SMALL_TABLE(stacks, "the tree of all stacks: a place in code, and its callers", next_stack,
            ID("what stack_id refers to"), NUMBER("parent_id", "the stack of its callers"),
            NUMBER("location_id", "the place, whose rows in frames have the same"),
            TEXT("function", "the innermost of those frames"), TEXT("file", "its source"),
            NUMBER("line", "the line in that"));

static const char *frame_type_name(uint32_t type) {
    static const char *const names[] = {
        [FRAME_NATIVE] = "native",   [FRAME_INLINED] = "inlined", [FRAME_KERNEL] = "kernel",
        [FRAME_JIT] = "jit",         [FRAME_SCOPE] = "scope",     [FRAME_MARKER] = "marker",
        [FRAME_UNNAMED] = "unnamed", [FRAME_PROCESS] = "process"};
    return names[type < COUNT_OF(names) ? type : FRAME_NATIVE];
}

static bool next_frame(struct sql_scan *scan) {
    const struct trace *trace = scan->source->trace;
    for (const struct trace_frame *frame; (frame = NEXT_OF(scan, frames));) {
        struct trace_frame_range range = trace->frames_of[frame->location];
        if (scan->position - range.first >= range.count)
            continue; // the location was named again
        const struct trace_location *location = &trace->locations.items[frame->location];
        return SQL_ROW(scan, sql_unsigned(scan->position), sql_integer(frame->location),
                       sql_unsigned(scan->position - range.first),
                       sql_string(scan, frame->function), sql_string(scan, frame->file),
                       sql_known(frame->line), sql_text(frame_type_name(frame->type)),
                       sql_string(scan, trace->modules.items[location->module].path),
                       location->address ? sql_integer((int64_t)location->address) : SQL_NONE);
    }
    return false;
}

SMALL_TABLE(frames, "the functions at each place in code", next_frame,
            ID("its number in the recording"), NUMBER("location_id", "the place"),
            NUMBER("depth", "0 for the function, 1 for what is inlined into it, and so on"),
            TEXT("function", "its name"), TEXT("file", "its source"),
            NUMBER("line", "the line in that"),
            TEXT("type", "native, inlined, kernel, jit, scope, marker, unnamed or process"),
            TEXT("module", "the path of its executable or library"),
            NUMBER("address", "in the module; printf('%x', address) shows it"));

static void release_kinds(void *kinds) {
    free(((text_array *)kinds)->items);
}

static bool next_kind(struct sql_scan *scan) {
    const struct trace *trace = scan->source->trace;
    text_array *kinds = sql_scan_state(scan, sizeof *kinds);
    if (!scan->position)
        *kinds = kinds_list(trace);
    if (scan->position == kinds->count)
        return false;
    const char *kind = kinds->items[scan->position++];
    return SQL_ROW(scan, sql_text(kind), sql_text(quantity_unit_name(kind_unit(trace, kind))),
                   sql_text(kind_source(kind)),
                   sql_integer(kind_is_sampled(scan->source->selection, kind)));
}

static const struct sql_column kind_columns[] = {
    TEXT("name", "as --of takes it"),
    TEXT("measure", "of its values: nanoseconds, bytes or count"),
    TEXT("source", "that it comes from"),
    NUMBER("estimated", "1 if it is exact as a rule, but had to be sampled"),
    {0},
};

const struct sql_table sql_kinds = {"kinds", "what the recording can be asked for", kind_columns,
                                    .next = next_kind, .release = release_kinds};

static bool next_property(struct sql_scan *scan) {
    const struct trace *trace = scan->source->trace;
    for (const struct trace_property *property; (property = NEXT_OF(scan, properties));)
        if (property == trace_find_property(trace, trace_text(trace, property->name)))
            return SQL_ROW(scan, sql_string(scan, property->name), sql_string(scan, property->text),
                           property->text ? sql_known(property->number)
                                          : sql_unsigned(property->number));
    if (scan->position == trace->properties.count)
        return SQL_ROW(scan, sql_text("duration_ns"), SQL_NONE, sql_time(scan, trace->end_time));
    return scan->position == trace->properties.count + 1 &&
           SQL_ROW(scan, sql_text("complete"), SQL_NONE, sql_integer(trace->complete));
}

SMALL_TABLE(properties, "facts about the whole recording", next_property,
            TEXT("name", "command, duration_ns, complete, exit_status and others"),
            TEXT("text", "its value, if that is text"), NUMBER("number", "or if it is a number"));

static bool next_gap(struct sql_scan *scan) {
    static const char *const types[] = {[GAP_NOTE] = "note",
                                        [GAP_LOST] = "lost",
                                        [GAP_TRUNCATED] = "truncated",
                                        [GAP_UNMATCHED_FREE] = "unmatched-free",
                                        [GAP_MISSED_FREE] = "missed-free",
                                        [GAP_MISUSE] = "misuse",
                                        [GAP_SAMPLED] = "sampled"};
    for (const struct trace_gap *gap; (gap = NEXT_OF(scan, gaps));)
        if (!gap->process || scan->source->selection->processes[gap->process])
            return SQL_ROW(scan,
                           sql_text(types[gap->type < COUNT_OF(types) ? gap->type : GAP_NOTE]),
                           sql_string(scan, gap->source), sql_known(gap->process),
                           sql_unsigned(gap->count), sql_string(scan, gap->text));
    return false;
}

SMALL_TABLE(gaps, "what the recording lacks, in numbers", next_gap,
            TEXT("type", "lost, truncated, unmatched-free, missed-free, misuse, sampled or note"),
            TEXT("source", "that it touches; NULL for all"),
            NUMBER("process_id", "that it touches; NULL for all"),
            NUMBER("count", "which adds up over rows"), TEXT("text", "what is known of it"));

static bool next_caveat(struct sql_scan *scan) {
    struct sql_source *source = scan->source;
    if (!scan->position)
        sql_source_note(source, caveats_make(source->selection, NULL));
    if (scan->position == source->caveats.lines.texts.count)
        return false;
    const char *text = source->caveats.lines.texts.items[scan->position++];
    return SQL_ROW(scan, sql_text(text));
}

SMALL_TABLE(caveats, "the same in sentences, as views print them", next_caveat,
            TEXT("text", "one sentence"));
