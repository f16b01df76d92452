// The columns that say where a row happened. Each is worked out only if the query reads it.
#include "sql/scan.h"

#include <stdio.h>

enum {
    PATH_CACHE_SIZE = 64 << 20
};

enum code_column {
    CODE_FUNCTION,
    CODE_FILE,
    CODE_LINE,
    CODE_MODULE,
    CODE_SITE,
    CODE_LEAF,
    CODE_STACK,
    CODE_FUNCTIONS,
    CODE_STACK_ID,
    CODE_END
};

static const struct sql_column code_columns[] = {
    [CODE_FUNCTION] = {"function", SQL_TEXT, .help = "the innermost of your own, as in wick top"},
    [CODE_FILE] = {"file", SQL_TEXT, .help = "the path of its source"},
    [CODE_LINE] = {"line", SQL_INTEGER, .help = "the line in that"},
    [CODE_MODULE] = {"module", SQL_TEXT, .help = "the path of its executable or library"},
    [CODE_SITE] = {"site", SQL_TEXT, .help = "parse.c:12, or the function if it has no line"},
    [CODE_LEAF] = {"leaf", SQL_TEXT, .help = "the innermost function, whoever's it is"},
    [CODE_STACK] = {"stack", SQL_TEXT, .help = "folded: main;parse;lex",
                    .formula = "trim(functions, ';')"},
    [CODE_FUNCTIONS] = {"functions", SQL_TEXT, .help = "the same for searching: ;main;parse;lex;"},
    [CODE_STACK_ID] = {"stack_id", SQL_INTEGER, .help = "in stacks"},
    [CODE_END] = {0},
};

static const struct sql_column process_columns[] = {
    {"process", SQL_TEXT, .help = "the program's name"},
    {"pid", SQL_INTEGER, .help = "its number in the system"},
    {"process_id", SQL_INTEGER, .help = "in processes"},
    {0},
};

enum thread_column {
    THREAD_NAME,
    THREAD_TID,
    THREAD_ID,
    THREAD_UNIT,
    THREAD_UNIT_ID,
    THREAD_SCOPE,
    THREAD_SCOPES,
    THREAD_END
};

static const struct sql_column thread_columns[] = {
    [THREAD_NAME] = {"thread", SQL_TEXT, .help = "the thread's last name"},
    [THREAD_TID] = {"tid", SQL_INTEGER, .help = "its number in the system"},
    [THREAD_ID] = {"thread_id", SQL_INTEGER, .help = "in threads"},
    [THREAD_UNIT] = {"unit", SQL_TEXT, .help = "the name of the innermost unit"},
    [THREAD_UNIT_ID] = {"unit_id", SQL_INTEGER, .help = "in units"},
    [THREAD_SCOPE] = {"scope", SQL_TEXT, .help = "the innermost scope"},
    [THREAD_SCOPES] = {"scopes", SQL_TEXT, .help = "all open scopes: ;optimize;inline;"},
    [THREAD_END] = {0},
};

const struct sql_shared_columns sql_groups[GROUP_COUNT] = {
    [GROUP_CODE] = {"code", code_columns},
    [GROUP_PROCESS] = {"process", process_columns},
    [GROUP_THREAD] = {"thread", thread_columns},
};

static const text_array *names_of(struct sql_source *source, uint32_t stack) {
    if (!source->namer)
        source->namer = stack_namer_make(source->trace);
    return stack_namer_names(source->namer, stack);
}

static void spell_path(byte_array *path, const text_array *names) {
    path->count = 0;
    bytes_append(path, ";", 1);
    for (size_t index = names->count; index-- > 0;) {
        size_t length = strlen(names->items[index]);
        bytes_append(path, names->items[index], length);
        for (uint8_t *next = path->items + path->count - length; length--; next++)
            *next = *next == ';' ? ':' : *next;
        bytes_append(path, ";", 1);
    }
}

