#include "formats/tracers/perf_stack.h"

#include "formats/scan.h"

#include <xxhash.h>

enum {
    // Addresses may differ without end where names do not, so the caches start again at this size.
    MOST_CACHED = 1 << 17
};

// "file.c:12", or "module[address]" where there is no line; either may end in " (inlined)".
static bool parse_source(struct slice text, struct import_frame *frame) {
    text = scan_trim(text);
    if (scan_ends_with(text, " (inlined)")) {
        text.length -= strlen(" (inlined)");
        frame->type = FRAME_INLINED;
    }
    const char *discriminator = scan_find(text, " (discriminator ");
    if (discriminator)
        text = scan_before(text, discriminator);
    const char *colon = scan_find_last(text, ":"), *bracket = scan_find_last(text, "[");
    uint64_t line;
    if (colon && scan_number(scan_from(text, colon + 1), &line) && line <= UINT32_MAX) {
        frame->file = line ? scan_before(text, colon) : frame->file;
        frame->line = (uint32_t)line;
        return true;
    }
    text.length -= scan_ends_with(text, "]");
    return scan_equals(text, "??:?") ||
           (bracket && scan_is_hexadecimal(scan_from(text, bracket + 1)));
}

// Code without a symbol is named after its module, or else its address if no symbols were printed.
static char *name_unknown(const struct printed_frame *printed) {
    struct slice file = scan_base_name(printed->module);
    if (scan_starts_with(file, "["))
        return scan_copy(file);
    if (file.length)
        return allocate_format("[%.*s]", (int)file.length, file.text);
    if (printed->symbol.length)
        return allocate_copy(MARKER_UNKNOWN);
    return allocate_format("0x%.*s", (int)printed->address.length, printed->address.text);
}

static uint32_t locate(struct import *import, const struct printed_frame *printed,
                       struct import_frame frame) {
    if (printed->symbol.length && !scan_equals(printed->symbol, "[unknown]"))
        return import_frame(import, &frame);
    char *name = name_unknown(printed);
    frame.function = slice_of(name);
    uint32_t location = import_frame(import, &frame);
    free(name);
    return location;
}

// Without a module, "bad line" has the form of a frame, and so has a frame that was cut short.
static bool is_credible(struct slice line, const struct printed_frame *printed) {
    if (printed->module.length)
        return true;
    bool is_padded = scan_end(printed->address) - line.text >= PRINTED_ADDRESS_DIGITS;
    bool is_indented_number = scan_indent(line) && isdigit((unsigned char)*printed->address.text);
    return (is_padded || is_indented_number) && !scan_find(printed->text, " (/") &&
           !scan_find(printed->text, " ([");
}

// Returns the line's index plus one, or 0 if it cannot be read.
static uint64_t learn_line(struct perf_stack *stack, uint64_t hash, struct slice text,
                           struct slice source) {
    struct printed_frame printed;
    if (!printed_frame_parse(text, &printed) || !is_credible(text, &printed))
        return 0;
    struct import_frame frame = {.function = printed.symbol, .type = printed_frame_type(&printed)};
    if (frame.type != FRAME_INLINED && !scan_equals(printed.module, "[unknown]"))
        frame.module = printed.module;
    if (source.length && !parse_source(source, &frame))
        return 0;
    struct perf_line line = {.first = stack->locations.count};
    if (import_options(stack->import)->compat)
        compat_perf_frame(stack->import, &printed, &frame, stack->is_java, &stack->locations);
    else
        ARRAY_PUSH(stack->locations, locate(stack->import, &printed, frame));
    line.end = stack->locations.count;
    if (!source.length)
        line.text = (struct slice){arena_copy(&stack->texts, text.text, text.length), text.length};
    ARRAY_PUSH(stack->lines, line);
    map_put(&stack->line_by_hash, hash, stack->lines.count);
    return stack->lines.count;
}

static uint64_t hash_line(const struct perf_stack *stack, struct slice line) {
    return XXH3_64bits(line.text, line.length) + stack->is_java;
}

static bool push_line(struct perf_stack *stack, uint64_t number) {
    if (number)
        ARRAY_PUSH(stack->current, (uint32_t)number - 1);
    return number;
}

bool perf_stack_add_known(struct perf_stack *stack, struct slice line) {
    return push_line(stack, map_get(&stack->line_by_hash, hash_line(stack, line)));
}

bool perf_stack_add(struct perf_stack *stack, struct slice line) {
    uint64_t hash = hash_line(stack, line), known = map_get(&stack->line_by_hash, hash);
    return push_line(stack, known ? known : learn_line(stack, hash, line, (struct slice){0}));
}

bool perf_stack_add_source(struct perf_stack *stack, struct slice line) {
    if (!stack->current.count)
        return false;
    uint32_t *latest = &stack->current.items[stack->current.count - 1];
    struct slice text = stack->lines.items[*latest].text;
    if (!text.length)
        return false;
    uint64_t hash = XXH3_64bits(line.text, line.length) ^ hash_mix(*latest + 2ULL);
    uint64_t number = map_get(&stack->line_by_hash, hash);
    if (!number)
        number = learn_line(stack, hash, text, line);
    if (number)
        *latest = (uint32_t)number - 1;
    return number;
}

static uint32_t build_stack(const struct perf_stack *stack, uint32_t parent) {
    for (size_t depth = stack->current.count; depth--;) {
        const struct perf_line *line = &stack->lines.items[stack->current.items[depth]];
        for (size_t index = line->first; index < line->end; index++)
            parent = import_stack(stack->import, parent, stack->locations.items[index]);
    }
    return parent;
}

uint32_t perf_stack_finish(struct perf_stack *stack, uint32_t root) {
    uint64_t hash = XXH3_64bits_withSeed(stack->current.items,
                                         stack->current.count * sizeof *stack->current.items, root);
    uint64_t known = map_get(&stack->stack_by_hash, hash);
    uint32_t built = known ? (uint32_t)(known - 1) : build_stack(stack, root);
    if (!known)
        map_put(&stack->stack_by_hash, hash, built + 1ULL);
    stack->current.count = 0;
    if (stack->lines.count > MOST_CACHED)
        perf_stack_clear(stack);
    else if (stack->stack_by_hash.count > MOST_CACHED)
        map_clear(&stack->stack_by_hash);
    return built;
}

void perf_stack_clear(struct perf_stack *stack) {
    free(stack->current.items);
    free(stack->lines.items);
    free(stack->locations.items);
    arena_clear(&stack->texts);
    map_clear(&stack->line_by_hash);
    map_clear(&stack->stack_by_hash);
    *stack = (struct perf_stack){.import = stack->import};
}
