#include "render/report/report_view.h"

#include "render/annotation/paths_view.h"
#include "render/caption.h"
#include "render/report/counters_view.h"
#include "render/report/phases_view.h"
#include "render/report/report_advice.h"
#include "render/report/runtime_view.h"
#include "render/report/series_view.h"
#include "render/report/system_view.h"
#include "render/views/sites_view.h"
#include "render/views/units_view.h"

#include <inttypes.h>

// With the headings, these make about 35 lines, or 50 for a program with scopes and regions.
enum {
    CPU_ROWS = 6,
    IMPORTED_ROWS = 12,
    PEAK_ROWS = 5,
    UNIT_ROWS = 4,
    PHASE_ROWS = 10,
    UNIT_PHASE_ROWS = 16,
    COUNTER_ROWS = 6,
    MINOR_ROWS = 3, // of a section that is not the page's main concern
};

struct findings_room report_room(const struct terminal *terminal, const struct filter *filter) {
    bool is_close_up = filter->unit.given || filter->pid.given || filter->from || filter->to.given;
    return (struct findings_room){filter->unit.given ? UNIT_PHASE_ROWS : PHASE_ROWS,
                                  is_close_up ? series_columns(terminal) : 0};
}

static void print_run(const struct terminal *terminal, const struct trace *trace) {
    size_t processes = trace->processes.count - 1;
    const struct trace_property *status = trace_find_property(trace, PROPERTY_EXIT_STATUS);
    terminal_print(terminal, STYLE_FAINT, "%s, %zu process%s",
                   quantity_format(trace->end_time, QUANTITY_NANOSECONDS).text, processes,
                   processes == 1 ? "" : "es");
    if (status)
        terminal_print(terminal, STYLE_FAINT, ", exit status %" PRIu64, status->number);
}

static void print_origin(const struct terminal *terminal, const struct trace *trace) {
    terminal_print(terminal, STYLE_FAINT, "%s%s", trace->import.description,
                   trace->import.base ? ", the second of two columns" : "");
    if (trace_has_times(trace))
        terminal_print(terminal, STYLE_FAINT, ", %s",
                       quantity_format(trace->end_time, QUANTITY_NANOSECONDS).text);
    if (trace->threads.count > 2)
        terminal_print(terminal, STYLE_FAINT, ", %s threads",
                       quantity_format(trace->threads.count - 1, QUANTITY_COUNT).text);
}

static void print_chosen(const struct terminal *terminal, const struct findings *findings) {
    const struct unit_row *row = findings->chosen;
    terminal_print(terminal, STYLE_FAINT, ": %s %s of %s from %s",
                   row->unit->state == UNIT_FINISHED ? "a" : "an unfinished",
                   unit_kind_name(row->unit),
                   quantity_format(unit_wall_time(row), QUANTITY_NANOSECONDS).text,
                   quantity_format_moment(row->unit->start).text);
    const char *separator = "peak ";
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!row->peaks[measure].bytes)
            continue;
        if (*separator != ',')
            fputc('\n', terminal->stream);
        terminal_print(terminal, STYLE_FAINT, "%s%s %s", separator,
                       quantity_format(row->peaks[measure].bytes, QUANTITY_BYTES).text,
                       query_measure_name(measure));
        separator = ", ";
    }
}

static void print_heading(const struct terminal *terminal, const struct findings *findings,
                          const struct filter *filter) {
    char *subject = caption_subject(findings->trace, filter, terminal->width);
    char *narrowing = caption_filter(filter);
    terminal_print(terminal, STYLE_STRONG, "%s", subject);
    fputc('\n', terminal->stream);
    if (findings->chosen && findings->chosen->tag_count) {
        char *tags = units_tag_text(&findings->units, findings->chosen);
        terminal_paragraph(terminal, "", tags);
        free(tags);
    }
    if (*narrowing)
        terminal_print(terminal, STYLE_FAINT, "%s", narrowing);
    else if (trace_is_imported(findings->trace))
        print_origin(terminal, findings->trace);
    else
        print_run(terminal, findings->trace);
    if (findings->chosen && trace_has_times(findings->trace))
        print_chosen(terminal, findings);
    fputc('\n', terminal->stream);
    free(subject);
    free(narrowing);
}

