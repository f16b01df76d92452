#include "../trace/fixtures/testing.h"
#include "base/output_file.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool replace(const char *path, const char *text, struct error *error) {
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    fputs(text, file.stream);
    return output_file_keep(&file, error);
}

static void assert_content(const char *path, const char *expected) {
    char text[64] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    assert_string_equal(text, expected);
}

static int enter_folder(void **state) {
    *state = strdup("/tmp/wick-test-XXXXXX");
    struct error error;
    return !mkdtemp(*state) || chdir(*state) != 0 || !replace("out", "old", &error);
}

// Fails if a temporary file was left behind.
static int leave_folder(void **state) {
    unlink("out");
    unlink("link");
    int result = rmdir(*state);
    free(*state);
    return result;
}

static void a_failed_write_keeps_the_old_content(void **state) {
    (void)state;
    struct error error;
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, limit.rlim_max});
    bool replaced = replace("out", "too long", &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(replaced);
    assert_string_equal(error.message, "cannot write out: File too large");
    assert_content("out", "old");
}

static void a_link_and_a_mode_survive(void **state) {
    (void)state;
    struct error error;
    struct stat status;
    assert_int_equal(chmod("out", 0640), 0);
    assert_int_equal(symlink("out", "link"), 0);
    assert_true(replace("link", "new", &error));
    assert_content("out", "new");
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

static void a_folder_is_not_replaced(void **state) {
    (void)state;
    struct error error;
    assert_false(replace(".", "new", &error));
    assert_string_equal(error.message, "cannot write .: Is a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_failed_write_keeps_the_old_content, enter_folder,
                                        leave_folder),
        cmocka_unit_test_setup_teardown(a_link_and_a_mode_survive, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(a_folder_is_not_replaced, enter_folder, leave_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
