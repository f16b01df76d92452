// Quantities and untrusted text.
#include "../trace/fixtures/testing.h"
#include "base/array.h"
#include "base/quantity.h"
#include "base/text.h"

#define REFUSED 12345

static void quantities_are_parsed_exactly_or_refused(void **state) {
    (void)state;
    static const struct {
        bool (*parse)(const char *, uint64_t *);
        const char *text;
        uint64_t value;
    } cases[] = {
        {quantity_parse_duration, "1.5s", 1500 * MS},
        {quantity_parse_duration, "0.3s", 300 * MS},
        {quantity_parse_duration, "200ms", 200 * MS},
        {quantity_parse_duration, ".5us", 500},
        {quantity_parse_duration, "2min", 120000 * MS},
        {quantity_parse_duration, "0", 0},
        {quantity_parse_duration, "1.00000000000000000000000000000000000000009s", 1000 * MS},
        {quantity_parse_duration, "5", REFUSED},
        {quantity_parse_duration, "-1s", REFUSED},
        {quantity_parse_duration, "s", REFUSED},
        {quantity_parse_duration, "1.2.3s", REFUSED},
        {quantity_parse_duration, "9999999h", REFUSED},
        {quantity_parse_bytes, "10M", 10 << 20},
        {quantity_parse_bytes, "1.5GiB", 3U << 29},
        {quantity_parse_bytes, "2 kb", 2048},
        {quantity_parse_bytes, "10Mx", REFUSED},
        {quantity_parse_bytes, "", REFUSED},
        {quantity_parse_count, "1.5k", 1500},
        {quantity_parse_count, "18446744073709551615", UINT64_MAX},
        {quantity_parse_count, "18446744073709551616", REFUSED},
        {quantity_parse_count, "1.5", REFUSED},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        uint64_t value = REFUSED;
        assert_int_equal(cases[index].parse(cases[index].text, &value),
                         cases[index].value != REFUSED);
        assert_int_equal(value, cases[index].value);
    }
}

static void quantities_are_printed_to_three_digits(void **state) {
    (void)state;
    assert_string_equal(quantity_format(999, QUANTITY_BYTES).text, "999 B");
    assert_string_equal(quantity_format(1023, QUANTITY_BYTES).text, "1.00 KiB");
    assert_string_equal(quantity_format(UINT64_MAX, QUANTITY_BYTES).text, "16.0 EiB");
    assert_string_equal(quantity_format(999600, QUANTITY_NANOSECONDS).text, "1.00 ms");
    assert_string_equal(quantity_format(9996000, QUANTITY_NANOSECONDS).text, "10.0 ms");
    assert_string_equal(quantity_format(100, QUANTITY_COUNT).text, "100");
    assert_string_equal(quantity_format(UINT64_MAX, QUANTITY_COUNT).text,
                        "18,446,744,073,709,551,615");
    assert_string_equal(quantity_format_moment(1003999999).text, "1.003s");
    assert_string_equal(quantity_format_share(1, 3).text, "33.3%");
    assert_string_equal(quantity_format_share(1, 100000).text, "<0.1%");
    assert_string_equal(quantity_format_share(99999, 100000).text, ">99.9%");
    assert_string_equal(quantity_format_share(0, 0).text, "0.0%");
}

static void assert_copy(char *copy, const char *expected) {
    assert_string_equal(copy, expected);
    free(copy);
}

static void stray_bytes_and_controls_are_replaced(void **state) {
    (void)state;
    assert_copy(text_valid("é日😀\n\033"), "é日😀\n\033");
    assert_copy(text_valid("\xc0\x80"), "\uFFFD\uFFFD");           // overlong
    assert_copy(text_valid("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD"); // a surrogate
    assert_copy(text_valid("x\xe6\x97"), "x\uFFFD\uFFFD");         // cut short
    assert_copy(text_printable("a\r\n\033[2J\x7f\xc2\x9b"), "a  \uFFFD[2J\uFFFD\uFFFD");
    assert_copy(text_printable((char[]){'\xe2', '\x80', '\xae', 0}), "\uFFFD"); // right to left
}

static void text_is_cut_by_columns(void **state) {
    (void)state;
    assert_int_equal(text_width("aé日"), 4);
    assert_copy(text_cut("abcd", 4), "abcd");
    assert_copy(text_cut("abcde", 4), "abc…");
    assert_copy(text_cut("日本語", 4), "日…");
    assert_copy(text_cut("ab", 0), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_parsed_exactly_or_refused),
        cmocka_unit_test(quantities_are_printed_to_three_digits),
        cmocka_unit_test(stray_bytes_and_controls_are_replaced),
        cmocka_unit_test(text_is_cut_by_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