static void print_section(const struct terminal *terminal, const char *title, const char *detail,
                          const struct sites *sites, size_t rows) {
    char *amount = caption_amount(sites->total, sites->unit, sites->count, sites->counted);
    terminal_title(terminal, title,
                   sites->rows.count ? allocate_format("%s%s", amount, detail)
                                     : allocate_copy("none"));
    sites_print_brief(terminal, sites, rows);
    free(amount);
}

static void print_peak(const struct terminal *terminal, const char *title,
                       const struct peak_finding *peak, size_t rows) {
    bool is_requested = peak->measure == MEASURE_REQUESTED;
    char *moment = allocate_format(", at %s%s%s", quantity_format_moment(peak->time).text,
                                   is_requested ? "" : ", measured as ",
                                   is_requested ? "" : query_measure_name(peak->measure));
    print_section(terminal, title, moment, &peak->sites, rows);
    free(moment);
}

static const char *peak_title(const struct findings *findings) {
    return findings->account == ACCOUNT_REGIONS ? "Peak memory in regions" : "Peak memory";
}

static void print_series(const struct terminal *terminal, const struct findings *findings) {
    bool is_of_regions = findings->account == ACCOUNT_REGIONS;
    if (findings->series.total.peak) {
        terminal_title(
            terminal, is_of_regions ? "Memory in regions over time" : "Memory over time",
            allocate_format("the most in each %s",
                            quantity_format(findings->series.step, QUANTITY_NANOSECONDS).text));
        series_print(terminal, &findings->series);
    }
}

static void print_memory(const struct terminal *terminal, const struct findings *findings) {
    bool is_of_regions = findings->account == ACCOUNT_REGIONS;
    const char *account = is_of_regions ? " in regions" : "";
    print_series(terminal, findings);
    print_peak(terminal, peak_title(findings), &findings->peak,
               system_has_rows(findings) ? MINOR_ROWS : PEAK_ROWS);
    char *live =
        findings->live_is_never_freed
            ? allocate_format("Never freed%s", account)
            : allocate_format("Live%s at %s", account, quantity_format_moment(findings->end).text);
    // Regions are there to be freed, so that they were is no news.
    if (!is_of_regions || findings->live.total)
        print_section(terminal, live, "", &findings->live, MINOR_ROWS);
    free(live);
}

static void print_units(const struct terminal *terminal, const struct findings *findings) {
    terminal_title(terminal, "Units",
                   allocate_format("%s, %s first",
                                   quantity_format(findings->units.rows.count, QUANTITY_COUNT).text,
                                   findings->has_memory ? "hungriest" : "longest"));
    units_print_brief(terminal, &findings->units, findings->measure, UNIT_ROWS);
}

static bool has_row(const struct units *units, const struct trace_unit *unit) {
    ARRAY_EACH (row, units->rows)
        if (row->unit == unit)
            return true;
    return false;
}

static void add_leaders(struct units *leaders, const struct units *units, size_t count) {
    for (size_t index = 0; index < count && index < units->compilations; index++)
        if (!has_row(leaders, units->rows.items[index].unit))
            ARRAY_PUSH(leaders->rows, units->rows.items[index]);
}

// The hungriest are often the slowest too, so the two share one table.
static void print_compilations(const struct terminal *terminal, const struct findings *findings) {
    const struct units *units = &findings->units;
    struct units leaders = {.trace = units->trace, .tags = units->tags};
    add_leaders(&leaders, units, UNIT_ROWS);
    add_leaders(&leaders, &findings->slowest, MINOR_ROWS);
    size_t unfinished = 0;
    for (size_t index = 0; index < units->compilations; index++)
        unfinished += units->rows.items[index].unit->state != UNIT_FINISHED;
    const char *choice = findings->has_memory ? "; the hungriest and the slowest" : "; the slowest";
    terminal_title(
        terminal, "Compilations",
        allocate_format("%s%s%s%s%s", quantity_format(units->compilations, QUANTITY_COUNT).text,
                        unfinished ? ", " : "",
                        unfinished ? quantity_format(unfinished, QUANTITY_COUNT).text : "",
                        unfinished ? " unfinished" : "",
                        leaders.rows.count < units->compilations ? choice : ""));
    units_print_brief(terminal, &leaders, findings->measure, SIZE_MAX);
    free(leaders.rows.items);
}

