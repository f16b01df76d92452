// The options that make up a query.
#include "cli/reading.h"

#include "formats/tracers/compat.h"
#include "query/query_words.h"

#define IN_QUERY(field) offsetof(struct reading, query.field)

const char *option_optional_number(const char *text, void *value) {
    struct optional_number *number = value;
    number->given = true;
    return option_count(text, &number->value);
}

const char *option_compat(const char *text, void *value) {
    if (compat_parse(text, value))
        return NULL;
    return "flamegraph, and after commas any of pid, tid, kernel, jit, all, addrs and striphex";
}

const char *option_columns(const char *text, void *value) {
    int choice = query_word_position(text, (const char *[]){"1", "2", NULL});
    *(unsigned *)value = (unsigned)(choice + 1);
    return choice < 0 ? "1 or 2" : NULL;
}

static const char *option_unit(const char *text, void *value) {
    return option_optional_number(text, value)
               ? "an id, which 'wick units --name GLOB' finds by name"
               : NULL;
}

static const char *option_end(const char *text, void *value) {
    struct optional_number *end = value;
    end->given = true;
    return option_duration(text, &end->value);
}

const struct command_option reading_kind_options[] = {
    {"of", 0, "KIND", "cpu (default), off-cpu, wall, alloc, peak, live, or see 'wick info'",
     option_text, IN_QUERY(kind)},
    {"weight", 0, "WEIGHT", "count, bytes or time (default: the kind's own)", query_parse_weight,
     IN_QUERY(weight)},
    {0},
};

const struct command_option reading_filter_options[] = {
    {"from", 0, "TIME", "from this time since the start, as in 1.5s or 200ms", option_duration,
     IN_QUERY(filter.from)},
    {"to", 0, "TIME", "up to this time", option_end, IN_QUERY(filter.to)},
    {"pid", 0, "PID", "one process", option_optional_number, IN_QUERY(filter.pid)},
    {"thread", 0, "THREAD", "the threads with this id or name", option_text,
     IN_QUERY(filter.thread)},
    {"unit", 0, "ID", "a unit of 'wick units', and those nested in it", option_unit,
     IN_QUERY(filter.unit)},
    {"category", 0, "NAME", "one category of memory, such as heap, or one of regions", option_text,
     IN_QUERY(filter.category)},
    {"idle", 0, NULL, "also the time that idle workers wait for work", option_flag,
     IN_QUERY(filter.idle)},
    {"measure", 0, "MEASURE", "bytes as requested (default), allocated or backing",
     query_parse_measure, IN_QUERY(measure)},
    {0},
};

const struct command_option reading_shape_options[] = {
    {"frames", 0, "FRAMES", "stacks of code or of scopes", query_parse_frames, IN_QUERY(frames)},
    {"lines", 0, NULL, "in a graph, a frame for each source line", option_flag,
     IN_QUERY(shape.lines)},
    {"reverse", 0, NULL, "in a graph, start from the innermost frames", option_flag,
     IN_QUERY(shape.reverse)},
    {"collapse-recursion", 0, NULL, "in a graph, show a function once in each stack", option_flag,
     IN_QUERY(shape.collapse_recursion)},
    {"internals", 0, NULL, "in a graph, show the frames by which Julia passes calls on",
     option_flag, IN_QUERY(shape.internals)},
    {"wakers", 0, NULL, "in a graph of off-cpu, add the stack that ended each wait", option_flag,
     IN_QUERY(shape.wakers)},
    {0},
};
