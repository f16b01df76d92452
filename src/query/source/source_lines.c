#include "query/source/source_lines.h"

// Code that never ran has lines in files that no frame names.
static trace_string find_path(const struct trace *trace, const char *path) {
    for (trace_string string = 1; string < trace->strings.count; string++)
        if (strcmp(trace_text(trace, string), path) == 0)
            return string;
    return 0;
}

static enum source_state read_text(const struct source_lines *sources, const char *path,
                                   char **text, struct error *reason) {
    trace_string name = find_path(sources->trace, path);
    if (name)
        return source_text(sources->trace, sources->map, name, text, reason);
    struct source_code code = {0};
    if (!source_read_path(&code, sources->map, path, reason))
        return SOURCE_UNAVAILABLE;
    *text = code.text;
    free(code.path);
    return SOURCE_UNCHECKED;
}

static struct source_lines_file read_file(const struct source_lines *sources, const char *path) {
    struct source_lines_file file = {0};
    struct error reason;
    enum source_state state = read_text(sources, path, &file.text, &reason);
    if (state == SOURCE_UNAVAILABLE)
        caveats_add(sources->caveats, "%s", reason.message);
    if (state == SOURCE_CHANGED)
        caveats_add(sources->caveats,
                    "%s has changed since it was recorded, so its lines may not fit the code",
                    path);
    for (char *rest = file.text; rest;) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "\r")] = '\0';
        ARRAY_PUSH(file.lines, line + strspn(line, " \t"));
    }
    return file;
}

const char *source_lines_get(struct source_lines *sources, const char *path, uint32_t line) {
    if (!*path || !line)
        return "";
    uint32_t number = interner_add(&sources->paths, path);
    if (number > sources->files.count)
        ARRAY_PUSH(sources->files, read_file(sources, path));
    const text_array *lines = &sources->files.items[number - 1].lines;
    return line <= lines->count ? lines->items[line - 1] : "";
}

void source_lines_clear(struct source_lines *sources) {
    ARRAY_EACH (file, sources->files) {
        free(file->text);
        free(file->lines.items);
    }
    free(sources->files.items);
    interner_clear(&sources->paths);
}
