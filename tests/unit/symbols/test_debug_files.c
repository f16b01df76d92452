#include "support.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_flags(const char *path, uint32_t flags) {
    struct subject subject = subject_open(path);
    namer_set_debug_directory(subject.namer, "debug");
    subject_name(&subject, 0);
    assert_int_equal(namer_flags(subject.namer, subject.image), flags);
    subject_close(&subject);
}

static size_t count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void the_build_id_finds_and_verifies_a_file(void **state) {
    (void)state;
    struct subject subject = subject_open(FIXTURES "stripped");
    const char *id = image_build_id(subject.image);
    char *path = allocate_format("debug/.build-id/%.2s/%s.debug", id, id + 2);
    copy_file(FIXTURES "clang_5", path);
    assert_flags(FIXTURES "stripped", MODULE_NO_SYMBOLS | MODULE_NO_LINES);

    copy_file(FIXTURES "stripped.debug", path);
    namer_set_debug_directory(subject.namer, "debug");
    assert_places(&subject, FIXTURES "stripped");
    subject_close(&subject);
    free(path);
}

static void a_link_is_followed_to_each_usual_place(void **state) {
    copy_file(FIXTURES "linked", "library");
    assert_int_equal(mkfifo("linked.debug", 0600), 0);
    assert_flags("library", MODULE_NO_SYMBOLS | MODULE_NO_LINES);

    copy_file(FIXTURES "linked.debug", ".debug/linked.debug");
    assert_flags("library", 0);
    unlink(".debug/linked.debug");

    char *folder = realpath(*state, NULL), *path = allocate_format("debug%s/linked.debug", folder);
    copy_file(FIXTURES "linked.debug", path);
    assert_flags("library", 0);
    free(path);
    free(folder);
}

static void a_wrong_checksum_is_rejected(void **state) {
    (void)state;
    copy_file(FIXTURES "linked_without_id", "library");
    byte_array bytes = read_file(FIXTURES "linked_without_id.debug");
    ARRAY_PUSH(bytes, 0);
    write_file("linked_without_id.debug", bytes.items, bytes.count);
    assert_flags("library", MODULE_NO_SYMBOLS | MODULE_NO_LINES);
    free(bytes.items);
}

static void a_wrong_dwz_file_leaves_the_symbols(void **state) {
    (void)state;
    copy_file(FIXTURES "dwz", "library");
    copy_file(FIXTURES "gcc_5", "dwz.shared");
    assert_flags("library", MODULE_NO_LINES);
}

static void a_dwz_file_may_hold_only_strings(void **state) {
    (void)state;
    assert_flags(FIXTURES "dwz_strings", 0);
}

static void no_descriptor_stays_open(void **state) {
    (void)state;
    const char *const paths[] = {FIXTURES "dwz", FIXTURES "linked"};
    size_t before = count_descriptors();
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        struct subject subject = subject_open(paths[index]);
        assert_places(&subject, paths[index]);
        assert_int_equal(count_descriptors(), before);
        subject_close(&subject);
    }
}

static void debuginfod_is_used_only_on_request(void **state) {
    struct subject subject = subject_open(FIXTURES "stripped");
    char *served = allocate_format("buildid/%s/debuginfo", image_build_id(subject.image));
    char *url = allocate_format("file://%s", (char *)*state);
    copy_file(FIXTURES "stripped.debug", served);
    unsetenv("DEBUGINFOD_URLS");
    assert_non_null(namer_debuginfod_obstacle());
    setenv("DEBUGINFOD_URLS", url, true);
    setenv("DEBUGINFOD_CACHE_PATH", "cache", true);
    assert_flags(FIXTURES "stripped", MODULE_NO_SYMBOLS | MODULE_NO_LINES);
    assert_int_equal(access("cache", F_OK), -1);

    namer_destroy(subject.namer);
    subject.namer = namer_create(true);
    assert_null(namer_debuginfod_obstacle());
    assert_places(&subject, FIXTURES "stripped");
    subject_close(&subject);
    free(served);
    free(url);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_build_id_finds_and_verifies_a_file),
        SCRATCH_TEST(a_link_is_followed_to_each_usual_place),
        SCRATCH_TEST(a_wrong_checksum_is_rejected),
        SCRATCH_TEST(a_wrong_dwz_file_leaves_the_symbols),
        cmocka_unit_test(a_dwz_file_may_hold_only_strings),
        cmocka_unit_test(no_descriptor_stays_open),
        SCRATCH_TEST(debuginfod_is_used_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
