#include "query/source/source_text.h"

#include "base/text.h"
#include "trace/sources.h"

#include <unistd.h>

trace_string source_find(const struct trace *trace, const char *path, struct error *error) {
    ARRAY_EACH (frame, trace->frames)
        if (frame->file && strcmp(trace_text(trace, frame->file), path) == 0)
            return frame->file;
    error_set(error, "the recording names no file '%s'", path);
    return 0;
}

static bool has_ending(const char *path, const char *ending) {
    size_t length = strlen(path), ending_length = strlen(ending);
    return length > ending_length && path[length - ending_length - 1] == '/' &&
           strcmp(path + length - ending_length, ending) == 0;
}

trace_string source_full_path(const struct trace *trace, trace_string file) {
    const char *ending = trace_text(trace, file);
    if (*ending == '/')
        return file;
    while (text_starts_with(ending, "./") || text_starts_with(ending, "../"))
        ending = strchr(ending, '/') + 1;
    trace_string found = 0;
    ARRAY_EACH (known, trace->source_files) {
        if (!has_ending(trace_text(trace, known->path), ending))
            continue;
        if (found)
            return file;
        found = known->path;
    }
    return found ? found : file;
}

static bool read_or_advise(struct source_code *code, const char *path, struct error *error) {
    if (access(path, F_OK) == 0)
        return source_code_read(code, path, error);
    return error_set(error,
                     "cannot read %s: %m; --source-map OLD=NEW finds a file that has moved, and "
                     "'wick record --embed-sources' keeps a copy in the recording",
                     path);
}

bool source_read_path(struct source_code *code, const struct source_map *map, const char *path,
                      struct error *error) {
    if (!source_code_check_name(path, error))
        return false;
    char *moved = source_map_apply(map, path);
    if (!moved && *path != '/')
        return error_set(
            error, "the recording does not say in which folder %s is; --source-map .=FOLDER does",
            path);
    bool is_read = read_or_advise(code, moved ? moved : path, error);
    free(moved);
    return is_read;
}

bool source_read_from_disk(struct source_code *code, const struct trace *trace,
                           const struct source_map *map, trace_string file, struct error *error) {
    return source_read_path(code, map, trace_text(trace, source_full_path(trace, file)), error);
}

enum source_state source_text(const struct trace *trace, const struct source_map *map,
                              trace_string file, char **text, struct error *reason) {
    file = source_full_path(trace, file);
    *text = NULL;
    if (!source_code_check_name(trace_text(trace, file), reason))
        return SOURCE_UNAVAILABLE;
    *text = sources_read_embedded(trace, file);
    if (*text)
        return SOURCE_EMBEDDED;
    struct source_code code = {0};
    if (!source_read_from_disk(&code, trace, map, file, reason))
        return SOURCE_UNAVAILABLE;
    *text = code.text;
    free(code.path);
    const struct trace_source_file *known = sources_find_hash(trace, file);
    if (!known)
        return SOURCE_UNCHECKED;
    return known->hash == code.hash ? SOURCE_SAME : SOURCE_CHANGED;
}

char *source_line(const struct trace *trace, const struct source_map *map, const char *path,
                  uint32_t line) {
    struct error ignored;
    char *content = NULL;
    trace_string file = line ? source_find(trace, path, &ignored) : 0;
    enum source_state state =
        file ? source_text(trace, map, file, &content, &ignored) : SOURCE_UNAVAILABLE;
    bool is_as_recorded = state == SOURCE_SAME || state == SOURCE_EMBEDDED;
    const char *start = content && is_as_recorded ? content : "";
    for (; line > 1 && *start; line--) {
        start += strcspn(start, "\n");
        start += *start == '\n';
    }
    start += strspn(start, " \t");
    char *text = allocate_format("%.*s", (int)strcspn(start, "\r\n"), start);
    free(content);
    return text;
}
