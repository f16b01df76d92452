#include "support.h"

#include "symbols/cache.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct cache_key KEY = {"test", 0x2a};
static const char ENTRY[] = "wick/test-000000000000002a", CONTENT[] = "some content";

static bool is_found(struct cache_key key) {
    struct mapping mapping;
    size_t size = cache_read(key, &mapping);
    if (size) {
        assert_int_equal(size, sizeof CONTENT);
        assert_string_equal(mapping.data, CONTENT);
    }
    mapping_release(&mapping);
    return size;
}

static void store(struct cache_key key) {
    cache_write(key, CONTENT, sizeof CONTENT);
}

static size_t count_files(const char *pattern) {
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void entries_are_private_and_found_by_their_key(void **state) {
    (void)state;
    assert_false(is_found(KEY));
    store(KEY);
    assert_true(is_found(KEY));
    assert_false(is_found((struct cache_key){"other", KEY.hash}));
    assert_false(is_found((struct cache_key){KEY.kind, KEY.hash + 1}));
    struct stat status;
    assert_int_equal(stat(ENTRY, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    setenv("WICK_NO_CACHE", "1", true);
    assert_false(is_found(KEY));
    unsetenv("WICK_NO_CACHE");
}

static void a_damaged_entry_is_made_again(void **state) {
    (void)state;
    store(KEY);
    byte_array bytes = read_file(ENTRY);
    for (size_t index = 0; index < bytes.count; index++) {
        write_file(ENTRY, bytes.items, index);
        assert_false(is_found(KEY));
        bytes.items[index] ^= 1;
        write_file(ENTRY, bytes.items, bytes.count);
        assert_false(is_found(KEY));
        bytes.items[index] ^= 1;
    }
    store(KEY);
    assert_true(is_found(KEY));
    free(bytes.items);
}

static void a_folder_that_others_reach_is_not_used(void **state) {
    (void)state;
    store(KEY);
    assert_int_equal(chmod("wick", 0770), 0);
    assert_false(is_found(KEY));
    assert_int_equal(chmod("wick", 0700), 0);
    assert_int_equal(rename("wick", "elsewhere"), 0);
    assert_int_equal(symlink("elsewhere", "wick"), 0);
    assert_false(is_found(KEY));
    assert_int_equal(unlink("wick"), 0);
    if (chown(".", geteuid() + 1, getegid()) != 0)
        return; // only root can go on, and only root could write there
    store(KEY);
    assert_int_equal(count_files("wick"), 0);
}

static void the_entries_unused_the_longest_make_room(void **state) {
    (void)state;
    store(KEY);
    write_file("wick/large", "", 0);
    assert_int_equal(truncate("wick/large", 256 << 20), 0);
    assert_int_equal(utimensat(AT_FDCWD, "wick/large", (struct timespec[]){{2, 0}, {2, 0}}, 0), 0);
    assert_int_equal(utimensat(AT_FDCWD, ENTRY, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    assert_true(is_found(KEY));
    store((struct cache_key){"later", 0});
    assert_true(is_found(KEY));
    assert_int_equal(count_files("wick/*"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(entries_are_private_and_found_by_their_key),
        SCRATCH_TEST(a_damaged_entry_is_made_again),
        SCRATCH_TEST(a_folder_that_others_reach_is_not_used),
        SCRATCH_TEST(the_entries_unused_the_longest_make_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
