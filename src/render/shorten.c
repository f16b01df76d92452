#include "render/shorten.h"

#include "base/bytes.h"
#include "base/text.h"
#include "render/svg_short_name.h"

#define ELLIPSIS "…"

char *shorten_path(const char *path, size_t width) {
    size_t remaining = text_width(path);
    if (remaining <= width || width < 2)
        return text_cut(path, width);
    while (remaining >= width) {
        const char *start = path;
        text_next(&path);
        char character[8] = {0};
        memcpy(character, start, (size_t)(path - start));
        remaining -= text_width(character);
    }
    return allocate_format(ELLIPSIS "%s", path);
}

char *shorten_function(const char *name, size_t width) {
    if (text_width(name) <= width)
        return allocate_copy(name);
    char *bare = svg_short_name(&(struct call_node){.name = name, .type = NODE_NATIVE});
    char *result = strstr(bare, "::") ? shorten_path(bare, width) : text_cut(bare, width);
    free(bare);
    return result;
}

typedef ARRAY(char *) word_array;

static bool is_one_of(const char *word, const char *const *list) {
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list;
}

// The last word that names a source file and is not the value of an option, or zero.
static size_t find_source(const word_array *words) {
    static const char *const extensions[] = {
        ".c",  ".cc", ".cpp", ".cxx", ".c++",   ".C",   ".cppm", ".i",  ".ii",
        ".m",  ".mm", ".cu",  ".s",   ".S",     ".rs",  ".go",   ".f",  ".f90",
        ".ll", ".bc", ".jl",  ".py",  ".swift", ".zig", ".js",   ".sh", NULL};
    static const char *const options_with_files[] = {
        "-o",  "-dumpbase", "-dumpbase-ext", "-main-file-name", "-include", "-imacros",
        "-MT", "-MQ",       "-MF",           "-auxbase-strip",  NULL};
    for (size_t index = words->count - 1; index > 0; index--) {
        const char *word = words->items[index], *extension = strrchr(word, '.');
        if (*word != '-' && extension && is_one_of(extension, extensions) &&
            !is_one_of(words->items[index - 1], options_with_files))
            return index;
    }
    return 0;
}

// How much of a command line is kept.
enum command_detail {
    KEEP_ALL,
    KEEP_ESSENTIALS,
    KEEP_BASE_NAME, // the same, without the source's folder
    KEEP_SOURCE,    // the program and that base name alone
};

static bool is_kept(const word_array *words, size_t index, size_t source,
                    enum command_detail detail) {
    const char *word = words->items[index];
    if (detail == KEEP_ALL || index == 0 || index == source)
        return true;
    bool is_mode = index == 1 && strncmp(word, "-cc1", strlen("-cc1")) == 0;
    return detail != KEEP_SOURCE && (is_mode || strncmp(word, "-O", strlen("-O")) == 0);
}

static char *join(const word_array *words, size_t source, enum command_detail detail) {
    byte_array line = {0};
    bool is_in_gap = false;
    for (size_t index = 0; index < words->count; index++) {
        const char *word = words->items[index];
        bool keeps = is_kept(words, index, source, detail);
        if (index == 0 || (index == source && detail >= KEEP_BASE_NAME))
            word = basename(word);
        if (!keeps && (is_in_gap || detail == KEEP_SOURCE))
            continue;
        is_in_gap = !keeps;
        word = keeps ? word : ELLIPSIS;
        bytes_append(&line, " ", index > 0);
        bytes_append(&line, word, strlen(word));
    }
    bytes_append(&line, "", 1);
    return (char *)line.items;
}

static char *shorten_words(const word_array *words, size_t width) {
    size_t source = find_source(words);
    enum command_detail detail = KEEP_ALL;
    char *line = join(words, source, detail);
    while (source && detail < KEEP_SOURCE && text_width(line) > width) {
        free(line);
        line = join(words, source, ++detail);
    }
    char *result = text_cut(line, width);
    free(line);
    return result;
}

char *shorten_command(const char *command, size_t width) {
    if (text_width(command) <= width)
        return allocate_copy(command);
    char *copy = allocate_copy(command), *rest;
    word_array words = {0};
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        ARRAY_PUSH(words, word);
    char *result = words.count ? shorten_words(&words, width) : allocate_copy("");
    free(words.items);
    free(copy);
    return result;
}
