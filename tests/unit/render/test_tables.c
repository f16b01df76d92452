// Tables, paragraphs and shortened names in terminals of several kinds.
#include "../trace/fixtures/testing.h"
#include "base/text.h"
#include "render/shorten.h"
#include "render/table.h"

#include <pty.h>
#include <unistd.h>

#define GCC_LINE                                                                                  \
    "/usr/lib/gcc/x86_64-linux-gnu/12/cc1plus -quiet -imultiarch x86_64-linux-gnu -D_GNU_SOURCE " \
    "/home/me/project/src/heavy.cpp -quiet -dumpbase other.cpp -dumpbase-ext .cpp -O2 -o /tmp/x.s"
#define CLANG_LINE                                                                         \
    "/usr/lib/llvm-14/bin/clang -cc1 -triple x86_64-pc-linux-gnu -main-file-name other.c " \
    "-O1 -o heavy.o -x c++ src/heavy.cpp"

static void long_names_keep_what_tells_them_apart(void **state) {
    (void)state;
    static const struct {
        text_shortener *shorten;
        const char *text;
        size_t width;
        const char *expected;
    } cases[] = {
        {shorten_command, "/bin/sh -c true", 20, "/bin/sh -c true"},
        {shorten_command, "/usr/bin/sh -c true", 12, "sh -c true"},
        {shorten_command, "sh -c cc a.c && cc b.c", 14, "sh -c cc a.c …"},
        {shorten_command, "/usr/bin/ld -o a a.o b.o c.o", 12, "ld -o a a.o…"},
        {shorten_command, GCC_LINE, 60, "cc1plus -O2 … /home/me/project/src/heavy.cpp"},
        {shorten_command, GCC_LINE, 30, "cc1plus -O2 … heavy.cpp"},
        {shorten_command, GCC_LINE, 17, "cc1plus heavy.cpp"},
        {shorten_command, CLANG_LINE, 40, "clang -cc1 -O1 … src/heavy.cpp"},
        {shorten_command, "      ", 3, ""},
        {shorten_function, "int ns::f<long>(char const*)", 28, "int ns::f<long>(char const*)"},
        {shorten_function, "int ns::f<long>(char const*)", 27, "ns::f"},
        {shorten_function, "outer::inner::method(int)", 14, "…inner::method"},
        {shorten_path, "/a/b/日本.c:12", 8, "…本.c:12"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        char *shortened = cases[index].shorten(cases[index].text, cases[index].width);
        assert_string_equal(shortened, cases[index].expected);
        free(shortened);
    }
}

static void assert_table(size_t width, bool has_colour, const char *expected) {
    static const struct table_column columns[] = {{"size", true, STYLE_STRONG, NULL},
                                                  {"unused", false, STYLE_PLAIN, NULL},
                                                  {"name", false, STYLE_PLAIN, text_cut},
                                                  {"note", false, STYLE_PLAIN, NULL}};
    static const char *const cells[] = {
        "12345", "", "日本", "x", "7", "", "a\tname\033that is long", ""};
    struct table table = {columns, COUNT_OF(columns), .hides_titles = has_colour};
    for (size_t index = 0; index < COUNT_OF(cells); index++)
        table_add(&table, "%s", cells[index]);
    char *text;
    size_t length;
    struct terminal terminal = {open_memstream(&text, &length), width, has_colour};
    table_finish(&table, &terminal);
    fclose(terminal.stream);
    assert_string_equal(text, expected);
    free(text);
}

static void a_table_is_aligned_and_fits(void **state) {
    (void)state;
    assert_table(80, false,
                 " size  name                 note\n"
                 "12345  日本                 x\n"
                 "    7  a name\uFFFDthat is long\n");
    assert_table(26, false,
                 " size  name           note\n"
                 "12345  日本           x\n"
                 "    7  a name\uFFFDthat …\n");
    assert_table(22, true,
                 "\033[1m12345\033[0m  日本          x\n"
                 "    \033[1m7\033[0m  a name\uFFFDthat…\n");
}

static void a_paragraph_breaks_at_spaces(void **state) {
    (void)state;
    char *text;
    size_t length;
    struct terminal terminal = {open_memstream(&text, &length), 12, false};
    terminal_paragraph(&terminal, "- ", "one two to three unbreakable-word end");
    fclose(terminal.stream);
    assert_string_equal(text, "- one two to\n  three\n  unbreakable-word\n  end\n");
    free(text);
}

static void only_a_willing_terminal_gets_colours(void **state) {
    (void)state;
    int primary, secondary;
    assert_int_equal(openpty(&primary, &secondary, NULL, NULL, &(struct winsize){.ws_col = 93}), 0);
    FILE *screen = fdopen(secondary, "w"), *file = tmpfile();
    clearenv();
    assert_true(terminal_open(screen).has_colour);
    assert_int_equal(terminal_open(screen).width, 93);
    assert_false(terminal_open(file).has_colour);
    assert_int_equal(terminal_open(file).width, 120);
    setenv("NO_COLOR", "1", true);
    setenv("COLUMNS", "70", true);
    assert_false(terminal_open(screen).has_colour);
    assert_int_equal(terminal_open(file).width, 70);
    fclose(screen);
    fclose(file);
    close(primary);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_names_keep_what_tells_them_apart),
        cmocka_unit_test(a_table_is_aligned_and_fits),
        cmocka_unit_test(a_paragraph_breaks_at_spaces),
        cmocka_unit_test(only_a_willing_terminal_gets_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
