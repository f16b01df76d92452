#include "record/code/kept_code.h"

#include "record/code/declared_code.h"
#include "record/code/jits.h"
#include "record/process.h"
#include "symbols/function_ranges.h"
#include "wire/records.h"

#include <sys/uio.h>

enum {
    MOST_HELD_BYTES = 64 << 20,
    HELD_PER_FUNCTION = 4096, // besides its code
    MOST_SAMPLED_SIZE = 1 << 20,
};

static struct kept_function *add(struct kept_code *kept, struct module *module, uint64_t start,
                                 uint64_t size) {
    struct kept_function *function = allocate_zeroed(1, sizeof *function);
    *function = (struct kept_function){.module = module, .start = start, .size = size};
    ARRAY_PUSH(kept->functions, function);
    return function;
}

// Only the naming thread may read symbols, so .eh_frame groups the samples. Without it each address
// stands alone, and those of one function come together as they are written.
static struct kept_function *function_at(struct kept_code *kept, struct module *module,
                                         uint64_t address) {
    const struct cfi_table *cfi = image_cfi(module->image);
    uint64_t start, size;
    if (!cfi || !cfi_function_range(cfi, address, &start, &size)) {
        start = address;
        size = 0;
    }
    if (!map_get(&module->kept_functions, start))
        map_put(&module->kept_functions, start, (uint64_t)add(kept, module, start, size));
    return map_get_pointer(&module->kept_functions, start);
}

void kept_code_add_counted(struct recording *recording, struct module *module, uint64_t entry,
                           const struct code_extent *ranges, size_t range_count) {
    if (map_get(&module->counted_functions, entry))
        return;
    struct kept_function *function = add(&recording->kept_code, module, entry, 0);
    map_put(&module->counted_functions, entry, true);
    function->is_counted = true;
    for (size_t index = 0; index < range_count; index++)
        function_ranges_add(module->image, ranges[index].address, ranges[index].size,
                            &function->request.code);
    kept_function_request(function, recording->modules.naming);
}

struct kept_function *kept_code_add_generated(struct kept_code *kept, uint64_t start,
                                              uint64_t size) {
    return add(kept, NULL, start, size);
}

void kept_code_add_location(struct kept_code *kept, struct kept_function *function,
                            uint32_t location) {
    ARRAY_PUSH(function->locations, location);
    map_put(&kept->by_location, location, (uint64_t)function);
    function->samples += map_remove(&kept->early_samples, location);
}

bool kept_code_wants(struct kept_code *kept, struct kept_function *function) {
    // Once half the room is gone, the rest is for code that proves hot.
    uint64_t room = kept_code_is_hot(kept, function) ? MOST_HELD_BYTES : MOST_HELD_BYTES / 2;
    if (function->was_tried || !function->samples || function->size > MOST_SAMPLED_SIZE ||
        kept->held_bytes + function->size > room)
        return false;
    kept->held_bytes += function->size + HELD_PER_FUNCTION;
    return function->was_tried = true;
}

bool kept_code_read_process(struct process *process, struct kept_function *function) {
    struct recording *recording = process->recording;
    struct iovec local = {allocate_zeroed(function->size + 1, 1), function->size};
    struct iovec remote = {(void *)function->start, function->size};
    bool is_read = function->size && process_vm_readv((pid_t)process->row.pid, &local, 1, &remote,
                                                      1, 0) == (ssize_t)function->size;
    if (is_read) {
        function_code_add_range(&function->request.code, function->start, local.iov_base,
                                function->size);
        function->is_doubtful = true;
        ARRAY_PUSH(recording->kept_code.unconfirmed,
                   {process, function, record_clock_now(&recording->clock)});
    }
    free(local.iov_base);
    return is_read;
}

static bool is_still_there(struct process *process, const struct kept_function *function) {
    const struct code_range *range = address_space_find(&process->code, function->start);
    if (!range)
        return jits_is_newest(process->code.jits, function);
    return function->module ? range->module == function->module : range->kept == function;
}

static void confirm(struct process *process, bool has_ended) {
    struct kept_code *kept = &process->recording->kept_code;
    size_t left = 0;
    ARRAY_EACH (reading, kept->unconfirmed) {
        if (reading->process == process && reading->time < process->unit.end)
            reading->function->is_doubtful = !is_still_there(process, reading->function);
        else if (reading->process != process || !has_ended)
            kept->unconfirmed.items[left++] = *reading;
    }
    kept->unconfirmed.count = left;
}

void kept_code_end_process(struct process *process) {
    confirm(process, true);
}

static void count_in_module(struct process *process, const struct code_range *range,
                            uint64_t address) {
    struct kept_code *kept = &process->recording->kept_code;
    struct kept_function *function = function_at(kept, range->module, address - range->bias);
    function->samples++;
    // What would be stored if the program ended now is read now, which spares the finish.
    bool is_hot = kept_code_is_hot(kept, function) && function->size < kept_code_allowance(kept);
    if (range->module->is_generated && kept_code_wants(kept, function))
        kept_code_read_process(process, function);
    if (is_hot && (range->module->is_generated || kept_code_wants(kept, function)))
        kept_function_request(function, process->recording->modules.naming);
}

static void count_listed(struct process *process, uint64_t address) {
    struct kept_code *kept = &process->recording->kept_code;
    uint32_t location = jits_location(process->code.jits, address);
    struct kept_function *function = map_get_pointer(&kept->by_location, location);
    if (!function) {
        map_put(&kept->early_samples, location, map_get(&kept->early_samples, location) + 1);
        return;
    }
    function->samples++;
    if (kept_code_wants(kept, function))
        jits_take_code(process->code.jits, address);
}

// A sample counts for the function that it is in, and for the nearest generated one that led there,
// whose time is often all spent in its runtime.
void kept_code_add_sample(struct process *process, const uint64_t *frames, size_t count) {
    if (process->pauses)
        return;
    process->recording->kept_code.samples++;
    confirm(process, false);
    for (size_t index = 0; index < count; index++) {
        if (frames[index] == WIRE_FRAME_TRUNCATED || frames[index] == WIRE_FRAME_STARTUP)
            return;
        const struct code_range *range = address_space_find(&process->code, frames[index]);
        const struct module *module = range ? range->module : NULL;
        if (!range)
            count_listed(process, frames[index]);
        else if (!module)
            declared_code_count(process, range);
        else if (module->is_generated || (!index && !module->is_agent))
            count_in_module(process, range, frames[index]);
        if (!module || module->is_generated)
            return;
    }
}

void kept_code_clear(struct kept_code *kept) {
    ARRAY_EACH (function, kept->functions)
        kept_function_destroy(*function);
    free(kept->functions.items);
    free(kept->unconfirmed.items);
    map_clear(&kept->by_location);
    map_clear(&kept->early_samples);
    *kept = (struct kept_code){0};
}
