#include "formats/tracers/keyed_stack.h"

void keyed_stack_add_value(struct keyed_stack *key, struct slice value) {
    if (value.length)
        key->root = import_stack(key->import, key->root,
                                 import_named_frame(key->import, value, FRAME_PROCESS));
}

static void keep(struct keyed_stack *key, struct slice *text) {
    if (text->length)
        text->text = arena_copy(&key->texts, text->text, text->length);
}

void keyed_stack_add_frame(struct keyed_stack *key, struct import_frame frame) {
    keep(key, &frame.function);
    keep(key, &frame.module);
    ARRAY_PUSH(key->frames, frame);
}

void keyed_stack_end_part(struct keyed_stack *key) {
    size_t first = key->parts.count ? key->parts.items[key->parts.count - 1].end : 0;
    size_t end = key->frames.count;
    if (first < end)
        ARRAY_PUSH(key->parts, (struct keyed_part){
                                   first, end, key->frames.items[end - 1].type == FRAME_KERNEL});
}

static uint32_t append_part(const struct keyed_stack *key, uint32_t stack,
                            const struct keyed_part *part) {
    for (size_t index = part->end; index-- > part->first;) {
        struct import_frame frame = key->frames.items[index];
        if (part->is_kernel)
            frame.type = FRAME_KERNEL;
        stack = import_stack(key->import, stack, import_frame(key->import, &frame));
    }
    return stack;
}

uint32_t keyed_stack_finish(struct keyed_stack *key) {
    keyed_stack_end_part(key);
    const struct keyed_part *parts = key->parts.items;
    bool is_kernel_last = key->parts.count == 2 && !parts[0].is_kernel && parts[1].is_kernel;
    uint32_t stack = key->root;
    for (size_t index = 0; index < key->parts.count; index++)
        stack =
            append_part(key, stack, &parts[is_kernel_last ? index : key->parts.count - 1 - index]);
    if (!stack)
        stack = import_stack(key->import, 0,
                             import_named_frame(key->import, slice_of("[no stack]"), FRAME_MARKER));
    keyed_stack_clear(key);
    return stack;
}

void keyed_stack_clear(struct keyed_stack *key) {
    free(key->frames.items);
    free(key->parts.items);
    arena_clear(&key->texts);
    *key = (struct keyed_stack){.import = key->import};
}
