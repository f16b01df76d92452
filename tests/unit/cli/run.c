#include "run.h"

#include "cli/commands.h"
#include "fixtures/builder.h"
#include "fixtures/sample.h"
#include "fixtures/testing.h"

#include <stdio.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

struct redirection {
    int descriptor, saved;
};

static struct redirection redirect(int descriptor, byte_array content) {
    struct redirection redirection = {descriptor, dup(descriptor)};
    int file = memory_file_of(content).descriptor;
    dup2(file, descriptor);
    close(file);
    return redirection;
}

static const char *restore(struct redirection redirection, byte_array *content) {
    off_t size = lseek(redirection.descriptor, 0, SEEK_END);
    content->count = 0;
    ARRAY_EXTEND(*content, (size_t)size + 1);
    ssize_t copied = pread(redirection.descriptor, content->items, (size_t)size, 0);
    dup2(redirection.saved, redirection.descriptor);
    close(redirection.saved);
    assert_int_equal(copied, size);
    return (const char *)content->items;
}

struct outcome run_on(byte_array recording, const char *line) {
    static byte_array in, out, err;
    char copy[512], *argv[32] = {0};
    int argc = 0;
    snprintf(copy, sizeof copy, "%s", line);
    for (char *rest = copy; rest; argc++) {
        char *word = strsep(&rest, " ");
        argv[argc] = strcmp(word, "FILE") == 0 ? "/proc/self/fd/0" : word;
    }

    fflush(NULL);
    struct redirection input = redirect(STDIN_FILENO, recording);
    assert_int_equal(lseek(STDIN_FILENO, 0, SEEK_SET), 0);
    struct redirection output = redirect(STDOUT_FILENO, (byte_array){0});
    // A sanitizer writes to the descriptor, and its reports should stay visible.
    FILE *real_stderr = stderr;
    char *messages;
    size_t length;
    stderr = open_memstream(&messages, &length);
    struct outcome outcome = {.status = commands_run(argc, argv)};
    fflush(stdout);
    fclose(stderr);
    stderr = real_stderr;
    err.count = 0;
    bytes_append(&err, messages, length + 1);
    free(messages);
    outcome.err = (const char *)err.items;
    outcome.out = restore(output, &out);
    restore(input, &in);
    return outcome;
}

struct outcome run(const char *line) {
    byte_array recording = sample_recording();
    struct outcome outcome = run_on(recording, line);
    free(recording.items);
    return outcome;
}

static yajl_val parse(const char *text) {
    char message[256];
    yajl_val root = yajl_tree_parse(text, message, sizeof message);
    if (!root)
        fail_msg("not JSON: %s\n%s", message, text);
    return root;
}

void assert_json(const char *text) {
    yajl_tree_free(parse(text));
}

static yajl_val step_into(yajl_val value, const char *step) {
    if (!YAJL_IS_ARRAY(value))
        return yajl_tree_get(value, (const char *[]){step, NULL}, yajl_t_any);
    size_t index = strtoul(step, NULL, 10);
    return index < value->u.array.len ? value->u.array.values[index] : NULL;
}

const char *json_at(const char *text, const char *path) {
    static char result[4096];
    snprintf(result, sizeof result, "%s", path);
    yajl_val root = parse(text), value = root;
    for (char *rest = result; rest && value;)
        value = step_into(value, strsep(&rest, "/"));
    static const char *const words[] = {[yajl_t_object] = "object",
                                        [yajl_t_array] = "array",
                                        [yajl_t_true] = "true",
                                        [yajl_t_false] = "false",
                                        [yajl_t_null] = "null"};
    snprintf(result, sizeof result, "%s",
             !value                  ? "absent"
             : YAJL_IS_STRING(value) ? value->u.string
             : YAJL_IS_NUMBER(value) ? value->u.number.r
                                     : words[value->type]);
    yajl_tree_free(root);
    return result;
}

void assert_json_fields(const char *json, const char *const *paths_and_values) {
    for (const char *const *pair = paths_and_values; *pair; pair += 2)
        if (strcmp(json_at(json, pair[0]), pair[1]) != 0)
            fail_msg("%s should be %s in\n%s", pair[0], pair[1], json);
}
