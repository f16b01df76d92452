#include "record/waits/blocked_stack.h"

#include "wire/records.h"

#include <sys/uio.h>

enum {
    FIRST_COPY = 8 << 10,
    LARGEST_COPY = 4 << 20,
    COPY_GROWTH = 8,
    // A frame may hold buffers this large, so a smaller copy that got no further proves nothing.
    LARGE_FRAME = 512 << 10,
    // Of one search, counted in frames walked.
    MOST_EFFORT = 16384,
    EFFORT_OF_JUDGING = 32,
    CALL_SIZE = 5,
    OPCODE_CALL = 0xe8,
};

struct search {
    struct blocked_stack *stack;
    const struct blocked_thread *thread;
    struct stack_copy copy;
    const uint64_t *frames;
    size_t count;
};

enum call_target {
    CALLS_IT,
    CALLS_UNKNOWN, // through a pointer
    CALLS_OTHER,
};

static size_t read_memory(const struct blocked_thread *thread, uint64_t address, void *bytes,
                          size_t size) {
    ssize_t copied = process_vm_readv((pid_t)thread->tid, &(struct iovec){bytes, size}, 1,
                                      &(struct iovec){(void *)address, size}, 1, 0);
    return copied > 0 ? (size_t)copied : 0;
}

static bool walk(struct search *search, uint64_t frame_pointer) {
    search->copy.registers.values[CFI_RBP] = frame_pointer;
    const uint64_t *frames;
    search->count = perf_unwinder_run(search->stack->unwinder, &search->thread->process->code,
                                      &search->copy, &frames);
    search->frames = frames;
    return search->frames[search->count - 1] != WIRE_FRAME_TRUNCATED;
}

// Zero if there is no table for it.
static uint64_t function_around(const struct process *process, uint64_t address) {
    const struct code_range *range = address_space_find(&process->code, address);
    if (!range || !range->module)
        return 0;
    uint64_t start = image_function_start(range->module->image, address - range->bias);
    return start ? start + range->bias : 0;
}

// A walk also ends at a return address of zero, which a wrong guess can easily lead to.
static bool ends_at_entry_point(const struct search *search) {
    uint64_t address = search->frames[search->count - 1];
    const struct code_range *range = address_space_find(&search->thread->process->code, address);
    struct cfi_row row;
    return range && range->module &&
           image_find_row(range->module->image, address - range->bias, &row) &&
           row.places[CFI_RIP] == CFI_UNDEFINED;
}

static uint64_t relative_target(const uint8_t *displacement, uint64_t next_instruction) {
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return next_instruction + (uint64_t)distance;
}

// An entry of the PLT is a jump through memory, perhaps after endbr64 and a bnd prefix.
static uint64_t through_linkage_table(const struct blocked_thread *thread, uint64_t address) {
    uint8_t code[12] = {0};
    read_memory(thread, address, code, sizeof code);
    size_t offset = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    offset += code[offset] == 0xf2;
    if (memcmp(code + offset, "\xff\x25", 2) == 0)
        read_memory(thread, relative_target(code + offset + 2, address + offset + 6), &address,
                    sizeof address);
    return address;
}

static enum call_target judge_call(const struct blocked_thread *thread, uint64_t return_address,
                                   uint64_t function) {
    uint8_t code[CALL_SIZE];
    if (read_memory(thread, return_address - CALL_SIZE, code, sizeof code) != sizeof code)
        return CALLS_OTHER;
    if (code[0] != OPCODE_CALL || !function)
        return CALLS_UNKNOWN;
    uint64_t target = relative_target(code + 1, return_address);
    return target == function || through_linkage_table(thread, target) == function ? CALLS_IT
                                                                                   : CALLS_OTHER;
}

// Earlier calls leave frames behind in a function's unused locals, so a call that is known to lead
// to the function is preferred to one that only might.
static bool search_frame_pointer(struct search *search) {
    const struct blocked_thread *thread = search->thread;
    uint64_t function = function_around(thread->process, search->frames[search->count - 2]);
    uint64_t possible = 0;
    size_t effort = 0;
    for (size_t offset = 0; offset + 16 <= search->copy.size && effort < MOST_EFFORT; offset += 8) {
        uint64_t frame = thread->stack_pointer + offset, return_address;
        memcpy(&return_address, search->copy.bytes + offset + 8, sizeof return_address);
        if (frame % 16 || !address_space_find(&thread->process->code, return_address))
            continue;
        effort += EFFORT_OF_JUDGING;
        enum call_target target = judge_call(thread, return_address, function);
        if (target == CALLS_OTHER || (target == CALLS_UNKNOWN && possible))
            continue;
        bool is_whole = walk(search, frame);
        effort += search->count;
        // If this one falls short of the root, it most likely needs a larger copy.
        if (target == CALLS_IT)
            return is_whole;
        if (is_whole && ends_at_entry_point(search))
            possible = frame;
    }
    return walk(search, possible);
}

size_t blocked_stack_unwind(struct blocked_stack *stack, const struct blocked_thread *thread,
                            const uint64_t **frames) {
    if (!stack->unwinder)
        stack->unwinder = perf_unwinder_create();
    struct search search = {.stack = stack, .thread = thread};
    search.copy.registers.values[CFI_RSP] = thread->stack_pointer;
    search.copy.registers.values[CFI_RIP] = thread->instruction;
    for (size_t size = FIRST_COPY; size <= LARGEST_COPY; size *= COPY_GROWTH) {
        size_t reached = search.count, known = search.copy.size;
        ARRAY_RESERVE(stack->bytes, size);
        search.copy.bytes = stack->bytes.items;
        search.copy.size += read_memory(thread, thread->stack_pointer + known,
                                        stack->bytes.items + known, size - known);
        if (!search.copy.size || walk(&search, 0) || search_frame_pointer(&search) ||
            search.copy.size < size || (size >= LARGE_FRAME && search.count == reached))
            break;
    }
    *frames = search.frames;
    return search.count;
}

void blocked_stack_clear(struct blocked_stack *stack) {
    free(stack->unwinder);
    free(stack->bytes.items);
}
