#include "render/views/info_view.h"

// A property that the recording lacks is null.
static void text_property(struct json *json, const char *key, const struct trace *trace,
                          const char *name) {
    json_text(json, key, trace_property_text(trace, name, NULL));
}

static void number_property(struct json *json, const char *key, const struct trace *trace,
                            const char *name) {
    const struct trace_property *property = trace_find_property(trace, name);
    json_optional_number(json, key, property, property ? property->number : 0);
}

static void run_json(struct json *json, const struct trace *trace) {
    text_property(json, "command", trace, PROPERTY_COMMAND);
    number_property(json, "start_time_ns", trace, PROPERTY_START_TIME);
    json_optional_number(json, "duration_ns", trace_has_times(trace), trace->end_time);
    number_property(json, "delay_ns", trace, PROPERTY_DELAY);
    number_property(json, "attached_pid", trace, PROPERTY_ATTACHED);
    number_property(json, "cpu_time_ns", trace, PROPERTY_CPU_TIME);
    number_property(json, "exit_status", trace, PROPERTY_EXIT_STATUS);
    text_property(json, "wick_version", trace, PROPERTY_WICK_VERSION);
    text_property(json, "kernel", trace, PROPERTY_KERNEL);
    text_property(json, "clock", trace, PROPERTY_CLOCK);
    number_property(json, "clock_resolution_ps", trace, PROPERTY_CLOCK);
    number_property(json, "frequency", trace, PROPERTY_FREQUENCY);
    json_number(json, "units", trace->units.count - 1);
    json_number(json, "threads", trace->threads.count - 1);
}

static void content_json(struct json *json, const struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    struct interner names = {0};
    json_open_array(json, "methods");
    for (size_t index = 0; index < inventory->sources.count; index++) {
        const struct trace_source *source = inventory->sources.items[index];
        interner_add(&names, trace_text(trace, source->name));
        json_open_object(json, NULL);
        json_text(json, "source", trace_text(trace, source->name));
        json_text(json, "method", trace_text(trace, source->method));
        json_close_object(json);
    }
    json_close_array(json);
    json_texts(json, "sources", names.texts.items, names.texts.count);
    interner_clear(&names);
    json_texts(json, "kinds", inventory->kinds.items, inventory->kinds.count);
    json_texts(json, "sampled_kinds", inventory->sampled_kinds.items,
               inventory->sampled_kinds.count);
    json_open_array(json, "categories");
    for (size_t row = 1; row < trace->categories.count; row++)
        json_text(json, NULL, trace_text(trace, trace->categories.items[row].name));
    json_close_array(json);
}

static void roots_json(struct json *json, const struct roots *roots) {
    json_share(json, "rooted_share", roots->rooted_samples, roots->unwound_samples);
    json_share(json, "rooted_time_share", roots->all.rooted, roots->all.time);
    json_number(json, "stackless_cpu_ns", roots->all.stackless);
    json_open_array(json, "poorly_rooted");
    ARRAY_EACH (poor, roots->poor_programs) {
        json_open_object(json, NULL);
        json_text(json, "program", poor->program);
        json_number(json, "cpu_ns", poor->time);
        json_share(json, "rooted_time_share", poor->rooted, poor->time);
        json_number(json, "stackless_cpu_ns", poor->stackless);
        json_close_object(json);
    }
    json_close_array(json);
}

static void parts_json(struct json *json, const struct inventory *inventory) {
    json_open_array(json, "parts");
    for (size_t index = 0; index < inventory->parts.count; index++) {
        const struct inventory_part *part = &inventory->parts.items[index];
        json_open_object(json, NULL);
        json_text(json, "name", part->name);
        json_number(json, "bytes", part->bytes);
        json_number(json, "rows", part->rows);
        json_close_object(json);
    }
    json_close_array(json);
}

static void modules_json(struct json *json, const struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    json_open_array(json, "modules_without_names");
    for (size_t index = 0; index < inventory->poor_modules.count; index++) {
        const struct trace_module *module = inventory->poor_modules.items[index];
        json_open_object(json, NULL);
        json_text(json, "path", trace_text(trace, module->path));
        json_text(json, "build_id", trace_text(trace, module->build_id));
        json_text(json, "state", info_module_lack(module));
        json_text(json, "debug_package", trace_text(trace, module->debug_package));
        json_close_object(json);
    }
    json_close_array(json);
}

void info_json(struct json *json, const struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    json_open_object(json, NULL);
    json_text(json, "file", trace->name);
    json_optional_number(json, "size", !trace_is_imported(trace), trace->size);
    if (trace_is_imported(trace))
        json_text(json, "format", trace->import.format);
    else
        json_number(json, "format", trace->version);
    json_flag(json, "complete", trace->complete);
    json_text(json, "damage", trace->damage);
    run_json(json, trace);
    content_json(json, inventory);
    json_number(json, "unreadable_lines", trace->import.unreadable_lines);
    json_number(json, "lost_events", inventory->lost_events);
    json_number(json, "lost_samples", inventory->lost_samples);
    json_number(json, "truncated_stacks", inventory->truncated_stacks);
    json_number(json, "unmatched_frees", inventory->unmatched_frees);
    json_number(json, "missed_frees", inventory->missed_frees);
    roots_json(json, &inventory->roots);
    parts_json(json, inventory);
    modules_json(json, inventory);
    const struct interner *notes = &inventory->caveats.lines;
    json_texts(json, "notes", notes->texts.items, notes->texts.count);
    json_close_object(json);
}
