#include "render/report/system_view.h"

#include "base/name_list.h"
#include "base/text.h"
#include "query/caveats.h"
#include "query/kinds.h"
#include "render/caption.h"
#include "render/table.h"
#include "render/views/sites_view.h"

enum {
    NOTABLE_NANOSECONDS = 10000000,
    NOTABLE_PERCENT = 5, // of the CPU time for all waits, and of those for one of them
    MINOR_PERCENT = 1,   // a site below this gets no row
    WAIT_ROWS = 4,
    CROWDED_WAIT_ROWS = 2,
    NAMED_WAITS = 3,
    THREAD_ROWS = 3,
    KIND_ROWS = 3,
    FEW_KINDS = 2,
    MOST_KINDS = 6,
    LINES_FOR_KINDS = 18, // with two for each heading
    JSON_THREADS = 1000,
};

static bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part && part >= whole / 100 * percent;
}

// Frees the summary.
static void print_finding(const struct terminal *terminal, const struct kind_finding *finding,
                          char *summary, size_t most_rows) {
    const struct sites *sites = &finding->sites;
    char *name = caption_kind(sites->kind);
    char *title = allocate_format("%s%s", name, finding->is_sampled ? CAPTION_SAMPLED : "");
    terminal_title(terminal, title, summary);
    size_t rows = most_rows > 0;
    while (rows < most_rows && rows < sites->rows.count &&
           reaches(sites->rows.items[rows].value, sites->total, MINOR_PERCENT))
        rows++;
    sites_print_brief(terminal, sites, rows);
    free(name);
    free(title);
}

static char *summarise_waits(const struct system_findings *findings) {
    const struct sites *sites = &findings->waits.sites;
    char *summary = caption_amount(sites->total, sites->unit, sites->count, sites->counted);
    for (size_t index = 0; index < findings->wait_totals.count && index < NAMED_WAITS; index++) {
        const struct wait_total *total = &findings->wait_totals.items[index];
        if (!reaches(total->time, sites->total, NOTABLE_PERCENT))
            break;
        char *longer =
            allocate_format("%s%s %s %s", summary, index ? "," : ";",
                            quantity_format_share(total->time, sites->total).text, total->label);
        free(summary);
        summary = longer;
    }
    return summary;
}

static void print_idle(const struct terminal *terminal, struct idle_time idle) {
    struct caveats caveats = {0};
    caveats_add_idle(&caveats, idle);
    ARRAY_EACH (line, caveats.lines.texts)
        terminal_paragraph(terminal, "  ", *line);
    caveats_clear(&caveats);
}

static void add_time(struct table *table, uint64_t time, const char *meaning) {
    table_add(table, "%8s %s", quantity_format(time, QUANTITY_NANOSECONDS).text, meaning);
}

static void print_threads(const struct terminal *terminal, const struct findings *findings) {
    static const struct table_column columns[] = {{"", true, STYLE_STRONG, NULL},
                                                  {"", true, STYLE_PLAIN, NULL},
                                                  {"", true, STYLE_PLAIN, NULL},
                                                  {"", true, STYLE_FAINT, NULL},
                                                  {"", false, STYLE_PLAIN, text_cut}};
    const struct thread_times *threads = &findings->system.threads;
    struct table table = {columns, COUNT_OF(columns), .indent = 2, .hides_titles = true};
    terminal_title(terminal, "Threads",
                   allocate_format("%s%s",
                                   quantity_format(threads->rows.count, QUANTITY_COUNT).text,
                                   threads->rows.count > THREAD_ROWS ? ", least idle first" : ""));
    for (size_t index = 0; index < threads->rows.count && index < THREAD_ROWS; index++) {
        const struct thread_time *row = &threads->rows.items[index];
        add_time(&table, row->end - row->start, "wall");
        add_time(&table, row->cpu, "on CPU");
        add_time(&table, row->off_cpu, "off");
        table_add(&table, "%u", row->thread->tid);
        table_add(&table, "%s", trace_text(findings->trace, row->thread->name));
    }
    table_finish(&table, terminal);
}

static bool is_notable(const struct findings *findings, uint64_t time) {
    return findings->has_cpu
               ? time >= NOTABLE_NANOSECONDS && reaches(time, findings->cpu.total, NOTABLE_PERCENT)
               : time > 0;
}

static void print_waits(const struct terminal *terminal, const struct findings *findings,
                        bool is_crowded) {
    const struct system_findings *system = &findings->system;
    uint64_t time = system->waits.sites.total;
    if (is_notable(findings, time)) {
        print_finding(terminal, &system->waits, summarise_waits(system),
                      is_crowded ? CROWDED_WAIT_ROWS : WAIT_ROWS);
        print_idle(terminal, system->idle);
        if (findings->has_cpu && !is_crowded)
            print_threads(terminal, findings);
    } else if (!is_crowded && is_notable(findings, system->idle.time)) {
        print_finding(terminal, &system->waits,
                      allocate_copy(quantity_format(time, QUANTITY_NANOSECONDS).text), 0);
        print_idle(terminal, system->idle);
    }
}

