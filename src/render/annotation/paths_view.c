#include "render/annotation/paths_view.h"

#include "base/text.h"
#include "query/annotation/dominant_path.h"
#include "render/caption.h"
#include "render/shorten.h"

#include <ctype.h>

enum {
    REPORTED_FUNCTIONS = 3, // and as many more that are worth splitting
};

static void print_totals(const struct terminal *terminal, const struct annotation *annotation,
                         const char *lead) {
    char *calls = caption_amount(annotation->calls, QUANTITY_COUNT, annotation->calls, "calls");
    char *executed =
        caption_amount(annotation->executed, QUANTITY_COUNT, annotation->executed, "instructions");
    char *text = allocate_format("%s ran %s, %.1f a call.", calls, executed,
                                 (double)annotation->executed / (double)annotation->calls);
    terminal_paragraph(terminal, lead, text);
    free(text);
    free(executed);
    free(calls);
}

void path_print(const struct terminal *terminal, const struct annotation *annotation,
                const char *lead) {
    struct dominant_path path = dominant_path_find(annotation);
    char *finding = dominant_path_sentence(annotation, &path);
    char *sentence = allocate_format("%c%s.", toupper(*finding), finding + 1);
    char *advice = dominant_path_advice(annotation, &path);
    if (annotation->calls)
        print_totals(terminal, annotation, lead);
    terminal_paragraph(terminal, lead, sentence);
    if (advice)
        terminal_paragraph(terminal, lead, advice);
    free(advice);
    free(sentence);
    free(finding);
}

static void print_function(const struct terminal *terminal, const struct annotation *annotation) {
    const char *file = annotation->instructions.items[0].own_file;
    char *printable = text_printable(annotation->function);
    char *name = shorten_function(printable, terminal->width / 2);
    terminal_print(terminal, STYLE_STRONG, "  %s", name);
    terminal_print(terminal, STYLE_FAINT, "  %s", basename(*file ? file : annotation->module));
    fputc('\n', terminal->stream);
    path_print(terminal, annotation, "    ");
    free(name);
    free(printable);
}

void paths_print(const struct terminal *terminal, const struct annotations *counted) {
    size_t count = counted->rows.count, shown = 0;
    if (!count)
        return;
    char *functions = caption_amount(count, QUANTITY_COUNT, count, "functions");
    terminal_title(
        terminal, "Counted instructions",
        allocate_format("%s; 'wick annotate' lists %s", functions, count == 1 ? "it" : "each"));
    free(functions);
    ARRAY_EACH (annotation, counted->rows) {
        if (shown >= 2 * (size_t)REPORTED_FUNCTIONS ||
            (shown >= REPORTED_FUNCTIONS && !dominant_path_find(annotation).is_worth_splitting))
            continue;
        print_function(terminal, annotation);
        shown++;
    }
    if (shown < count) {
        terminal_print(terminal, STYLE_FAINT, "  and %s more, in --json",
                       quantity_format(count - shown, QUANTITY_COUNT).text);
        fputc('\n', terminal->stream);
    }
}

static void path_json(struct json *json, const char *key, const struct annotation *annotation,
                      const struct dominant_path *path) {
    if (!path->is_found) {
        json_text(json, key, NULL);
        return;
    }
    const struct annotated_instruction *rows = annotation->instructions.items;
    json_open_object(json, key);
    json_number(json, "calls", path->least);
    json_number(json, "most_calls", path->most);
    json_flag(json, "exact", path->least == path->most);
    json_number(json, "instructions", path->length);
    json_number(json, "frame_instructions", path->frame_work);
    json_text(json, "file", rows[path->decision].own_file);
    json_number(json, "line", rows[path->decision].own_line);
    json_number(json, "exit_line", rows[path->exit].own_line);
    json_flag(json, "worth_splitting", path->is_worth_splitting);
    json_close_object(json);
}

void paths_json(struct json *json, const char *key, const struct annotations *counted) {
    json_open_array(json, key);
    ARRAY_EACH (annotation, counted->rows) {
        struct dominant_path path = dominant_path_find(annotation);
        char *finding = dominant_path_sentence(annotation, &path);
        char *advice = dominant_path_advice(annotation, &path);
        json_open_object(json, NULL);
        json_text(json, "function", annotation->function);
        json_text(json, "module", annotation->module);
        json_number(json, "address", annotation->address);
        json_number(json, "calls", annotation->calls);
        json_number(json, "instructions", annotation->instructions.count);
        json_number(json, "executed", annotation->executed);
        path_json(json, "dominant_path", annotation, &path);
        json_text(json, "finding", finding);
        json_text(json, "advice", advice);
        json_close_object(json);
        free(advice);
        free(finding);
    }
    json_close_array(json);
}
