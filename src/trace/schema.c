#include "trace/columns.h"

#define COLUMN(row, field, coding, target) \
    { offsetof(struct row, field), sizeof(((struct row *)0)->field), coding, target }
#define NUMBER(row, field) COLUMN(row, field, CODING_PLAIN, 0)
#define RISING(row, field) COLUMN(row, field, CODING_DELTA, 0)
#define TEXT(row, field) COLUMN(row, field, CODING_PLAIN, TABLE_STRINGS)
#define ROW_OF(row, field, table) COLUMN(row, field, CODING_PLAIN, table)
#define NEARBY_ROW_OF(row, field, table) COLUMN(row, field, CODING_DELTA, table)
#define TABLE(name, row, ...)              \
    {                                      \
        name, sizeof(struct row), false, { \
            __VA_ARGS__                    \
        }                                  \
    }
#define KEYED_TABLE(name, row, ...)       \
    {                                     \
        name, sizeof(struct row), true, { \
            RISING(row, id), __VA_ARGS__  \
        }                                 \
    }

static const struct schema schemas[] = {
    [TABLE_STRINGS] = {.name = "strings", .row_size = sizeof(char *)},
    [TABLE_PROPERTIES] = TABLE("properties", trace_property, TEXT(trace_property, name),
                               TEXT(trace_property, text), NUMBER(trace_property, number)),
    [TABLE_SOURCES] =
        TABLE("sources", trace_source, TEXT(trace_source, name), TEXT(trace_source, method)),
    [TABLE_KINDS] = TABLE("kinds", trace_kind, TEXT(trace_kind, name), TEXT(trace_kind, unit),
                          NUMBER(trace_kind, shape)),
    [TABLE_CATEGORIES] = TABLE("categories", trace_category, TEXT(trace_category, name),
                               NUMBER(trace_category, account)),
    [TABLE_MODULES] =
        KEYED_TABLE("modules", trace_module, TEXT(trace_module, path), TEXT(trace_module, build_id),
                    TEXT(trace_module, debug_package), NUMBER(trace_module, flags)),
    [TABLE_LOCATIONS] =
        TABLE("locations", trace_location, ROW_OF(trace_location, module, TABLE_MODULES),
              RISING(trace_location, address)),
    [TABLE_FRAMES] =
        TABLE("frames", trace_frame, NEARBY_ROW_OF(trace_frame, location, TABLE_LOCATIONS),
              NEARBY_ROW_OF(trace_frame, function, TABLE_STRINGS), TEXT(trace_frame, file),
              NUMBER(trace_frame, line), NUMBER(trace_frame, type)),
    [TABLE_SOURCE_FILES] = TABLE("source files", trace_source_file, TEXT(trace_source_file, path),
                                 NUMBER(trace_source_file, hash)),
    [TABLE_STACKS] = TABLE("stacks", trace_stack, NEARBY_ROW_OF(trace_stack, parent, TABLE_STACKS),
                           ROW_OF(trace_stack, location, TABLE_LOCATIONS)),
    [TABLE_PROCESSES] =
        KEYED_TABLE("processes", trace_process, RISING(trace_process, pid),
                    ROW_OF(trace_process, parent, TABLE_PROCESSES), TEXT(trace_process, name)),
    [TABLE_THREADS] =
        KEYED_TABLE("threads", trace_thread, NEARBY_ROW_OF(trace_thread, process, TABLE_PROCESSES),
                    RISING(trace_thread, tid), TEXT(trace_thread, name)),
    [TABLE_UNITS] = KEYED_TABLE(
        "units", trace_unit, NUMBER(trace_unit, kind),
        NEARBY_ROW_OF(trace_unit, process, TABLE_PROCESSES),
        ROW_OF(trace_unit, parent, TABLE_UNITS), NEARBY_ROW_OF(trace_unit, name, TABLE_STRINGS),
        NUMBER(trace_unit, state), RISING(trace_unit, start), RISING(trace_unit, end)),
    [TABLE_TAGS] = TABLE("tags", trace_tag, NEARBY_ROW_OF(trace_tag, unit, TABLE_UNITS),
                         TEXT(trace_tag, key), TEXT(trace_tag, value)),
    [TABLE_CONTEXTS] = TABLE(
        "contexts", trace_context, ROW_OF(trace_context, thread, TABLE_THREADS),
        NEARBY_ROW_OF(trace_context, unit, TABLE_UNITS), ROW_OF(trace_context, scope, TABLE_STACKS),
        NEARBY_ROW_OF(trace_context, parent, TABLE_CONTEXTS)),
    [TABLE_CLASSES] =
        TABLE("classes", trace_class, NEARBY_ROW_OF(trace_class, context, TABLE_CONTEXTS),
              NEARBY_ROW_OF(trace_class, stack, TABLE_STACKS),
              ROW_OF(trace_class, category, TABLE_CATEGORIES), TEXT(trace_class, label),
              NUMBER(trace_class, requested), NUMBER(trace_class, allocated)),
    [TABLE_GAPS] = TABLE("gaps", trace_gap, NUMBER(trace_gap, type), TEXT(trace_gap, source),
                         ROW_OF(trace_gap, process, TABLE_PROCESSES), TEXT(trace_gap, text),
                         NUMBER(trace_gap, count)),
    [TABLE_EVENTS] =
        TABLE("events", trace_event, RISING(trace_event, time), NUMBER(trace_event, duration),
              NEARBY_ROW_OF(trace_event, context, TABLE_CONTEXTS),
              NEARBY_ROW_OF(trace_event, stack, TABLE_STACKS), NUMBER(trace_event, weight),
              NUMBER(trace_event, count), TEXT(trace_event, label), TEXT(trace_event, detail),
              NUMBER(trace_event, amount)),
    [TABLE_MEMORY] = {.name = "memory"},
    [TABLE_CHECKPOINT] =
        TABLE("checkpoints", trace_holding, NEARBY_ROW_OF(trace_holding, class, TABLE_CLASSES),
              NUMBER(trace_holding, amount.blocks),
              NUMBER(trace_holding, amount.bytes[MEASURE_REQUESTED]),
              NUMBER(trace_holding, amount.bytes[MEASURE_ALLOCATED]),
              NUMBER(trace_holding, amount.bytes[MEASURE_BACKING])),
    [TABLE_SOURCE_TEXT] = {.name = "source text"},
    [TABLE_FUNCTION_CODE] = {.name = "machine code"},
    [TABLE_END] = {.name = "end"},
};

const struct schema *schema_of(unsigned table) {
    return table < COUNT_OF(schemas) && schemas[table].name ? &schemas[table] : NULL;
}
