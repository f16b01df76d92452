#include "render/report/report_advice.h"

enum {
    UNNAMED_ROWS = 3
};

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

// Frees the advice.
static void say(const struct terminal *terminal, char *advice) {
    terminal_paragraph(terminal, "", advice);
    free(advice);
}

// What sets the unit against the others, in whole sentences; or "" if there are none.
static char *comparison(const struct findings *findings) {
    const struct region_excess *excess = &findings->excess;
    if (findings->units.compilations < 2)
        return allocate_copy("");
    struct quantity_text median = quantity_format(excess->median, QUANTITY_COUNT);
    if (!excess->others)
        return allocate_format(" The median compilation creates %s.", median.text);
    return allocate_format(" The median compilation creates %s, but %s more %s too many.",
                           median.text, quantity_format(excess->others, QUANTITY_COUNT).text,
                           excess->others > 1 ? "create" : "creates");
}

void report_print_excess(const struct terminal *terminal, const struct findings *findings) {
    const struct region_excess *excess = &findings->excess;
    if (!excess->site.function)
        return;
    terminal_title(terminal, "Too many regions", allocate_copy(""));
    char *others = comparison(findings);
    char *finding =
        allocate_format("Unit %u (%s) creates %s regions, %s of them in %s.%s", excess->unit->id,
                        trace_text(findings->trace, excess->unit->name),
                        quantity_format(excess->regions, QUANTITY_COUNT).text,
                        quantity_format_share(excess->site.count, excess->regions).text,
                        excess->site.function, others);
    terminal_paragraph(terminal, "   ", finding);
    terminal_print(terminal, STYLE_FAINT, "   wick flame --of regions --unit %u", excess->unit->id);
    fputc('\n', terminal->stream);
    free(finding);
    free(others);
}

void report_print_advice(const struct terminal *terminal, const struct findings *findings) {
    if (findings->unnamed.count || findings->unsampled_cpu_time)
        fputc('\n', terminal->stream);
    for (size_t index = 0; index < findings->unnamed.count && index < UNNAMED_ROWS; index++)
        say(terminal, unnamed_advice(findings->trace, &findings->unnamed.items[index]));
    if (findings->unsampled_cpu_time)
        say(terminal,
            allocate_format(
                "The kernel counted %s more CPU time than the samples hold.",
                quantity_format(findings->unsampled_cpu_time, QUANTITY_NANOSECONDS).text));
}
