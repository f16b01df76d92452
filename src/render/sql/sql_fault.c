#include "render/sql/sql_fault.h"

#include "base/allocate.h"
#include "base/text.h"

enum {
    FAULT_CONTEXT = 50, // bytes on each side
};

static char *printable_part(const char *text, size_t length) {
    char *part = allocate_format("%.*s", (int)length, text);
    char *printable = text_printable(part);
    free(part);
    return printable;
}

void sql_print_fault(FILE *stream, const char *query, const char *fault) {
    unsigned line = 1;
    const char *start = query;
    for (const char *next = query; next < fault; next++) {
        if (*next == '\n' && next[1]) {
            line++;
            start = next + 1;
        }
    }
    bool is_cut = fault - start > FAULT_CONTEXT;
    if (is_cut)
        start = fault - FAULT_CONTEXT;
    size_t rest = strcspn(fault, "\r\n");
    char *before = printable_part(start, (size_t)(fault - start));
    char *after = printable_part(fault, rest > FAULT_CONTEXT ? FAULT_CONTEXT : rest);
    int indent = fprintf(stream, "%4u | %s", line, is_cut ? "..." : "");
    fprintf(stream, "%s%s%s\n%*s^\n", before, after, rest > FAULT_CONTEXT ? "..." : "",
            indent + (int)text_width(before), "");
    free(before);
    free(after);
}
