#include "render/shorten.h"

#include "base/bytes.h"
#include "base/text.h"
#include "render/svg/svg_short_name.h"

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

char *shorten_to_bare_function(const char *name, size_t width) {
    char *bare = svg_short_name(&(struct call_node){.name = name, .type = NODE_NATIVE});
    char *result = strstr(bare, "::") ? shorten_path(bare, width) : text_cut(bare, width);
    free(bare);
    return result;
}

char *shorten_function(const char *name, size_t width) {
    return text_width(name) <= width ? allocate_copy(name) : shorten_to_bare_function(name, width);
}

typedef ARRAY(char *) word_array;

// The last word that names a source file and is not the value of an option, or zero.
static size_t find_source(const word_array *words) {
    static const char *const extensions[] = {
        ".c",  ".cc", ".cpp", ".cxx", ".c++",   ".C",   ".cppm", ".i",  ".ii",
        ".m",  ".mm", ".cu",  ".s",   ".S",     ".rs",  ".go",   ".f",  ".f90",
        ".ll", ".bc", ".jl",  ".py",  ".swift", ".zig", ".js",   ".sh", NULL};
    static const char *const options_with_files[] = {
        "-o",  "-dumpbase", "-dumpbase-ext", "-main-file-name", "-include", "-imacros",
        "-MT", "-MQ",       "-MF",           "-auxbase-strip",  NULL};
    // A shell's script may mention many files, and compiles none.
    if (text_equals_any(basename(words->items[0]),
                        (const char *[]){"sh", "bash", "dash", "zsh", NULL}))
        return 0;
    for (size_t index = words->count - 1; index > 0; index--) {
        const char *word = words->items[index], *extension = strrchr(word, '.');
        if (*word != '-' && extension && text_equals_any(extension, extensions) &&
            !text_equals_any(words->items[index - 1], options_with_files))
            return index;
    }
    return 0;
}

static void append_word(byte_array *line, const char *word) {
    bytes_append(line, " ", line->count > 0);
    bytes_append(line, word, strlen(word));
}

static bool is_telling_option(const char *word) {
    return text_starts_with(word, "-O") || text_starts_with(word, "-cc1");
}

// The program's base name with all its arguments, or with only those that tell compilations apart.
static char *join(const word_array *words, bool keeps_all) {
    byte_array line = {0};
    append_word(&line, basename(words->items[0]));
    for (size_t index = 1; index < words->count; index++)
        if (keeps_all || is_telling_option(words->items[index]))
            append_word(&line, words->items[index]);
    bytes_append(&line, "", 1);
    return (char *)line.items;
}

// Tries ever shorter forms. Build systems give many files one name, so folders go only if they
// must.
static char *shorten_words(const word_array *words, size_t width) {
    size_t source = find_source(words);
    const char *path = words->items[source];
    char *start = join(words, false);
    char *forms[] = {
        join(words, true),
        allocate_format("%s " ELLIPSIS " %s", start, path),
        allocate_format("%s " ELLIPSIS " %s", start, basename(path)),
        allocate_format("%s %s", basename(words->items[0]), basename(path)),
    };
    size_t chosen = 0;
    while (source && chosen + 1 < COUNT_OF(forms) && text_width(forms[chosen]) > width)
        chosen++;
    char *result = text_cut(forms[chosen], width);
    for (size_t form = 0; form < COUNT_OF(forms); form++)
        free(forms[form]);
    free(start);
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
