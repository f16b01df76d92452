// What is written is what is read.
#include "fixtures/builder.h"
#include "fixtures/sample.h"
#include "fixtures/testing.h"
#include "trace/change_reader.h"

#include <fcntl.h>
#include <unistd.h>

static const struct trace_block *first_block(const struct trace *trace, unsigned table) {
    size_t index = 0;
    while (trace->blocks.items[index].header.table != table)
        assert_true(++index < trace->blocks.count);
    return &trace->blocks.items[index];
}

static void tables_come_back(void **state) {
    (void)state;
    struct error error;
    byte_array bytes = sample_recording();
    struct trace *trace = open_bytes(bytes, false, &error);
    assert_true(trace->complete);
    assert_int_equal(trace->end_time, 100 * MS);
    assert_int_equal(trace_find_property(trace, PROPERTY_CLOCK)->number, 400);
    assert_null(trace_find_property(trace, PROPERTY_DELAY));
    assert_string_equal(trace_text(trace, trace->sources.items[2].method), "hooks");
    assert_true(trace->source_files.items[1].hash == UINT64_MAX);
    assert_string_equal(trace_text(trace, trace->modules.items[1].debug_package), "zlib1g-dbgsym");
    assert_int_equal(trace->threads.items[2].tid, 200);
    assert_int_equal(trace->units.count, 4);
    assert_int_equal(trace->units.items[3].parent, 2);
    assert_int_equal(trace->units.items[3].end, 60 * MS);
    assert_string_equal(trace_text(trace, trace->tags.items[1].value), "hot");
    assert_int_equal(trace->gaps.items[3].count, 4);

    const struct trace_class *tokens = &trace->classes.items[3];
    assert_int_equal(tokens->allocated, 508);
    struct trace_frame_range range = trace->frames_of[trace->stacks.items[tokens->stack].location];
    assert_int_equal(range.count, 2);
    const struct trace_frame *inlined = &trace->frames.items[range.first + 1];
    assert_string_equal(trace_text(trace, inlined->function), "lex");
    assert_int_equal(inlined->type, FRAME_INLINED);

    struct trace_holding *held =
        trace_block_rows(trace, first_block(trace, TABLE_CHECKPOINT), &error);
    assert_int_equal(held[1].amount.bytes[MEASURE_ALLOCATED], 3024);
    free(held);
    trace_close(trace);
    free(bytes.items);
}

static void events_keep_extreme_values_in_any_order(void **state) {
    (void)state;
    struct builder builder = builder_start();
    const struct trace_event events[] = {
        {.time = 900, .duration = 50, .weight = UINT64_MAX, .count = 1, .amount = 1},
        {.time = 7, .count = UINT64_MAX, .label = builder_text(&builder, "x"), .detail = 1},
    };
    for (size_t index = 0; index < COUNT_OF(events); index++)
        trace_writer_event(builder.writer, builder.cpu, &events[index]);
    struct trace *trace = builder_trace(&builder, 1000);
    const struct trace_block *block = first_block(trace, TABLE_EVENTS);
    assert_int_equal(block->header.first_time, 7);
    assert_int_equal(block->header.last_time, 950);
    struct error error;
    struct trace_event *rows = trace_block_rows(trace, block, &error);
    assert_memory_equal(rows, events, sizeof events);
    free(rows);
    trace_close(trace);
}

// Class numbers cross the lengths at which a code takes another byte.
static void changes_come_back_in_order(void **state) {
    (void)state;
    static const uint32_t classes[] = {1, 2, 59, 60, 61, 8187, 8188, 3, 1048571, 1048572, 1, 60};
    struct builder builder = builder_start();
    for (uint32_t class = 1; class <= 1048572; class ++)
        builder_row(&builder, TABLE_CLASSES, trace_class, .requested = 1);
    for (size_t index = 0; index < COUNT_OF(classes); index++)
        builder_change(&builder, index * MS + 5, classes[index], 1, index == 10 ? -1 : 1);
    struct trace *trace = builder_trace(&builder, 20 * MS);
    const struct trace_block *block = first_block(trace, TABLE_MEMORY);
    assert_int_equal(block->header.maximum[ACCOUNT_PROCESS][MEASURE_ALLOCATED], 90);

    struct error error;
    byte_array payload = {0};
    assert_true(trace_block_payload(trace, block, &payload, &error));
    struct change_reader reader = change_reader_start(trace, block, &payload);
    for (size_t index = 0; index < COUNT_OF(classes); index++) {
        if (index)
            assert_int_equal(change_reader_next(&reader), CHANGE_IS_TIME);
        assert_int_equal(change_reader_next(&reader),
                         index == 10 ? CHANGE_IS_LOSS : CHANGE_IS_GAIN);
        assert_int_equal(reader.class, classes[index]);
        assert_int_equal(reader.time, index * MS);
    }
    assert_int_equal(change_reader_next(&reader), CHANGE_IS_END);
    assert_false(reader.bytes.failed);
    free(payload.items);
    trace_close(trace);
}

static void later_rows_replace_and_missing_ones_are_made_up(void **state) {
    (void)state;
    struct builder builder = builder_start();
    uint32_t finished = builder_row(&builder, TABLE_UNITS, trace_unit, .start = 1);
    uint32_t open = builder_row(&builder, TABLE_UNITS, trace_unit, .start = 2);
    uint32_t module = builder_row(&builder, TABLE_MODULES, trace_module,
                                  .path = builder_text(&builder, "/lib/libx.so"));
    uint32_t nameless = builder_row(&builder, TABLE_LOCATIONS, trace_location, module, 0x2a);
    builder_flush(&builder, 5);
    builder_row(&builder, TABLE_UNITS, trace_unit, finished, .state = UNIT_FINISHED, .end = 7);
    struct trace *trace = builder_trace(&builder, 10);
    assert_int_equal(trace->units.count, 3);
    assert_int_equal(trace->units.items[finished].end, 7);
    assert_int_equal(trace->units.items[open].end, 10);
    const struct trace_frame *frame = &trace->frames.items[trace->frames_of[nameless].first];
    assert_string_equal(trace_text(trace, frame->function), "libx.so+0x2a");
    trace_close(trace);
}

static void a_failed_write_names_its_cause(void **state) {
    (void)state;
    struct error error;
    int descriptor = open("/dev/full", O_WRONLY);
    assert_null(trace_writer_create(descriptor, "out.wick", &error));
    assert_string_equal(error.message, "cannot write out.wick: No space left on device");
    close(descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_come_back),
        cmocka_unit_test(events_keep_extreme_values_in_any_order),
        cmocka_unit_test(changes_come_back_in_order),
        cmocka_unit_test(later_rows_replace_and_missing_ones_are_made_up),
        cmocka_unit_test(a_failed_write_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
