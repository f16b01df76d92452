#include "render/views/info_view.h"

#include "base/name_list.h"
#include "base/quantity.h"
#include "base/text.h"
#include "render/caption.h"
#include "render/shorten.h"
#include "render/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

enum {
    PART_ROWS = 8,
    POOR_PROGRAM_ROWS = 5,
};

const char *info_module_lack(const struct trace_module *module) {
    if (module->flags & MODULE_UNREADABLE)
        return "unreadable";
    return module->flags & MODULE_NO_SYMBOLS ? "no names" : "no lines";
}

__attribute__((format(printf, 3, 4))) static void
print_fact(const struct terminal *terminal, const char *name, const char *format, ...) {
    char lead[16], text[4096];
    snprintf(lead, sizeof lead, "%-10s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    terminal_paragraph(terminal, lead, text);
}

static void print_title(const struct terminal *terminal, const char *title) {
    terminal_title(terminal, title, allocate_copy(""));
}

static void print_start(const struct terminal *terminal, uint64_t nanoseconds) {
    time_t seconds = (time_t)(nanoseconds / 1000000000);
    struct tm local;
    char text[64];
    if (localtime_r(&seconds, &local) && strftime(text, sizeof text, "%F %T %Z", &local))
        print_fact(terminal, "Started", "%s", text);
}

static void print_run(const struct terminal *terminal, const struct trace *trace) {
    const struct trace_property *property;
    if ((property = trace_find_property(trace, PROPERTY_COMMAND)))
        print_fact(terminal, "Command", "%s", trace_text(trace, property->text));
    if ((property = trace_find_property(trace, PROPERTY_ATTACHED)))
        print_fact(terminal, "Attached", "to process %" PRIu64, property->number);
    if ((property = trace_find_property(trace, PROPERTY_START_TIME)))
        print_start(terminal, property->number);
    if (trace_has_times(trace))
        print_fact(terminal, "Duration", "%s",
                   quantity_format(trace->end_time, QUANTITY_NANOSECONDS).text);
    if ((property = trace_find_property(trace, PROPERTY_CPU_TIME)))
        print_fact(terminal, "CPU time", "%s by the kernel's count",
                   quantity_format(property->number, QUANTITY_NANOSECONDS).text);
    if ((property = trace_find_property(trace, PROPERTY_EXIT_STATUS)))
        print_fact(terminal, "Status", "%" PRIu64, property->number);
    if ((property = trace_find_property(trace, PROPERTY_WICK_VERSION)))
        print_fact(terminal, "Recorder", "wick %s", trace_text(trace, property->text));
    if ((property = trace_find_property(trace, PROPERTY_KERNEL)))
        print_fact(terminal, "Kernel", "%s", trace_text(trace, property->text));
    if ((property = trace_find_property(trace, PROPERTY_CLOCK)))
        print_fact(terminal, "Clock", "%s, with a resolution of %.3g ns",
                   trace_text(trace, property->text), (double)property->number / 1000);
}

static bool is_sampled(const struct inventory *inventory, const char *kind) {
    ARRAY_EACH (sampled, inventory->sampled_kinds)
        if (*sampled == kind)
            return true;
    return false;
}

static void print_content(const struct terminal *terminal, const struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    for (size_t index = 0; index < inventory->sources.count; index++) {
        const struct trace_source *source = inventory->sources.items[index];
        print_fact(terminal, index ? "" : "Sources", "%s%s%s", trace_text(trace, source->name),
                   source->method ? ": " : "", trace_text(trace, source->method));
    }
    struct name_list names = {0};
    ARRAY_EACH (kind, inventory->kinds)
        name_list_add(&names, "%s%s", *kind, is_sampled(inventory, *kind) ? CAPTION_SAMPLED : "");
    print_fact(terminal, "Kinds", "%s", name_list_finish(&names).text);
    for (size_t row = 1; row < trace->categories.count; row++)
        name_list_add(&names, "%s", trace_text(trace, trace->categories.items[row].name));
    if (trace->categories.count > 1)
        print_fact(terminal, "Memory", "%s", name_list_finish(&names).text);
    if (!trace_is_imported(trace) || trace->threads.count > 1) {
        print_fact(terminal, "Units", "%s",
                   quantity_format(trace->units.count - 1, QUANTITY_COUNT).text);
        print_fact(terminal, "Threads", "%s",
                   quantity_format(trace->threads.count - 1, QUANTITY_COUNT).text);
    }
    const struct trace_property *frequency = trace_find_property(trace, PROPERTY_FREQUENCY);
    if (frequency)
        print_fact(terminal, "Sampling", "%" PRIu64 " Hz", frequency->number);
}

static void print_rooted_time(const struct terminal *terminal, const struct rooted_time *part) {
    char stackless[64] = "";
    if (part->stackless)
        snprintf(stackless, sizeof stackless, "; %s has no stack at all",
                 quantity_format(part->stackless, QUANTITY_NANOSECONDS).text);
    print_fact(terminal, part->program ? "" : "Stacks", "%s of %s %s%s%s",
               quantity_format_share(part->rooted, part->time).text,
               quantity_format(part->time, QUANTITY_NANOSECONDS).text,
               part->program ? "in " : "of CPU samples reach the thread's root",
               part->program ? part->program : "", stackless);
}

static void print_roots(const struct terminal *terminal, const struct roots *roots) {
    print_rooted_time(terminal, &roots->all);
    size_t count = roots->poor_programs.count;
    for (size_t index = 0; index < count && index < POOR_PROGRAM_ROWS; index++)
        if (roots->poor_programs.items[index].time < roots->all.time)
            print_rooted_time(terminal, &roots->poor_programs.items[index]);
    if (count > POOR_PROGRAM_ROWS)
        print_fact(terminal, "", "under %d%% in %zu more, which --json lists", ROOTS_GOOD_PERCENT,
                   count - POOR_PROGRAM_ROWS);
}

static void add_part(struct table *table, const struct trace *trace, struct inventory_part part) {
    table_add(table, "%s", quantity_format_share(part.bytes, trace->size).text);
    table_add(table, "%s", quantity_format(part.bytes, QUANTITY_BYTES).text);
    table_add_quantity(table, part.rows, part.rows, QUANTITY_COUNT);
    table_add(table, "%s", part.name);
}

static void print_parts(const struct terminal *terminal, const struct inventory *inventory) {
    static const struct table_column columns[] = {{"share", true, STYLE_PLAIN, NULL},
                                                  {"size", true, STYLE_PLAIN, NULL},
                                                  {"rows", true, STYLE_PLAIN, NULL},
                                                  {"data", false, STYLE_PLAIN, text_cut}};
    struct table table = {columns, COUNT_OF(columns), .indent = 2};
    struct inventory_part rest = {"the rest", inventory->trace->size, 0};
    for (size_t index = 0; index < inventory->parts.count && index < PART_ROWS; index++) {
        add_part(&table, inventory->trace, inventory->parts.items[index]);
        rest.bytes -= inventory->parts.items[index].bytes;
    }
    add_part(&table, inventory->trace, rest);
    print_title(terminal, "Size by kind of data");
    table_finish(&table, terminal);
}

static void print_modules(const struct terminal *terminal, const struct inventory *inventory) {
    static const struct table_column columns[] = {{"module", false, STYLE_PLAIN, shorten_path},
                                                  {"has", false, STYLE_PLAIN, NULL},
                                                  {"debug package", false, STYLE_PLAIN, text_cut}};
    struct table table = {columns, COUNT_OF(columns), .indent = 2};
    print_title(terminal, "Modules without names or lines");
    for (size_t index = 0; index < inventory->poor_modules.count; index++) {
        const struct trace_module *module = inventory->poor_modules.items[index];
        table_add(&table, "%s", trace_text(inventory->trace, module->path));
        table_add(&table, "%s", info_module_lack(module));
        table_add(&table, "%s", trace_text(inventory->trace, module->debug_package));
    }
    table_finish(&table, terminal);
}

void info_print(const struct terminal *terminal, const struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    const char *state = trace->complete ? "complete" : trace->damage ? "salvaged" : "cut off";
    if (trace_is_imported(trace))
        print_fact(terminal, "File", "%s, imported from %s%s%s", trace->name,
                   trace->import.description,
                   trace->import.base ? " with two columns to compare" : "",
                   trace->complete ? "" : ", salvaged");
    else
        print_fact(terminal, "File", "%s, %s, format %u, %s", trace->name,
                   quantity_format(trace->size, QUANTITY_BYTES).text, trace->version, state);
    print_run(terminal, trace);
    print_content(terminal, inventory);
    if (inventory->roots.all.time)
        print_roots(terminal, &inventory->roots);
    if (inventory->parts.count)
        print_parts(terminal, inventory);
    if (inventory->poor_modules.count)
        print_modules(terminal, inventory);
    print_title(terminal, "Gaps");
    const struct interner *lines = &inventory->caveats.lines;
    for (size_t index = 0; index < lines->texts.count; index++)
        terminal_paragraph(terminal, "  - ", lines->texts.items[index]);
    if (!lines->texts.count)
        terminal_paragraph(terminal, "  ", "none: nothing was lost, truncated or unavailable");
}
