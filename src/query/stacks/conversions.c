#include "query/stacks/conversions.h"

#include "base/text.h"
#include "query/stacks/stacks_through.h"

static bool is_convert(const struct trace *trace, const struct trace_frame *frame) {
    const char *function = trace_text(trace, frame->function);
    const char *suffix = strrchr(trace_text(trace, frame->file), '.');
    return suffix && strcmp(suffix, ".jl") == 0 &&
           (strcmp(function, "convert") == 0 || text_starts_with(function, "convert("));
}

bool *conversions_find_nested(const struct trace *trace) {
    return stacks_through(trace, is_convert);
}
