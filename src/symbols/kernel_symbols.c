#include "symbols/kernel_symbols.h"

#include "symbols/demangle.h"

#include <pthread.h>
#include <stdio.h>

enum {
    // The file gives no sizes. This keeps a module's last function from taking in whatever follows.
    FUNCTION_SIZE_LIMIT = 128 * 1024
};

// A line is "ADDRESS TYPE NAME", and for a module "\t[MODULE]" after that.
static void add_line(struct kernel_symbols *symbols, char *line) {
    char *rest;
    uint64_t address = strtoull(line, &rest, 16);
    if (!address || strnlen(rest, 4) < 4)
        return;
    char *text = rest + 3;
    text[strcspn(text, "\t\n")] = '\0';
    bool is_code =
        strchr("tTwW", rest[1]) && strcmp(text, "_etext") != 0 && strcmp(text, "_einittext") != 0;
    const char *name = is_code ? demangle(&symbols->arena, text) : NULL;
    ranges_add(&symbols->ranges, address, address, (uint64_t)name);
}

void kernel_symbols_load(struct kernel_symbols *symbols, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        add_line(symbols, line);
    free(line);
    fclose(file);
    ranges_sort(&symbols->ranges);
}

const char *kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address) {
    const struct range *range = ranges_before(&symbols->ranges, address);
    if (!range || address - range->start >= FUNCTION_SIZE_LIMIT)
        return NULL;
    // The kernel lists the best of several aliases first.
    while (range > symbols->ranges.items && range[-1].start == range->start && range[-1].value)
        range--;
    return (const char *)range->value;
}

void kernel_symbols_clear(struct kernel_symbols *symbols) {
    arena_clear(&symbols->arena);
    free(symbols->ranges.items);
    *symbols = (struct kernel_symbols){0};
}

static struct kernel_symbols running;

static void load_running(void) {
    kernel_symbols_load(&running, "/proc/kallsyms");
}

const struct kernel_symbols *kernel_symbols_running(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_running);
    return &running;
}
