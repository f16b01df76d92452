// What a runtime writes about its generated code, read as the recorder reads it.
#include "fuzz.h"
#include "symbols/jit_file.h"
#include "symbols/jit_function.h"

static void look_into(struct fuzz_input *input, struct jit_function *function, uint64_t start) {
    struct arena texts = {0};
    jit_frames frames = {0};
    struct function_code code = {0};
    uint64_t offset = fuzz_choose(input, function->size ? function->size : 1);
    jit_function_name(function, offset, &texts, &frames);
    jit_function_find_row(function, offset, &(struct cfi_row){0});
    jit_function_describe(function, start, &code);
    function_code_clear(&code);
    free(frames.items);
    arena_clear(&texts);
}

static void read_file(struct fuzz_input *input, enum wire_jit_format format) {
    struct jit_file file = {.descriptor = input->descriptor, .format = format};
    struct jit_code code = {0};
    jit_file_read(&file, &code, &(struct jit_clock){.nanoseconds_per_tick = 0.5, .now = 1000});
    ARRAY_EACH (placement, code.placements) {
        const struct jit_placement *found = jit_code_find(&code, placement->start, placement->time);
        if (found && found->function)
            look_into(input, &code.functions.items[found->function], found->start);
    }
    jit_code_clear(&code);
}

void fuzz_jitdump(struct fuzz_input *input) {
    read_file(input, WIRE_JITDUMP);
}

void fuzz_perf_map(struct fuzz_input *input) {
    read_file(input, WIRE_PERF_MAP);
}
