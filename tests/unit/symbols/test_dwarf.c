#include "support.h"

#include "symbols/dwarf_lines.h"
#include "symbols/source_path.h"

#include <stdio.h>

static void places_are_named(void **state) {
    struct subject subject = subject_open(*state);
    assert_places(&subject, *state);
    subject_close(&subject);
}

// addr2line prints each address, and then FILE:LINE for each frame, innermost first.
static void lines_agree_with_addr2line(void **state) {
    (void)state;
    const char *path = FIXTURES "gcc_4";
    struct place places[PLACE_COUNT];
    run_places(path, places);
    unsigned long start = file_address(loaded_symbol(path, "_ZN6shapes5outerEi"));
    char *command = allocate_format("seq %lu %lu | xargs printf '%%x\\n' | addr2line -aie '%s'",
                                    start, file_address(places[1].address), path);
    FILE *output = popen(command, "r");
    struct subject subject = subject_open(path);
    struct named_frames named = {0};
    size_t compared = 0;
    for (char line[4096]; fgets(line, sizeof line, output);) {
        const char *colon = strrchr(line, ':');
        if (!colon) {
            assert_int_equal(named.count, 0);
            named = namer_name(subject.namer, subject.image, strtoull(line, NULL, 16));
        } else if (named.count) {
            assert_int_equal(named.frames[--named.count].line, strtoul(colon + 1, NULL, 10));
            compared++;
        } else {
            fail_msg("a frame is missing: %s", line);
        }
    }
    assert_int_equal(pclose(output), 0);
    assert_true(compared > 20);
    subject_close(&subject);
    free(command);
}

static size_t compare_rows(struct dwarf_lines *lines, Dwarf_Die *unit) {
    Dwarf_Lines *rows;
    size_t count = 0, compared = 0;
    dwarf_getsrclines(unit, &rows, &count);
    for (size_t index = 0; index < 2 * count; index++) {
        Dwarf_Addr address;
        dwarf_lineaddr(dwarf_onesrcline(rows, index / 2), &address);
        address -= index % 2;
        Dwarf_Line *row = dwarf_haspc(unit, address) == 1 ? dwarf_getsrc_die(unit, address) : NULL;
        int number;
        if (!row || dwarf_lineno(row, &number))
            continue;
        struct dwarf_line line = dwarf_lines_find(lines, unit, address);
        assert_int_equal(line.number, number);
        assert_string_equal(basename(line.path), basename(dwarf_linesrc(row, NULL, NULL)));
        compared++;
    }
    return compared;
}

// The fixture's line program is long enough to have many stretches.
static void every_row_agrees_with_libdw(void **state) {
    (void)state;
    const char *const paths[] = {FIXTURES "rows_gcc_5", FIXTURES "rows_clang_4"};
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        struct elf_file file;
        struct dwarf_lines lines;
        assert_true(elf_file_open(&file, paths[index]));
        dwarf_lines_load(&lines, &file);
        Dwarf *dwarf = dwarf_begin_elf(file.elf, DWARF_C_READ, NULL);
        Dwarf_Die unit;
        size_t compared = 0;
        for (Dwarf_CU *next = NULL; !dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL);)
            compared += compare_rows(&lines, &unit);
        assert_true(compared > 2000);
        dwarf_lines_clear(&lines);
        dwarf_end(dwarf);
        elf_file_close(&file);
    }
}

static void source_paths_have_one_spelling(void **state) {
    (void)state;
    const char *const cases[][3] = {
        {"/absent/build", "../src/./a.c", "/absent/src/a.c"},
        {"/absent/build", "/other//a.c", "/other/a.c"},
        {"./malloc", "./malloc/malloc.c", "malloc/malloc.c"},
        {"./nptl", "../sysdeps/a.h", "sysdeps/a.h"},
        {NULL, "../../a.c", "../../a.c"},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(source_path(&arena, cases[index][0], cases[index][1]), cases[index][2]);
    arena_clear(&arena);
}

#define BUILD(fixture) \
    { .name = (#fixture), .test_func = places_are_named, .initial_state = FIXTURES #fixture }

int main(void) {
    const struct CMUnitTest tests[] = {
        BUILD(gcc_4),
        BUILD(gcc_5),
        BUILD(gcc_unoptimised),
        BUILD(gcc_lto),
        BUILD(clang_4),
        BUILD(clang_5),
        BUILD(zlib),
        BUILD(zlib_gnu),
#ifdef HAS_ZSTD_FIXTURE
        BUILD(zstd),
#endif
        BUILD(linked),
        BUILD(linked_without_id),
        BUILD(dwz),
        cmocka_unit_test(lines_agree_with_addr2line),
        cmocka_unit_test(every_row_agrees_with_libdw),
        cmocka_unit_test(source_paths_have_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
