#include "support.h"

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
        cmocka_unit_test(source_paths_have_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
