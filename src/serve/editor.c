#include "serve/editor.h"

#include "base/bytes.h"
#include "base/text.h"
#include "serve/launch.h"

#include <inttypes.h>
#include <stdio.h>

#define FILE_MARK "{file}"
#define LINE_MARK "{line}"
#define SPACES " \t\n"

// Moves `*text` past one word. Returns false if a quote is left open.
static bool take_word(struct editor *editor, const char **text) {
    char *word = allocate_zeroed(strlen(*text) + 1, 1), quote = 0;
    ARRAY_PUSH(editor->words, word);
    for (; **text && (quote || !strchr(SPACES, **text)); ++*text) {
        if (**text == quote)
            quote = 0;
        else if (!quote && strchr("'\"", **text))
            quote = **text;
        else
            *word++ = **text;
    }
    return !quote;
}

bool editor_parse(struct editor *editor, const char *command, struct error *error) {
    *editor = (struct editor){0};
    bool has_file = false;
    for (const char *rest = command; *(rest += strspn(rest, SPACES));) {
        if (!take_word(editor, &rest))
            return error_set(error, "the editor's command has an unclosed quote: %s", command);
        has_file |= strstr(editor->words.items[editor->words.count - 1], FILE_MARK) != NULL;
    }
    if (!editor->words.count || strstr(editor->words.items[0], FILE_MARK))
        return error_set(error, "the editor's command must start with a program, as in "
                                "'code -g {file}:{line}'");
    if (!has_file)
        ARRAY_PUSH(editor->words, allocate_copy(FILE_MARK));
    return true;
}

void editor_clear(struct editor *editor) {
    ARRAY_EACH (word, editor->words)
        free(*word);
    free(editor->words.items);
    *editor = (struct editor){0};
}

// In one pass, so that a mark inside the path stays as it is.
static char *fill_in(const char *word, const char *path, const char *line) {
    byte_array filled = {0};
    while (*word) {
        if (text_take(&word, FILE_MARK))
            bytes_append(&filled, path, strlen(path));
        else if (text_take(&word, LINE_MARK))
            bytes_append(&filled, line, strlen(line));
        else
            bytes_append(&filled, word++, 1);
    }
    ARRAY_PUSH(filled, 0);
    return (char *)filled.items;
}

bool editor_open(const struct editor *editor, const char *path, uint64_t line,
                 struct error *error) {
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64, line ? line : 1);
    struct editor filled = {0};
    ARRAY_EACH (word, editor->words)
        ARRAY_PUSH(filled.words, fill_in(*word, path, digits));
    ARRAY_PUSH(filled.words, NULL);
    bool is_started = launch(filled.words.items, false, error);
    editor_clear(&filled);
    return is_started;
}
