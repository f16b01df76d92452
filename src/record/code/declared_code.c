#include "record/code/declared_code.h"

static struct kept_function *function_of(struct process *process, const struct code_range *found) {
    struct code_range *range = &process->code.ranges.items[found - process->code.ranges.items];
    if (!range->kept)
        range->kept = kept_code_add_generated(&process->recording->kept_code, range->start,
                                              range->end - range->start);
    return range->kept;
}

uint32_t declared_code_location(struct process *process, const struct code_range *range,
                                uint64_t address) {
    struct recording *recording = process->recording;
    struct kept_function *function = function_of(process, range);
    struct trace_frame frame = range->frame;
    frame.location = (uint32_t)map_get(&function->locations_by_address, address);
    if (frame.location)
        return frame.location;
    struct trace_location row = {modules_listed_row(&recording->modules), address};
    frame.location = trace_writer_row(recording->writer, TABLE_LOCATIONS, &row);
    trace_writer_row(recording->writer, TABLE_FRAMES, &frame);
    map_put(&function->locations_by_address, address, frame.location);
    kept_code_add_location(&recording->kept_code, function, frame.location);
    return frame.location;
}

void declared_code_count(struct process *process, const struct code_range *range) {
    struct trace_writer *writer = process->recording->writer;
    struct kept_function *function = function_of(process, range);
    struct function_code *code = &function->request.code;
    function->samples++;
    if (!kept_code_wants(&process->recording->kept_code, function) ||
        !kept_code_read_process(process, function))
        return;
    function_code_set_name(code, trace_writer_text(writer, range->frame.function));
    struct code_place place = {0, code->name, trace_writer_text(writer, range->frame.file),
                               range->frame.line};
    function_code_add_line(code, range->start, function_code_add_place(code, place));
    kept_function_name_targets(function, process, process->unit.end);
}
