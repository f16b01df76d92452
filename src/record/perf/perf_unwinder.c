#include "record/perf/perf_unwinder.h"

#include "record/code/jits.h"
#include "wire/records.h"
#include "wire/wire.h"

enum {
    CACHED_ROWS = 1 << 14
};

struct perf_unwinder {
    struct unwind_access access;
    const struct address_space *code;
    const struct stack_copy *copy;
    uint64_t frames[WIRE_MAX_FRAMES];
    struct cfi_row generated_row;
    struct cached_row {
        const struct module *module;
        uint64_t address;
        struct cfi_row row;
    } rows[CACHED_ROWS];
};

static bool read_word(struct unwind_access *access, uint64_t address, uint64_t *value) {
    const struct stack_copy *copy = ((struct perf_unwinder *)access)->copy;
    uint64_t offset = address - copy->registers.values[CFI_RSP];
    if (offset >= copy->size || copy->size - offset < sizeof *value)
        return false;
    memcpy(value, copy->bytes + offset, sizeof *value);
    return true;
}

static bool find_module_row(const struct module *module, uint64_t address, struct cfi_row *row) {
    if (image_find_go_row(module->image, address, row) ||
        image_find_row(module->image, address, row))
        return true;
    *row = cfi_root_row();
    return module->is_loader && image_is_in_loader_entry(module->image, address);
}

static const struct cfi_row *find_row(struct unwind_access *access, uint64_t address) {
    struct perf_unwinder *unwinder = (struct perf_unwinder *)access;
    const struct code_range *range = address_space_find(unwinder->code, address);
    if (!range && jits_find_row(unwinder->code->jits, address, &unwinder->generated_row))
        return &unwinder->generated_row;
    if (!range || !range->module)
        return NULL;
    address -= range->bias;
    struct cached_row *cached = &unwinder->rows[hash_mix(address) % CACHED_ROWS];
    if (cached->module == range->module && cached->address == address)
        return &cached->row;
    cached->module = NULL;
    if (!find_module_row(range->module, address, &cached->row))
        return NULL;
    cached->module = range->module;
    cached->address = address;
    return &cached->row;
}

static uint64_t find_original(struct unwind_access *access, uint64_t address) {
    uint64_t original = map_get(&((struct perf_unwinder *)access)->code->aliases, address);
    return original ? original : address;
}

static bool leave_copy(struct unwind_access *access, bool was_interrupted,
                       struct unwind_registers *registers) {
    ARRAY_EACH (placed, ((struct perf_unwinder *)access)->code->copies)
        if (wire_copies_leave(placed, was_interrupted, &registers->values[CFI_RIP],
                              &registers->values[CFI_RSP]))
            return true;
    return false;
}

// Go collects garbage and calls C on another stack than the goroutine's, which the copy then lacks.
// All its code has frame pointers, so the kernel's chain of them goes on where the walk has ended.
static void continue_in_go(struct perf_unwinder *unwinder, struct unwind_result *result) {
    uint64_t *frames = unwinder->frames, last = frames[result->count - 1];
    const struct code_range *range = address_space_find(unwinder->code, last);
    if (!range || !range->module || !image_has_go(range->module->image))
        return;
    // The chain lacks the callers of functions that set up no frame.
    const struct stack_copy *copy = unwinder->copy;
    size_t link = 1, count = result->count;
    for (size_t index = 1; index < count && link < copy->chain_length; index++)
        link += frames[index] == copy->chain[link] - 1;
    for (; link < copy->chain_length && count < WIRE_MAX_FRAMES - 1; link++) {
        frames[count++] = copy->chain[link] - 1;
        if (unwind_is_root(&unwinder->access, frames[count - 1])) {
            *result = (struct unwind_result){count, true};
            return;
        }
    }
}

struct perf_unwinder *perf_unwinder_create(void) {
    struct perf_unwinder *unwinder = allocate_zeroed(1, sizeof *unwinder);
    unwinder->access =
        (struct unwind_access){read_word, find_row, find_original, leave_copy, false};
    return unwinder;
}

size_t perf_unwinder_run(struct perf_unwinder *unwinder, const struct address_space *code,
                         const struct stack_copy *copy, const uint64_t **frames) {
    unwinder->code = code;
    unwinder->copy = copy;
    struct unwind_result result =
        unwind_walk(&unwinder->access, copy->registers, unwinder->frames, WIRE_MAX_FRAMES - 1);
    if (!result.is_whole)
        continue_in_go(unwinder, &result);
    if (!result.is_whole)
        unwinder->frames[result.count++] = WIRE_FRAME_TRUNCATED;
    *frames = unwinder->frames;
    return result.count;
}