// ";outer;inner;"
static struct sql_value path_of(struct sql_source *source, uint32_t stack) {
    const char *path = map_get_pointer(&source->paths_by_stack, stack);
    if (path)
        return sql_text(path);
    if (source->paths_size > PATH_CACHE_SIZE) {
        arena_clear(&source->paths);
        map_clear(&source->paths_by_stack);
        source->paths_size = 0;
    }
    spell_path(&source->scratch, names_of(source, stack));
    path = arena_copy(&source->paths, (const char *)source->scratch.items, source->scratch.count);
    source->paths_size += source->scratch.count;
    map_put(&source->paths_by_stack, stack, (uintptr_t)path);
    return sql_text(path);
}

static struct sql_value without_ends(struct sql_value path) {
    path.text++;
    path.length = path.length > 2 ? path.length - 2 : 0;
    return path;
}

static struct site site_of(struct sql_source *source, const struct sql_origin *origin) {
    struct site_finder **finder = &source->sites[origin->rule];
    if (!*finder)
        *finder = site_finder_make(source->trace, origin->rule == SITES_OF_MEMORY,
                                   origin->rule == SITES_OF_SCOPES);
    return site_finder_find(*finder, &(struct profile_entry){.context = origin->context,
                                                             .stack = origin->stack,
                                                             .label = origin->label});
}

static struct sql_value spell_site(byte_array *text, const struct site *site) {
    if (!site->line)
        return sql_text(site->function);
    size_t size = strlen(site->file) + sizeof ":4294967295";
    ARRAY_RESERVE(*text, size);
    snprintf((char *)text->items, size, "%s:%u", basename(site->file), site->line);
    return sql_text((const char *)text->items);
}

static struct sql_value code_value(struct sql_scan *scan, enum code_column column) {
    struct sql_source *source = scan->source;
    uint32_t stack = scan->origin.stack;
    if (column == CODE_STACK_ID)
        return sql_known(stack);
    if (column == CODE_FUNCTIONS)
        return path_of(source, stack);
    if (column == CODE_STACK)
        return without_ends(path_of(source, stack));
    if (column == CODE_LEAF) {
        const text_array *names = names_of(source, stack);
        return names->count ? sql_text(names->items[0]) : SQL_NONE;
    }
    struct site site = site_of(source, &scan->origin);
    switch (column) {
    case CODE_FUNCTION:
        return sql_text(site.function);
    case CODE_FILE:
        return sql_text(site.file);
    case CODE_LINE:
        return sql_known(site.line);
    case CODE_MODULE:
        return sql_text(site.module);
    default:
        return spell_site(&source->scratch, &site);
    }
}

static struct sql_value process_value(const struct sql_scan *scan, size_t column) {
    const struct trace *trace = scan->source->trace;
    uint32_t number = context_process(trace, scan->origin.context);
    const struct trace_process *process = &trace->processes.items[number];
    if (!column)
        return sql_string(scan, process->name);
    return sql_known(column == 1 ? process->pid : number);
}

static struct sql_value thread_value(struct sql_scan *scan, enum thread_column column) {
    const struct trace *trace = scan->source->trace;
    const struct trace_context *context = &trace->contexts.items[scan->origin.context];
    switch (column) {
    case THREAD_NAME:
        return sql_string(scan, trace->threads.items[context->thread].name);
    case THREAD_TID:
        return sql_known(trace->threads.items[context->thread].tid);
    case THREAD_ID:
        return sql_known(context->thread);
    case THREAD_UNIT:
        return sql_string(scan, trace->units.items[context->unit].name);
    case THREAD_UNIT_ID:
        return sql_known(context->unit);
    case THREAD_SCOPE:
        return sql_string(scan,
                          context->scope ? context_scope_name(trace, scan->origin.context) : 0);
    default:
        return path_of(scan->source, context->scope);
    }
}

struct sql_value sql_scan_value(struct sql_scan *scan, struct sql_column_place place) {
    switch (place.group) {
    case GROUP_CODE:
        return code_value(scan, place.index);
    case GROUP_PROCESS:
        return process_value(scan, place.index);
    case GROUP_THREAD:
        return thread_value(scan, place.index);
    default:
        return scan->row.values[place.index];
    }
}
