// The end of kept_code.h: which functions are stored, and their writing.
#include "record/code/kept_code.h"

#include "base/order.h"
#include "record/recording.h"

enum {
    // perf stores 8 KiB for a sample, and the whole file is to stay under a fiftieth of that.
    BASE_ALLOWANCE = 24 << 10,
    BYTES_PER_SAMPLE = 24,
    MOST_ALLOWANCE = 4 << 20,
    // For the code of a file, which can also be read from there later.
    LEAST_SAMPLES = 3,
    LEAST_SHARE = 200,
    // What a function is taken to need besides its own size, until it is compressed.
    BLOCK_BYTES = 256,
    // What --max-size must leave for the end block, and the rows that the functions refer to.
    CLOSING_BYTES = 2048,
};

static const char MISSING_NOTE[] = "the machine code of some counted functions is not stored, "
                                   "since --max-size left no room or their file was overwritten";

static int by_importance(const void *left, const void *right) {
    const struct kept_function *first = *(struct kept_function *const *)left;
    const struct kept_function *second = *(struct kept_function *const *)right;
    if (first->is_counted != second->is_counted)
        return first->is_counted ? -1 : 1;
    if (first->samples != second->samples)
        return ORDER_OF(second->samples, first->samples);
    return ORDER_OF(first->start, second->start);
}

bool kept_code_is_hot(const struct kept_code *kept, const struct kept_function *function) {
    return function->samples >= LEAST_SAMPLES && function->samples * LEAST_SHARE >= kept->samples;
}

uint64_t kept_code_allowance(const struct kept_code *kept) {
    uint64_t allowance = BASE_ALLOWANCE + BYTES_PER_SAMPLE * kept->samples;
    return allowance < MOST_ALLOWANCE ? allowance : MOST_ALLOWANCE;
}

static bool is_eligible(const struct kept_code *kept, const struct kept_function *function) {
    if (function->is_doubtful || !kept_function_is_available(function))
        return false;
    return function->is_counted || !function->module || function->module->is_generated ||
           kept_code_is_hot(kept, function);
}

// What has not been read yet delays the finish, so only as much is read as is likely to fit.
static void request_rest(struct recording *recording, uint64_t allowance) {
    ARRAY_EACH (each, recording->kept_code.functions) {
        struct kept_function *function = *each;
        if (!is_eligible(&recording->kept_code, function) || function->is_counted ||
            function->size + BLOCK_BYTES > allowance)
            continue;
        allowance -= function->size + BLOCK_BYTES;
        kept_function_request(function, recording->modules.naming);
    }
}

static void add_recorded_facts(struct modules *modules, struct kept_function *function) {
    struct function_code *code = &function->request.code;
    struct module *module = function->module;
    code->is_counted = function->is_counted;
    code->module = module ? modules_row(modules, module) : modules_listed_row(modules);
    ARRAY_EACH (location, function->locations)
        ARRAY_PUSH(code->locations, *location);
    if (module && module->is_generated)
        MAP_EACH (entry, module->locations)
            if (function_code_range_at(code, entry->key))
                ARRAY_PUSH(code->locations, (uint32_t)entry->value);
    const char *name = module ? map_get_pointer(&module->names, code->ranges.items->address) : NULL;
    if (naming_takes_runtime_name(name, code->name))
        function_code_rename(code, name);
    function_code_sort(code);
}

static uint64_t room_in_file(const struct recording *recording, const struct function_code *code) {
    uint64_t limit = recording->options->max_size ? recording->options->max_size : UINT64_MAX;
    uint64_t used =
        trace_writer_expected_size(recording->writer) + CLOSING_BYTES + strlen(code->name);
    return used < limit ? limit - used : 0;
}

static uint64_t write_function(struct recording *recording, struct kept_function *function,
                               uint64_t allowance) {
    struct function_code *code = &function->request.code;
    struct module *module = function->module;
    uint64_t entry = code->ranges.items->address, room = room_in_file(recording, code);
    if (module && map_get(&module->stored_functions, entry))
        return 0;
    if (module)
        map_put(&module->stored_functions, entry, true);
    add_recorded_facts(&recording->modules, function);
    // Without a location, generated code would stand for all that was ever at its address.
    if ((!module || module->is_generated) && !code->locations.count)
        return 0;
    return function_code_write(code, recording->writer, allowance < room ? allowance : room);
}

void kept_code_write(struct recording *recording) {
    struct kept_code *kept = &recording->kept_code;
    if (!kept->functions.count)
        return;
    qsort(kept->functions.items, kept->functions.count, sizeof(struct kept_function *),
          by_importance);
    uint64_t allowance = kept_code_allowance(kept);
    request_rest(recording, allowance);
    naming_exchange(recording->modules.naming, recording->writer, true);
    // So that the size is exact. A failure is reported again by the next flush.
    if (recording->options->max_size)
        trace_writer_flush(recording->writer, recording->merged_time, &(struct error){0});
    size_t missing = 0;
    ARRAY_EACH (each, kept->functions) {
        struct kept_function *function = *each;
        bool is_ready = function->request.is_done && is_eligible(kept, function);
        if (function->is_counted)
            missing += !is_ready || !write_function(recording, function, UINT64_MAX);
        else if (is_ready)
            allowance -= write_function(recording, function, allowance);
    }
    if (missing) {
        recording_remark(recording, SOURCE_INSTRUCTIONS, MISSING_NOTE);
        recording->options->say(MISSING_NOTE);
    }
}
