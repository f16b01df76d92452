#include "query/source_line.h"

#include "base/source_file.h"

static char *read_unchanged(const struct trace *trace, const char *path) {
    ARRAY_EACH (file, trace->source_files) {
        if (strcmp(trace_text(trace, file->path), path) != 0)
            continue;
        uint64_t hash;
        char *content = source_file_read(path, &hash);
        if (content && hash == file->hash)
            return content;
        free(content);
        break;
    }
    return NULL;
}

char *source_line(const struct trace *trace, const char *path, uint32_t line) {
    char *content = line ? read_unchanged(trace, path) : NULL;
    const char *start = content ? content : "";
    for (; line > 1 && *start; line--) {
        start += strcspn(start, "\n");
        start += *start == '\n';
    }
    start += strspn(start, " \t");
    char *text = allocate_format("%.*s", (int)strcspn(start, "\r\n"), start);
    free(content);
    return text;
}
