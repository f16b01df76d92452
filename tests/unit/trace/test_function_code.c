#include "fixtures/blocks.h"
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "trace/function_code.h"

static struct function_code example(void) {
    struct function_code code = {.module = 1, .is_counted = true};
    function_code_set_name(&code, "parse");
    function_code_add_range(&code, 0x2000, "\x55\x90\x90\xc3", 4);
    function_code_add_range(&code, 0x1000, "\x0f\x0b", 2);
    uint32_t call = function_code_add_place(&code, (struct code_place){0, "parse", "/a.c", 7});
    uint32_t inner = function_code_add_place(&code, (struct code_place){call, "peek", "/a.h", 3});
    function_code_add_line(&code, 0x2000, call);
    function_code_add_line(&code, 0x2001, inner);
    function_code_add_line(&code, 0x1000, 0);
    function_code_add_target(&code, 0x9000, "abort");
    function_code_add_target(&code, 0x8000, "free");
    ARRAY_PUSH(code.locations, 2);
    function_code_sort(&code);
    return code;
}

// Clears the code. The recording has two locations at the same address.
static byte_array recording_of(struct function_code *code, uint64_t room) {
    struct builder builder = builder_start();
    builder_row(&builder, TABLE_MODULES, trace_module, 0);
    for (int count = 0; count < 2; count++)
        builder_row(&builder, TABLE_LOCATIONS, trace_location, 1, 0x2001);
    assert_true(function_code_write(code, builder.writer, room) <= room);
    function_code_clear(code);
    return builder_bytes(&builder, 0);
}

static struct trace *open_and_free(byte_array bytes) {
    struct trace *trace = open_bytes(bytes, false, &(struct error){0});
    assert_non_null(trace);
    free(bytes.items);
    return trace;
}

// The last before the end.
static const struct trace_block *code_block(const struct trace *trace) {
    return &trace->blocks.items[trace->blocks.count - 2];
}

static void a_function_comes_back_as_it_was(void **state) {
    (void)state;
    struct error error;
    struct function_code code = example();
    struct trace *trace = open_and_free(recording_of(&code, UINT64_MAX));
    assert_string_equal(function_code_block_name(trace, code_block(trace)), "parse");
    assert_true(function_code_read(trace, code_block(trace), &code, &error));
    assert_true(code.is_counted);
    assert_int_equal(code.ranges.items[0].address, 0x2000);
    assert_memory_equal(code.bytes.items + function_code_range_at(&code, 0x1001)->offset,
                        "\x0f\x0b", 2);
    assert_null(function_code_range_at(&code, 0x1002));
    const struct code_place *place = &code.places.items[function_code_place_at(&code, 0x2003)];
    assert_string_equal(place->file, "/a.h");
    assert_int_equal(code.places.items[place->parent].line, 7);
    assert_int_equal(function_code_place_at(&code, 0x1000), 0);
    assert_string_equal(function_code_target_at(&code, 0x9000), "abort");
    assert_null(function_code_target_at(&code, 0x8001));
    assert_false(function_code_has_location(&code, trace, 1));
    assert_true(function_code_has_location(&code, trace, 2));
    function_code_clear(&code);
    trace_close(trace);
}

static void a_function_without_room_is_left_out(void **state) {
    (void)state;
    struct function_code code = example();
    struct trace *trace = open_and_free(recording_of(&code, 130));
    ARRAY_EACH (block, trace->blocks)
        assert_null(function_code_block_name(trace, block));
    trace_close(trace);
}

static void assert_refused(struct function_code code) {
    struct error error;
    struct trace *trace = open_and_free(recording_of(&code, UINT64_MAX));
    assert_false(function_code_read(trace, code_block(trace), &code, &error));
    assert_contains(error.message, "is damaged");
    assert_int_equal(code.ranges.count, 0);
    trace_close(trace);
}

#define ASSERT_REFUSED_AFTER(change)           \
    do {                                       \
        struct function_code code = example(); \
        change;                                \
        assert_refused(code);                  \
    } while (0)

static void inline_deeply(struct function_code *code) {
    for (uint32_t depth = 0, place = 0; depth <= CODE_MOST_DEPTH; depth++)
        place = function_code_add_place(code, (struct code_place){place, "again", "", 1});
}

static void each_broken_rule_is_refused(void **state) {
    (void)state;
    ASSERT_REFUSED_AFTER(code.module = 2);
    ASSERT_REFUSED_AFTER(code.ranges.count = 0);
    ASSERT_REFUSED_AFTER(code.ranges.items[1].size = 1);
    ASSERT_REFUSED_AFTER(code.ranges.items[1].size = 3);
    ASSERT_REFUSED_AFTER(code.ranges.items[1].address = 0x1fff);
    ASSERT_REFUSED_AFTER(code.ranges.items[1].address = UINT64_MAX);
    ASSERT_REFUSED_AFTER(code.places.items[1].parent = 1);
    ASSERT_REFUSED_AFTER(inline_deeply(&code));
    ASSERT_REFUSED_AFTER(code.lines.items[0].place = 3);
    ASSERT_REFUSED_AFTER(code.lines.items[0].address = 0x2000);
    ASSERT_REFUSED_AFTER(code.targets.items[0].address = 0x9000);
    ASSERT_REFUSED_AFTER(code.locations.items[0] = 3);
    ASSERT_REFUSED_AFTER(ARRAY_PUSH(code.locations, 1));
}

// The sanitizers judge the uses of what is accepted.
static bool is_accepted(loose_blocks blocks) {
    struct error error;
    struct function_code code = {0};
    struct trace *trace = open_and_free(blocks_join(blocks));
    bool is_read = function_code_read(trace, code_block(trace), &code, &error);
    ARRAY_EACH (range, code.ranges)
        assert_true(range->offset + range->size <= code.bytes.count);
    ARRAY_EACH (line, code.lines)
        for (uint32_t place = line->place; place; place = code.places.items[place].parent)
            assert_true(strlen(code.places.items[place].file) < 100);
    function_code_clear(&code);
    trace_close(trace);
    return is_read;
}

static void no_cut_or_changed_byte_does_harm(void **state) {
    (void)state;
    struct function_code code = example();
    byte_array bytes = recording_of(&code, UINT64_MAX);
    loose_blocks blocks = blocks_of(bytes);
    size_t size = blocks_find(blocks, TABLE_FUNCTION_CODE)->payload.count;
    assert_true(is_accepted(blocks));
    for (size_t offset = 1; offset < size; offset++) {
        blocks = blocks_of(bytes);
        blocks_find(blocks, TABLE_FUNCTION_CODE)->payload.count = offset;
        assert_false(is_accepted(blocks));
        for (int bit = 0; bit < 8; bit++) {
            blocks = blocks_of(bytes);
            blocks_find(blocks, TABLE_FUNCTION_CODE)->payload.items[offset] ^= 1 << bit;
            is_accepted(blocks);
        }
    }
    blocks = blocks_of(bytes);
    blocks_find(blocks, TABLE_FUNCTION_CODE)->header.function = 99;
    assert_false(is_accepted(blocks));
    free(bytes.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_function_comes_back_as_it_was),
                                       cmocka_unit_test(a_function_without_room_is_left_out),
                                       cmocka_unit_test(each_broken_rule_is_refused),
                                       cmocka_unit_test(no_cut_or_changed_byte_does_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
