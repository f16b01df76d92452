#include "render/report/trim_view.h"

#include "base/text.h"
#include "query/source/source_text.h"
#include "render/shorten.h"
#include "render/table.h"

static const char CAUTION[] = "These are likely blockers, not a proof: --trim rejects only the "
                              "calls that its entry point can "
                              "reach, it may resolve some of these, and wick sees nothing of "
                              "functions that were never compiled.";

static void print_rows(const struct terminal *terminal, const struct trim_blockers *blockers,
                       const struct source_map *map) {
    static const struct table_column columns[] = {
        {"where", false, STYLE_STRONG, shorten_path},
        {"function", false, STYLE_PLAIN, shorten_function},
        {"calls", true, STYLE_PLAIN, NULL},
        {"commonest", false, STYLE_PLAIN, text_cut},
        {"source", false, STYLE_FAINT, text_cut},
    };
    struct table table = {.columns = columns, .column_count = COUNT_OF(columns)};
    ARRAY_EACH (blocker, blockers->rows) {
        const struct site *site = &blocker->site;
        char *source = source_line(blockers->trace, map, site->file, site->line);
        table_add_place(&table, site->file, site->line);
        table_add(&table, "%s", site->function);
        table_add(&table, "%s",
                  blocker->calls ? quantity_format(blocker->calls, QUANTITY_COUNT).text
                                 : "not run");
        table_add(&table, "%s", site->label);
        table_add(&table, "%s", source);
        free(source);
    }
    table_finish(&table, terminal);
}

void trim_print(const struct terminal *terminal, const struct trim_blockers *blockers,
                const struct source_map *map) {
    size_t count = blockers->rows.count;
    terminal_print(terminal, STYLE_HEADING, "Likely --trim blockers");
    terminal_print(terminal, STYLE_PLAIN, ": %s line%s with dynamic calls",
                   quantity_format(count, QUANTITY_COUNT).text, count == 1 ? "" : "s");
    fputs(count ? "\n\n" : "\n", terminal->stream);
    print_rows(terminal, blockers, map);
    fputc('\n', terminal->stream);
    terminal_paragraph(terminal, "",
                       count ? CAUTION
                             : "That is not a proof that --trim will succeed: wick sees nothing of "
                               "functions that were never compiled.");
    if (!blockers->knows_idle_sites)
        terminal_paragraph(terminal, "", "This recording knows only of the calls that ran.");
}

void trim_json(struct json *json, const struct trim_blockers *blockers,
               const struct caveats *caveats) {
    json_open_object(json, NULL);
    json_open_array(json, "likely_blockers");
    ARRAY_EACH (blocker, blockers->rows) {
        json_open_object(json, NULL);
        json_text(json, "function", blocker->site.function);
        json_text(json, "file", blocker->site.file);
        json_number(json, "line", blocker->site.line);
        json_text(json, "label", blocker->site.label);
        json_number(json, "count", blocker->calls);
        json_flag(json, "ran", blocker->calls);
        json_close_object(json);
    }
    json_close_array(json);
    json_flag(json, "includes_sites_not_run", blockers->knows_idle_sites);
    json_open_array(json, "notes");
    json_text(json, NULL, CAUTION);
    ARRAY_EACH (note, caveats->lines.texts)
        json_text(json, NULL, *note);
    json_close_array(json);
    json_close_object(json);
}
