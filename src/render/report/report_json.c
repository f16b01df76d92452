#include "render/report/report_view.h"

#include "render/annotation/paths_view.h"
#include "render/report/counters_view.h"
#include "render/report/phases_view.h"
#include "render/report/runtime_view.h"
#include "render/report/series_view.h"
#include "render/report/system_view.h"
#include "render/views/sites_view.h"
#include "render/views/units_view.h"

enum {
    JSON_ROWS = 10,
    JSON_PHASES = 200,
    JSON_BUCKETS = 100,
};

struct findings_room report_json_room(void) {
    return (struct findings_room){JSON_PHASES, JSON_BUCKETS};
}

// `time` may be NULL. What was not recorded is null, which an empty section is not.
static void section_json(struct json *json, const char *key, bool is_recorded,
                         const struct sites *sites, const uint64_t *time) {
    if (!is_recorded) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    json_quantity(json, "value", sites->total, sites->unit);
    json_optional_number(json, "count", !sites->lacks_counts, sites->count);
    if (time)
        json_number(json, "time_ns", *time);
    sites_json(json, "sites", sites, JSON_ROWS);
    json_close_object(json);
}

static void unnamed_json(struct json *json, const struct findings *findings) {
    json_open_array(json, "unnamed");
    for (size_t index = 0; index < findings->unnamed.count; index++) {
        const struct unnamed_module *unnamed = &findings->unnamed.items[index];
        json_open_object(json, NULL);
        json_text(json, "module", trace_text(findings->trace, unnamed->module->path));
        json_text(json, "debug_package",
                  trace_text(findings->trace, unnamed->module->debug_package));
        json_text(json, "kind", unnamed->kind);
        json_share(json, "share", unnamed->part, unnamed->whole);
        json_close_object(json);
    }
    json_close_array(json);
}

static void excess_json(struct json *json, const char *key, const struct region_excess *excess) {
    if (!excess->unit) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    json_number(json, "unit", excess->unit->id);
    json_number(json, "regions", excess->regions);
    json_number(json, "median", excess->median);
    json_text(json, "scope", excess->site.function);
    json_number(json, "other_units", excess->others);
    json_close_object(json);
}

static void memory_json(struct json *json, const struct findings *findings) {
    const struct peak_finding *peak = &findings->peak, *process = &findings->process_peak;
    json_text(json, "account", findings->account == ACCOUNT_REGIONS ? "regions" : "process");
    section_json(json, "peak", findings->has_memory, &peak->sites, &peak->time);
    section_json(json, "live", findings->has_memory, &findings->live, &findings->end);
    section_json(json, "process_peak", process->sites.rows.count, &process->sites, &process->time);
    if (findings->series.bucket_count)
        series_json(json, "series", &findings->series);
    else
        json_text(json, "series", NULL);
}

static void work_json(struct json *json, const struct findings *findings) {
    if (findings->chosen)
        unit_json(json, "unit", &findings->units, findings->chosen, findings->measure);
    else
        json_text(json, "unit", NULL);
    units_json(json, "units", &findings->units, findings->measure, JSON_ROWS);
    units_json(json, "slowest_units", &findings->slowest, findings->measure, JSON_ROWS);
    phases_json(json, "phases", &findings->phases);
    counters_json(json, "counters", &findings->counters);
    section_json(json, "regions", findings->has_scopes, &findings->regions, NULL);
    excess_json(json, "too_many_regions", &findings->excess);
}

void report_json(struct json *json, const struct findings *findings,
                 const struct caveats *caveats) {
    const struct trace *trace = findings->trace;
    json_open_object(json, NULL);
    json_text(json, "command", trace_property_text(trace, PROPERTY_COMMAND, NULL));
    json_optional_number(json, "duration_ns", trace_has_times(trace), trace->end_time);
    json_flag(json, "complete", trace->complete);
    section_json(json, "cpu", findings->has_cpu, &findings->cpu, NULL);
    json_open_object(json, "imported");
    ARRAY_EACH (sites, findings->imported)
        section_json(json, sites->kind, true, sites, NULL);
    json_close_object(json);
    system_json(json, findings, JSON_ROWS);
    memory_json(json, findings);
    work_json(json, findings);
    runtime_json(json, "runtime", &findings->runtime);
    paths_json(json, "counted_functions", &findings->counted);
    unnamed_json(json, findings);
    json_number(json, "unsampled_cpu_ns", findings->unsampled_cpu_time);
    json_texts(json, "notes", caveats->lines.texts.items, caveats->lines.texts.count);
    json_close_object(json);
}
