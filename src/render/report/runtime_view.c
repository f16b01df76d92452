#include "render/report/runtime_view.h"

#include "base/name_list.h"
#include "base/text.h"
#include "query/source/source_text.h"

enum {
    SHOWN = 6,
    SHOWN_OF_ONE_COST = 3, // or a short script would show nothing but compilations
    SHOWN_COMPILATIONS = 2,
};

#define INDENT "            "

static const char *runtime_name(const struct runtime_findings *findings) {
    return findings->is_julia ? "Julia" : "Runtime";
}

static void list_total(struct name_list *list, struct runtime_total total, const char *noun,
                       enum quantity_unit unit) {
    bool has_value = unit != QUANTITY_COUNT;
    if (total.count)
        name_list_add(list, "%s %s%s%s%s%s", quantity_format(total.count, QUANTITY_COUNT).text,
                      noun, total.count == 1 ? "" : "s", has_value ? " (" : "",
                      has_value ? quantity_format(total.value, unit).text : "",
                      has_value ? ")" : "");
}

static void print_title(const struct terminal *terminal, const struct runtime_findings *findings) {
    const struct runtime_lines *lines = &findings->lines;
    struct name_list totals = {0};
    list_total(&totals, lines->own[COST_DISPATCH], "dynamic call", QUANTITY_COUNT);
    list_total(&totals, lines->own[COST_ALLOCATION], "object", QUANTITY_BYTES);
    list_total(&totals, lines->collections, "collection", QUANTITY_NANOSECONDS);
    list_total(&totals, lines->compilations, "compilation", QUANTITY_NANOSECONDS);
    bool has_totals = totals.names.texts.count;
    terminal_title(terminal, runtime_name(findings),
                   allocate_copy(has_totals ? name_list_finish(&totals).text : ""));
}

static void print_finding(const struct terminal *terminal, const struct trace *trace,
                          const struct runtime_finding *finding, const struct source_map *map) {
    const struct site *site = &finding->site;
    char *time = allocate_format("%s%s", finding->is_estimated ? "~" : "",
                                 quantity_format(finding->time, QUANTITY_NANOSECONDS).text);
    char *head =
        allocate_format("%10s  %s at %s:%u", time, finding->name, basename(site->file), site->line);
    char *source = source_line(trace, map, site->file, site->line);
    char *rest = text_printable(*source ? source : site->function);
    size_t used = text_width(head) + 2;
    char *cut = text_cut(rest, terminal->width > used ? terminal->width - used : 1);
    terminal_print(terminal, STYLE_STRONG, "%s", head);
    terminal_print(terminal, STYLE_FAINT, "  %s", cut);
    fputc('\n', terminal->stream);
    terminal_paragraph(terminal, INDENT, finding->sentence);
    free(time);
    free(head);
    free(source);
    free(rest);
    free(cut);
}

void runtime_print(const struct terminal *terminal, const struct runtime_findings *findings,
                   const struct source_map *map) {
    print_title(terminal, findings);
    size_t shown = 0, of_cost[COST_COUNT] = {0};
    bool has_estimates = false;
    ARRAY_EACH (finding, findings->rows) {
        size_t limit = finding->cost == COST_COMPILATION ? SHOWN_COMPILATIONS : SHOWN_OF_ONE_COST;
        if (shown == SHOWN || of_cost[finding->cost]++ >= limit)
            continue;
        print_finding(terminal, findings->trace, finding, map);
        has_estimates |= finding->is_estimated;
        shown++;
    }
    if (!shown) {
        terminal_paragraph(terminal, "   ", "No line of your code cost the runtime a millisecond.");
        return;
    }
    if (has_estimates)
        terminal_print(terminal, STYLE_FAINT,
                       "   ~ is estimated from counts, samples and GC pauses.");
    if (shown < findings->rows.count)
        terminal_print(terminal, STYLE_FAINT, "%s--json has %zu more.", has_estimates ? " " : "   ",
                       findings->rows.count - shown);
    if (has_estimates || shown < findings->rows.count)
        fputc('\n', terminal->stream);
}

static void total_json(struct json *json, const char *key, struct runtime_total total) {
    json_open_object(json, key);
    json_number(json, "value", total.value);
    json_number(json, "count", total.count);
    json_close_object(json);
}

static void finding_json(struct json *json, const struct runtime_finding *finding) {
    json_open_object(json, NULL);
    json_text(json, "kind", finding->name);
    json_text(json, "of", finding->of);
    json_text(json, "function", finding->site.function);
    json_text(json, "file", finding->site.file);
    json_number(json, "line", finding->site.line);
    json_text(json, "label", finding->site.label);
    json_number(json, "value", finding->site.value);
    json_number(json, "count", finding->site.count);
    if (finding->cost == COST_DISPATCH)
        json_number(json, "types", finding->line->callee_signatures);
    json_number(json, "cost_ns", finding->time);
    json_flag(json, "estimated", finding->is_estimated);
    json_text(json, "sentence", finding->sentence);
    json_close_object(json);
}

void runtime_json(struct json *json, const char *key, const struct runtime_findings *findings) {
    const struct runtime_lines *lines = &findings->lines;
    if (!findings->is_julia && !lines->rows.count) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    json_text(json, "name", findings->is_julia ? runtime_name(findings) : NULL);
    total_json(json, "dispatch", lines->own[COST_DISPATCH]);
    total_json(json, "objects", lines->own[COST_ALLOCATION]);
    total_json(json, "collections", lines->collections);
    total_json(json, "compilations", lines->compilations);
    json_open_array(json, "findings");
    ARRAY_EACH (finding, findings->rows)
        finding_json(json, finding);
    json_close_array(json);
    json_close_object(json);
}
