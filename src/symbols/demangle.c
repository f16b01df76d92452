#include "symbols/demangle.h"

#include "base/array.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    // libiberty refuses C++ symbols of over 1,024 characters, which templates often exceed. Up to
    // this length its recursion is known to fit in a thread's stack.
    SYMBOL_LIMIT = 8 * 1024,
    // Back-references let a short symbol stand for gigabytes.
    NAME_LIMIT = 16 * 1024,
};

static const char ellipsis[] = "...";

struct output {
    char text[NAME_LIMIT + sizeof ellipsis];
    size_t length;
    jmp_buf full;
};

static const char *const clone_words[] = {
    "cold", "isra", "constprop", "part", "llvm", "lto_priv", "localalias", "__uniq", "specialized"};

static bool is_clone_suffix(const char *dot) {
    size_t length = strcspn(dot + 1, ".");
    const char *rest = dot + 1 + length;
    // In Rust's legacy mangling two dots separate the parts of a path.
    if (dot[-1] == '.' || (rest[0] && !isalnum((unsigned char)rest[1])))
        return false;
    for (size_t index = 0; index < COUNT_OF(clone_words); index++)
        if (strlen(clone_words[index]) == length && !memcmp(clone_words[index], dot + 1, length))
            return true;
    return false;
}

static size_t length_without_suffixes(const char *symbol) {
    size_t length = symbol[0] != '\0';
    while (symbol[length] && symbol[length] != '@' &&
           !(symbol[length] == '.' && is_clone_suffix(symbol + length)))
        length++;
    return length;
}

static void append(const char *text, size_t length, void *context) {
    struct output *output = context;
    size_t taken = length < NAME_LIMIT - output->length ? length : NAME_LIMIT - output->length;
    memcpy(output->text + output->length, text, taken);
    output->length += taken;
    if (taken < length) {
        memcpy(output->text + output->length, ellipsis, sizeof ellipsis);
        output->length += sizeof ellipsis - 1;
        longjmp(output->full, 1); // the demanglers have no other way to stop
    }
}

static bool run_demanglers(char *symbol, struct output *output) {
    if (setjmp(output->full))
        return true;
    // Rust goes first, since its legacy symbols are valid C++ ones too.
    output->length = 0;
    if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, output))
        return true;
    output->length = 0;
    symbol[strcspn(symbol, ".")] = '\0';
    int options = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT;
    return cplus_demangle_v3_callback(symbol, options, append, output);
}

const char *demangle(struct arena *arena, const char *symbol) {
    size_t length = length_without_suffixes(symbol);
    if (is_mangled(symbol) && length < SYMBOL_LIMIT) {
        char bare[SYMBOL_LIMIT];
        struct output output;
        memcpy(bare, symbol, length);
        bare[length] = '\0';
        if (run_demanglers(bare, &output) && output.length)
            return arena_copy(arena, output.text, output.length);
    }
    return arena_copy(arena, symbol, length);
}
