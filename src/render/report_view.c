#include "render/report_view.h"

#include "render/caption.h"
#include "render/sites_view.h"
#include "render/units_view.h"

#include <inttypes.h>

// With the headings, these make about 35 lines.
enum {
    CPU_ROWS = 6,
    PEAK_ROWS = 5,
    LIVE_ROWS = 3,
    UNIT_ROWS = 4,
    UNNAMED_ROWS = 3,
};

static void print_heading(const struct terminal *terminal, const struct trace *trace,
                          const struct filter *filter) {
    char *subject = caption_subject(trace, filter, terminal->width);
    terminal_print(terminal, STYLE_STRONG, "%s", subject);
    fputc('\n', terminal->stream);
    free(subject);

    size_t processes = trace->processes.count - 1;
    const struct trace_property *status = trace_find_property(trace, PROPERTY_EXIT_STATUS);
    char *narrowing = caption_filter(filter);
    if (*narrowing) {
        terminal_print(terminal, STYLE_FAINT, "%s", narrowing);
    } else {
        terminal_print(terminal, STYLE_FAINT, "%s, %zu process%s",
                       quantity_format(trace->end_time, QUANTITY_NANOSECONDS).text, processes,
                       processes == 1 ? "" : "es");
        if (status)
            terminal_print(terminal, STYLE_FAINT, ", exit status %" PRIu64, status->number);
    }
    fputc('\n', terminal->stream);
    free(narrowing);
}

static void print_section(const struct terminal *terminal, const char *title, const char *detail,
                          const struct sites *sites, size_t rows) {
    char *amount = caption_amount(sites->total, sites->unit, sites->count, sites->counted);
    fputc('\n', terminal->stream);
    terminal_print(terminal, STYLE_HEADING, "%s", title);
    if (sites->rows.count)
        terminal_print(terminal, STYLE_PLAIN, ": %s%s", amount, detail);
    else
        terminal_print(terminal, STYLE_PLAIN, ": none");
    fputc('\n', terminal->stream);
    sites_print_brief(terminal, sites, rows);
    free(amount);
}

static void print_memory(const struct terminal *terminal, const struct findings *findings) {
    bool is_requested = findings->measure == MEASURE_REQUESTED;
    char *moment = allocate_format(", at %s%s%s", quantity_format_moment(findings->peak_time).text,
                                   is_requested ? "" : ", measured as ",
                                   is_requested ? "" : query_measure_name(findings->measure));
    char *live = findings->live_is_never_freed
                     ? allocate_copy("Never freed")
                     : allocate_format("Live at %s", quantity_format_moment(findings->end).text);
    print_section(terminal, "Peak memory", moment, &findings->peak, PEAK_ROWS);
    print_section(terminal, live, "", &findings->live, LIVE_ROWS);
    free(moment);
    free(live);
}

static void print_units(const struct terminal *terminal, const struct findings *findings) {
    size_t count = findings->units.rows.count;
    fputc('\n', terminal->stream);
    terminal_print(terminal, STYLE_HEADING, "Units");
    terminal_print(terminal, STYLE_PLAIN, ": %s, %s first",
                   quantity_format(count, QUANTITY_COUNT).text,
                   findings->has_memory ? "hungriest" : "longest");
    fputc('\n', terminal->stream);
    units_print_brief(terminal, &findings->units, findings->measure, UNIT_ROWS);
}

static char *unnamed_advice(const struct trace *trace, const struct unnamed_module *unnamed) {
    const struct trace_module *module = unnamed->module;
    const char *whole = strcmp(unnamed->kind, KIND_CPU) == 0    ? "CPU time"
                        : strcmp(unnamed->kind, KIND_PEAK) == 0 ? "the peak"
                                                                : "the memory that was not freed";
    char *remedy;
    if (module->flags & MODULE_UNREADABLE)
        remedy = allocate_copy("the file was gone or replaced before its names were read");
    else if (module->debug_package)
        remedy = allocate_format("install %s and record again to name them",
                                 trace_text(trace, module->debug_package));
    else
        remedy = allocate_copy("record a build that is not stripped to name them");
    char *advice = allocate_format("%s of %s is in unnamed functions of %s: %s.",
                                   quantity_format_share(unnamed->part, unnamed->whole).text, whole,
                                   basename(trace_text(trace, module->path)), remedy);
    free(remedy);
    return advice;
}

static void print_advice(const struct terminal *terminal, const struct findings *findings) {
    if (findings->unnamed.count || findings->unsampled_cpu_time)
        fputc('\n', terminal->stream);
    for (size_t index = 0; index < findings->unnamed.count && index < UNNAMED_ROWS; index++) {
        char *advice = unnamed_advice(findings->trace, &findings->unnamed.items[index]);
        terminal_paragraph(terminal, "", advice);
        free(advice);
    }
    if (findings->unsampled_cpu_time) {
        char *advice = allocate_format(
            "The kernel counted %s more CPU time than the samples hold.",
            quantity_format(findings->unsampled_cpu_time, QUANTITY_NANOSECONDS).text);
        terminal_paragraph(terminal, "", advice);
        free(advice);
    }
}

void report_print(const struct terminal *terminal, const struct findings *findings,
                  const struct filter *filter) {
    print_heading(terminal, findings->trace, filter);
    if (findings->has_cpu)
        print_section(terminal, "CPU time", "", &findings->cpu, CPU_ROWS);
    if (findings->has_memory)
        print_memory(terminal, findings);
    if (findings->units.rows.count > 1)
        print_units(terminal, findings);
    print_advice(terminal, findings);
}
