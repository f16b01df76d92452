// Recordings whose checksums are right and whose content is anything at all. Most of what these
// tests look for is found by the sanitizers.
#include "base/text.h"
#include "fixtures/blocks.h"
#include "fixtures/builder.h"
#include "fixtures/jit.h"
#include "fixtures/sample.h"
#include "fixtures/testing.h"
#include "run.h"

static const char *const lines[] = {
    "info FILE",
    "info FILE --json",
    "report FILE",
    "report FILE --json --category heap --from 41ms",
    "units FILE",
    "units FILE --json --from 45ms --to 80ms",
    "top FILE --json",
    "top FILE --of alloc --unit 2 --thread cc1",
    "flame FILE -o - --lines --reverse --collapse-recursion",
    "flame FILE -o - --of peak --pid 100",
    "flame FILE -o - --of live --category heap --to 75ms",
    "hist FILE --of alloc --measure allocated",
    "hist FILE --json",
    "report FILE --unit 2",
};

static void assert_harmless(const char *text) {
    char *valid = text_valid(text);
    assert_string_equal(valid, text);
    free(valid);
    for (; *text; text++)
        assert_true(*text == '\n' || (unsigned char)*text >= ' ');
}

// Returns the number of commands that succeeded.
static size_t run_all(byte_array recording) {
    size_t successes = 0;
    for (size_t index = 0; index < COUNT_OF(lines); index++) {
        struct outcome outcome = run_on(recording, lines[index]);
        assert_in_range(outcome.status, 0, 1);
        assert_true(outcome.status == 0 || *outcome.err);
        assert_harmless(outcome.out);
        assert_harmless(outcome.err);
        if (outcome.status == 0 && strstr(lines[index], "--json"))
            assert_json(outcome.out);
        successes += outcome.status == 0;
    }
    return successes;
}

static void names_cannot_steer_a_terminal_or_break_a_format(void **state) {
    (void)state;
    byte_array sample = sample_recording();
    loose_blocks blocks = blocks_of(sample);
    byte_array *strings = &blocks_find(blocks, TABLE_STRINGS)->payload;
    static const char *const victims[] = {"parse", "make all", "cc1 -O2 a.c", "zlib1g-dbgsym",
                                          "timer signals"};
    for (size_t index = 0; index < COUNT_OF(victims); index++) {
        char *name =
            memmem(strings->items, strings->count, victims[index], strlen(victims[index]) + 1);
        memcpy(name, (char[]){'\033', '\n', ';', '\xff', '"'}, 5);
    }
    byte_array recording = blocks_join(blocks);
    assert_int_equal(run_all(recording), COUNT_OF(lines));
    assert_string_equal(run_on(recording, "flame FILE -o - --from 20ms --to 21ms").out,
                        "cc1;main;\uFFFD :\uFFFD\" 5000000\n");
    assert_string_equal(json_at(run_on(recording, "top FILE --json").out, "0/function"),
                        "\033\n;\uFFFD\"");
    free(recording.items);
    free(sample.items);
}

static void extreme_numbers_and_empty_rows_are_survived(void **state) {
    (void)state;
    struct builder builder = builder_start();
    builder_process(&builder, 100, "cc1", "", UINT64_MAX, 0);
    builder_row(&builder, TABLE_UNITS, trace_unit, .kind = 77, .state = 77, .end = UINT64_MAX);
    builder_gap(&builder, 77, "", 0, "new", UINT64_MAX);
    builder_row(&builder, TABLE_FRAMES, trace_frame, .type = 77);
    uint32_t stack = trace_writer_stack(builder.writer, 0, 0);
    builder_class(&builder, 1, "", UINT64_MAX / 2);
    trace_writer_property(builder.writer, PROPERTY_START_TIME, "", UINT64_MAX);
    for (uint32_t round = 0; round < 4; round++) {
        builder_gap(&builder, GAP_LOST, "", 0, "", UINT64_MAX);
        trace_writer_event(builder.writer, builder.cpu + round % 2,
                           &(struct trace_event){round, UINT64_MAX - 1, round / 2, stack,
                                                 UINT64_MAX, UINT64_MAX, .amount = 1});
        builder_change(&builder, round * MS, round % 2, UINT64_MAX / 2, 3);
        int64_t bytes = round % 2 ? INT64_MIN : INT64_MAX;
        change_writer_amount(builder.changes, CHANGE_AMOUNT, ACCOUNT_PROCESS, 1,
                             &(struct trace_amount){bytes, {bytes, bytes, bytes}});
    }
    byte_array recording = builder_bytes(&builder, UINT64_MAX);
    assert_int_equal(run_all(recording), COUNT_OF(lines));
    free(recording.items);
}

static void mutate(struct loose_block *block, uint64_t *seed) {
    static const uint8_t telling[] = {0, 1, 2, 3, 0x7f, 0x80, 0xff};
    bool in_header = !block->payload.count || !random_below(seed, 4);
    uint8_t *bytes = in_header ? (uint8_t *)&block->header : block->payload.items;
    uint8_t *byte =
        &bytes[random_below(seed, in_header ? sizeof block->header : block->payload.count)];
    *byte = random_below(seed, 2) ? telling[random_below(seed, sizeof telling)]
                                  : *byte ^ (1 << random_below(seed, 8));
}

static void mutated_recordings_are_read_or_refused(void **state) {
    const size_t rounds = 750;
    byte_array sample = *state ? jit_recording() : sample_recording();
    size_t successes = 0;
    uint64_t seed = 1;
    for (size_t round = 0; round < rounds; round++) {
        loose_blocks blocks = blocks_of(sample);
        for (size_t count = 0; count <= round % 2; count++)
            mutate(&blocks.items[random_below(&seed, blocks.count)], &seed);
        byte_array recording = blocks_join(blocks);
        successes += run_all(recording);
        assert_in_range(run_on(recording, "hist FILE --name *").status, 0, 1);
        free(recording.items);
    }
    assert_in_range(successes, rounds * COUNT_OF(lines) / 10, rounds * COUNT_OF(lines) * 9 / 10);
    free(sample.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_cannot_steer_a_terminal_or_break_a_format),
        cmocka_unit_test(extreme_numbers_and_empty_rows_are_survived),
        cmocka_unit_test(mutated_recordings_are_read_or_refused),
        {"and so are those of a JIT", mutated_recordings_are_read_or_refused, NULL, NULL, "jit"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
