#include "../trace/fixtures/testing.h"
#include "base/bytes.h"
#include "base/interner.h"
#include "base/name_list.h"

#include <stdio.h>

static void a_map_agrees_with_an_array(void **state) {
    (void)state;
    uint64_t expected[500] = {0}, seed = 1;
    struct map map = {0};
    for (uint64_t step = 1; step < 100000; step++) {
        uint64_t slot = random_below(&seed, COUNT_OF(expected)), key = slot << 40;
        assert_int_equal(map_get(&map, key), expected[slot]);
        if (random_below(&seed, 3)) {
            map_put(&map, key, expected[slot] = step);
        } else {
            assert_int_equal(map_remove(&map, key), expected[slot]);
            expected[slot] = 0;
        }
    }
    size_t present = 0, visited = 0;
    for (size_t slot = 0; slot < COUNT_OF(expected); slot++)
        present += expected[slot] != 0;
    MAP_EACH (entry, map)
        visited += entry->value == expected[entry->key >> 40];
    assert_int_equal(map.count, present);
    assert_int_equal(visited, present);
    map_clear(&map);
}

static void an_array_keeps_its_items_and_zeroes_new_ones(void **state) {
    (void)state;
    ARRAY(int) numbers = {0};
    for (int number = 1; number <= 100; number++)
        ARRAY_PUSH(numbers, number);
    numbers.count = 10;
    ARRAY_EXTEND(numbers, 1000);
    ARRAY_EXTEND(numbers, 5);
    int sum = 0;
    ARRAY_EACH (number, numbers)
        sum += *number;
    assert_int_equal(numbers.count, 1000);
    assert_int_equal(sum, 55);
    free(numbers.items);
}

static void interned_texts_keep_their_numbers_and_places(void **state) {
    (void)state;
    struct interner interner = {0};
    assert_int_equal(interner_add(&interner, ""), 0);
    char *huge = allocate_format("%200000d", 1);
    const char *first = interner_text(&interner, interner_add(&interner, huge));
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t number = 2; number < 30000; number++) {
            char text[16];
            snprintf(text, sizeof text, "%u", number);
            assert_int_equal(interner_add(&interner, text), number);
            assert_string_equal(interner_text(&interner, number), text);
        }
    }
    assert_string_equal(first, huge);
    free(huge);
    interner_clear(&interner);
}

static void varints_come_back_and_fail_when_cut(void **state) {
    (void)state;
    static const int64_t values[] = {0, -1, 63, 64, -65, 1 << 20, INT64_MAX, INT64_MIN};
    byte_array bytes = {0};
    for (size_t index = 0; index < COUNT_OF(values); index++)
        bytes_append_varint(&bytes, zigzag_encode(values[index]));
    assert_int_equal(bytes.count, 1 + 1 + 1 + 2 + 2 + 4 + 10 + 10);
    struct byte_reader reader = {bytes.items, bytes.items + bytes.count, false};
    for (size_t index = 0; index < COUNT_OF(values); index++)
        assert_true(zigzag_decode(bytes_read_varint(&reader)) == values[index]);
    assert_false(reader.failed);

    reader = (struct byte_reader){bytes.items + 3, bytes.items + 4, false};
    assert_int_equal(bytes_read_varint(&reader), 0);
    assert_true(reader.failed);
    reader = (struct byte_reader){bytes.items + 2, bytes.items + bytes.count, false};
    struct byte_reader too_long = bytes_read_sized(&reader);
    assert_true(reader.failed && too_long.next == too_long.end);
    free(bytes.items);
}

static void a_name_list_is_distinct_and_bounded(void **state) {
    (void)state;
    struct name_list list = {0};
    assert_string_equal(name_list_finish(&list).text, "none");
    for (int number = 0; number < 40; number++)
        name_list_add(&list, "%d", number / 2);
    assert_string_equal(name_list_finish(&list).text,
                        "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and 8 more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(an_array_keeps_its_items_and_zeroes_new_ones),
        cmocka_unit_test(interned_texts_keep_their_numbers_and_places),
        cmocka_unit_test(varints_come_back_and_fail_when_cut),
        cmocka_unit_test(a_name_list_is_distinct_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