static char *summarise(const struct sites *sites) {
    char *amount = caption_amount(sites->total, sites->unit, sites->count, sites->counted);
    if (!kind_is_io(sites->kind))
        return amount;
    char *summary =
        allocate_format("%s, %s", amount, quantity_format(sites->amount, QUANTITY_BYTES).text);
    free(amount);
    return summary;
}

static void print_names(const struct terminal *terminal, const char *title, struct name_list *names,
                        size_t count) {
    if (count)
        terminal_title(terminal, title, allocate_copy(name_list_finish(names).text));
}

static void print_others(const struct terminal *terminal, const struct system_findings *findings,
                         bool is_crowded) {
    size_t sections = 0, empty = 0, shown = 0;
    ARRAY_EACH (other, findings->others)
        sections += other->sites.rows.count > 0;
    size_t rows = is_crowded && sections > FEW_KINDS ? 1 : KIND_ROWS;
    while (rows > 1 && sections * (rows + 2) > LINES_FOR_KINDS)
        rows--;
    struct name_list empty_names = {0}, more_names = {0};
    ARRAY_EACH (other, findings->others) {
        if (!other->sites.rows.count) {
            name_list_add(&empty_names, "%s", other->sites.kind);
            empty++;
        } else if (shown++ < MOST_KINDS) {
            print_finding(terminal, other, summarise(&other->sites), rows);
        } else {
            name_list_add(&more_names, "%s", other->sites.kind);
        }
    }
    print_names(terminal, "More for 'wick top --of'", &more_names, shown > MOST_KINDS);
    print_names(terminal, "Recorded, and none happened", &empty_names, empty);
}

bool system_has_rows(const struct findings *findings) {
    ARRAY_EACH (other, findings->system.others)
        if (other->sites.rows.count)
            return true;
    return is_notable(findings, findings->system.waits.sites.total);
}

bool system_has_many_kinds(const struct findings *findings) {
    return findings->system.others.count > FEW_KINDS;
}

void system_print(const struct terminal *terminal, const struct findings *findings,
                  bool is_crowded) {
    print_waits(terminal, findings, is_crowded || system_has_many_kinds(findings));
    print_others(terminal, &findings->system, is_crowded);
}

static void finding_json(struct json *json, const struct kind_finding *finding, size_t limit) {
    const struct sites *sites = &finding->sites;
    json_text(json, "kind", sites->kind);
    json_text(json, "unit", quantity_unit_name(sites->unit));
    json_number(json, "value", sites->total);
    json_number(json, "count", sites->count);
    if (kind_is_io(sites->kind))
        json_number(json, "bytes", sites->amount);
    json_flag(json, "sampled", finding->is_sampled);
    sites_json(json, "sites", sites, limit);
}

static void waits_json(struct json *json, const struct system_findings *findings, size_t limit) {
    if (!findings->has_waits) {
        json_text(json, "off_cpu", NULL);
        return;
    }
    json_open_object(json, "off_cpu");
    finding_json(json, &findings->waits, limit);
    json_open_array(json, "waits");
    ARRAY_EACH (total, findings->wait_totals) {
        json_open_object(json, NULL);
        json_text(json, "label", total->label);
        json_number(json, "value", total->time);
        json_close_object(json);
    }
    json_close_array(json);
    json_number(json, "idle_ns", findings->idle.time);
    json_number(json, "idle_threads", findings->idle.threads);
    json_close_object(json);
}

static void threads_json(struct json *json, const struct findings *findings) {
    const struct trace *trace = findings->trace;
    const struct thread_times *threads = &findings->system.threads;
    json_open_array(json, "threads");
    for (size_t index = 0; index < threads->rows.count && index < JSON_THREADS; index++) {
        const struct thread_time *row = &threads->rows.items[index];
        json_open_object(json, NULL);
        json_number(json, "tid", row->thread->tid);
        json_number(json, "pid", trace->processes.items[row->thread->process].pid);
        json_text(json, "name", trace_text(trace, row->thread->name));
        json_number(json, "wall_ns", row->end - row->start);
        json_optional_number(json, "cpu_ns", findings->has_cpu, row->cpu);
        json_number(json, "off_cpu_ns", row->off_cpu);
        json_number(json, "idle_ns", row->idle);
        json_close_object(json);
    }
    json_close_array(json);
    json_number(json, "thread_count", threads->rows.count);
}

void system_json(struct json *json, const struct findings *findings, size_t limit) {
    waits_json(json, &findings->system, limit);
    threads_json(json, findings);
    json_open_array(json, "other_kinds");
    ARRAY_EACH (other, findings->system.others) {
        json_open_object(json, NULL);
        finding_json(json, other, limit);
        json_close_object(json);
    }
    json_close_array(json);
}