static void print_phases(const struct terminal *terminal, const struct phases *phases) {
    struct quantity_text total = quantity_format(phases->total, QUANTITY_NANOSECONDS);
    size_t shown = phases->rows.count;
    terminal_title(
        terminal, "Phases",
        phases->omitted
            ? allocate_format("%s of wall time; the %zu longest of %s", total.text, shown,
                              quantity_format(shown + phases->omitted, QUANTITY_COUNT).text)
            : allocate_format("%s of wall time", total.text));
    phases_print(terminal, phases);
}

static void print_counters(const struct terminal *terminal, const struct findings *findings) {
    terminal_title(terminal, "Counters", allocate_copy("their last values"));
    counters_print(terminal, &findings->counters, COUNTER_ROWS);
}

// What the program said about its own work, which means more to its author than stacks do.
static void print_work(const struct terminal *terminal, const struct findings *findings) {
    bool is_alone = findings->chosen && findings->units.rows.count == 1;
    if (findings->units.compilations && !is_alone)
        print_compilations(terminal, findings);
    if (findings->phases.rows.count)
        print_phases(terminal, &findings->phases);
    if (findings->has_memory && findings->account == ACCOUNT_REGIONS)
        print_memory(terminal, findings);
    if (findings->chosen && findings->regions.total)
        print_section(terminal, "Regions created", "", &findings->regions, MINOR_ROWS);
    report_print_excess(terminal, findings);
    if (findings->chosen && findings->counters.rows.count)
        print_counters(terminal, findings);
}

static size_t cpu_rows(const struct findings *findings) {
    return system_has_rows(findings) ? MINOR_ROWS : CPU_ROWS;
}

// Julia's compilations and phases are among its findings, and its heap is not freed at exit.
static void print_for_julia(const struct terminal *terminal, const struct findings *findings,
                            const struct source_map *map) {
    runtime_print(terminal, &findings->runtime, map);
    if (findings->has_cpu)
        print_section(terminal, "CPU time", "", &findings->cpu, cpu_rows(findings));
    system_print(terminal, findings, true);
    if (findings->has_memory) {
        print_series(terminal, findings);
        print_peak(terminal, peak_title(findings), &findings->peak, MINOR_ROWS);
    }
    report_print_advice(terminal, findings);
}

static void print_imported(const struct terminal *terminal, const struct findings *findings) {
    if (findings->phases.rows.count)
        print_phases(terminal, &findings->phases);
    ARRAY_EACH (sites, findings->imported) {
        char *title = caption_kind(sites->kind);
        print_section(terminal, title, "", sites,
                      sites == findings->imported.items ? IMPORTED_ROWS : MINOR_ROWS);
        free(title);
    }
    if (findings->counters.rows.count)
        print_counters(terminal, findings);
}

void report_print(const struct terminal *terminal, const struct findings *findings,
                  const struct filter *filter, const struct source_map *map) {
    print_heading(terminal, findings, filter);
    if (trace_is_imported(findings->trace)) {
        print_imported(terminal, findings);
        return;
    }
    paths_print(terminal, &findings->counted);
    if (findings->runtime.is_julia) {
        print_for_julia(terminal, findings, map);
        return;
    }
    print_work(terminal, findings);
    if (findings->runtime.rows.count)
        runtime_print(terminal, &findings->runtime, map);
    if (findings->has_cpu)
        print_section(terminal, "CPU time", "", &findings->cpu,
                      findings->phases.rows.count ? MINOR_ROWS : cpu_rows(findings));
    system_print(terminal, findings, findings->phases.rows.count || findings->runtime.rows.count);
    // Phases and several kinds that were asked for leave room only for the peak.
    bool is_full = findings->phases.rows.count && system_has_many_kinds(findings);
    if (findings->has_memory && findings->account == ACCOUNT_PROCESS) {
        if (is_full)
            print_peak(terminal, peak_title(findings), &findings->peak, 1);
        else
            print_memory(terminal, findings);
    }
    if (findings->process_peak.sites.rows.count)
        print_peak(terminal, "Peak heap and mappings", &findings->process_peak, MINOR_ROWS);
    if (!is_full && !findings->units.compilations && findings->units.rows.count > 1)
        print_units(terminal, findings);
    report_print_advice(terminal, findings);
}
