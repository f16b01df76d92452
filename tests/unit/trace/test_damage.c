// Files that are cut, damaged, foreign, or written by a later release.
#include "fixtures/blocks.h"
#include "fixtures/builder.h"
#include "fixtures/sample.h"
#include "fixtures/testing.h"

static void assert_refused(byte_array bytes, const char *reason) {
    struct error error;
    assert_null(open_bytes(bytes, false, &error));
    assert_contains(error.message, reason);
}

static loose_blocks sample_blocks(void) {
    byte_array bytes = sample_recording();
    loose_blocks blocks = blocks_of(bytes);
    free(bytes.items);
    return blocks;
}

static void assert_blocks_refused(loose_blocks blocks, const char *reason) {
    byte_array bytes = blocks_join(blocks);
    assert_refused(bytes, reason);
    free(bytes.items);
}

static size_t blocks_within(const struct trace *trace, size_t length) {
    size_t count = 0;
    for (size_t index = 0; index < trace->blocks.count; index++) {
        const struct trace_block *block = &trace->blocks.items[index];
        count += block->offset + sizeof block->header + block->header.stored_size <= length;
    }
    return count;
}

static void a_cut_at_any_length_keeps_the_whole_blocks(void **state) {
    (void)state;
    struct error error;
    byte_array bytes = sample_recording(), cut = bytes;
    struct trace *whole = open_bytes(bytes, false, &error);
    for (cut.count = 0; cut.count < sizeof(struct file_header); cut.count++)
        assert_refused(cut, cut.count ? "cut off inside its header" : "is empty");
    for (; cut.count < bytes.count; cut.count++) {
        struct trace *trace = open_bytes(cut, false, &error);
        assert_non_null(trace);
        assert_false(trace->complete);
        assert_null(trace->damage);
        assert_int_equal(trace->blocks.count, blocks_within(whole, cut.count));
        trace_close(trace);
    }
    trace_close(whole);
    free(bytes.items);
}

static void any_flipped_byte_is_noticed_and_what_precedes_it_is_salvaged(void **state) {
    (void)state;
    struct error error;
    byte_array bytes = sample_recording();
    struct trace *whole = open_bytes(bytes, false, &error);
    for (size_t offset = 0; offset < bytes.count; offset++) {
        bool is_in_block = offset >= sizeof(struct file_header);
        bytes.items[offset] ^= 1 << offset % 8;
        assert_refused(bytes, is_in_block ? "fails its checksum (--salvage" : "/proc/self/fd");
        struct trace *trace = open_bytes(bytes, true, &error);
        assert_int_equal(trace != NULL, is_in_block);
        if (trace) {
            assert_non_null(trace->damage);
            assert_int_equal(trace->blocks.count, blocks_within(whole, offset));
        }
        trace_close(trace);
        bytes.items[offset] ^= 1 << offset % 8;
    }
    trace_close(whole);
    free(bytes.items);
}

static void other_files_are_refused_with_the_cause(void **state) {
    (void)state;
    struct error error;
    assert_null(trace_open("/nonexistent/x.wick", false, &error));
    assert_string_equal(error.message,
                        "cannot read /nonexistent/x.wick: No such file or directory");

    byte_array bytes = sample_recording();
    bytes.items[offsetof(struct file_header, version)] = 2;
    assert_refused(bytes, "has format 2, and this wick reads up to 1: use a newer wick");
    memcpy(bytes.items, "PERFILE2", sizeof "PERFILE2");
    assert_refused(bytes, "is not a wick recording");
    free(bytes.items);
}

static void an_unknown_table_is_skipped_unless_it_is_required(void **state) {
    (void)state;
    loose_blocks blocks = sample_blocks();
    blocks_find(blocks, TABLE_TAGS)->header.table = 40;
    struct error error;
    byte_array bytes = blocks_join(blocks);
    struct trace *trace = open_bytes(bytes, false, &error);
    assert_true(trace->complete);
    assert_int_equal(trace->tags.count, 1);
    trace_close(trace);

    blocks = blocks_of(bytes);
    free(bytes.items);
    blocks_find(blocks, 40)->header.flags = BLOCK_REQUIRED;
    assert_blocks_refused(blocks, "cannot read (table 40): use a newer wick");
}

static void an_unknown_column_is_skipped(void **state) {
    (void)state;
    loose_blocks blocks = sample_blocks();
    // Columns 7 and 99, in codings that do not exist yet.
    const uint8_t columns[] = {7, 5, 2, 0xff, 0xff, 99, 6, 1, 0x80};
    bytes_append(&blocks_find(blocks, TABLE_THREADS)->payload, columns, sizeof columns);
    struct error error;
    byte_array bytes = blocks_join(blocks);
    struct trace *trace = open_bytes(bytes, false, &error);
    assert_true(trace->complete);
    assert_int_equal(trace->threads.items[2].tid, 200);
    trace_close(trace);
    free(bytes.items);
}

static void assert_row_refused(enum trace_table table, const void *row) {
    struct builder builder = builder_start();
    trace_writer_row(builder.writer, table, row);
    byte_array bytes = builder_bytes(&builder, 1);
    assert_refused(bytes, "is malformed");
    free(bytes.items);
}

static void references_that_lead_nowhere_or_in_circles_are_refused(void **state) {
    (void)state;
    assert_row_refused(TABLE_STACKS, &(struct trace_stack){.parent = 1});
    assert_row_refused(TABLE_STACKS, &(struct trace_stack){.location = 1});
    assert_row_refused(TABLE_UNITS, &(struct trace_unit){.parent = 1});
    assert_row_refused(TABLE_UNITS, &(struct trace_unit){.id = 2});
    assert_row_refused(TABLE_PROCESSES, &(struct trace_process){.parent = 1});
    assert_row_refused(TABLE_SOURCES, &(struct trace_source){.name = 1000});
    assert_row_refused(TABLE_CATEGORIES, &(struct trace_category){.account = ACCOUNT_COUNT});
}

// Replacing rows adds none, so a row after them is no excuse for a reference past the end.
static void a_replaced_row_cannot_refer_past_its_table(void **state) {
    (void)state;
    struct builder builder = builder_start();
    builder_row(&builder, TABLE_PROCESSES, trace_process, .pid = 1);
    builder_row(&builder, TABLE_PROCESSES, trace_process, .id = 1, .parent = 2);
    byte_array bytes = builder_bytes(&builder, 1);
    assert_refused(bytes, "is malformed");
    free(bytes.items);
}

static void counts_and_order_are_checked(void **state) {
    (void)state;
    loose_blocks blocks = sample_blocks();
    blocks_find(blocks, TABLE_STRINGS)->header.rows--;
    assert_blocks_refused(blocks, "is malformed");
    blocks = sample_blocks();
    blocks_find(blocks, TABLE_STACKS)->header.rows++;
    assert_blocks_refused(blocks, "is malformed");
    blocks = sample_blocks();
    ARRAY_PUSH(blocks, {.header.table = TABLE_END});
    assert_blocks_refused(blocks, "is malformed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_length_keeps_the_whole_blocks),
        cmocka_unit_test(any_flipped_byte_is_noticed_and_what_precedes_it_is_salvaged),
        cmocka_unit_test(other_files_are_refused_with_the_cause),
        cmocka_unit_test(an_unknown_table_is_skipped_unless_it_is_required),
        cmocka_unit_test(an_unknown_column_is_skipped),
        cmocka_unit_test(references_that_lead_nowhere_or_in_circles_are_refused),
        cmocka_unit_test(a_replaced_row_cannot_refer_past_its_table),
        cmocka_unit_test(counts_and_order_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
