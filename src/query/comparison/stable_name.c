#include "query/comparison/stable_name.h"

#include "base/bytes.h"

#include <pthread.h>
#include <regex.h>

enum {
    LONGEST_NAME = 16384 // a search is quadratic at worst, so a longer one stays as it is
};

#define HEX "[0-9a-fA-F]"
#define RANDOM "[A-Za-z0-9_]"
#define WORD_END "($|[^A-Za-z0-9])"

// The second group of `pattern` becomes `replacement`. Only names with `hint` are searched, which
// spares nearly all of them.
static const struct rule {
    const char *hint, *pattern, *replacement;
} rules[] = {
    {"0x", "(^|[^A-Za-z0-9])(0x" HEX "+)" WORD_END, "0x..."},
    {".so.", "(\\.so)((\\.[0-9]+)+)", ""},
    // Compilers' clones, and Rust's hashes.
    {" [clone .", "()( \\[clone \\.[^]]*\\])", ""},
    {".", "()(\\.(isra|constprop|part|llvm|lto_priv|__uniq|specialized|cold)\\." HEX "+)" WORD_END,
     ""},
    {".cold", "()(\\.cold)($|[ _])", ""},
    {"::h", "()(::h" HEX "{16})" WORD_END, ""},
    // What Julia and the JVM number as they go.
    {"#", "(^|[^ )])(#[0-9]+)", "#N"},
    {"_", "^(julia|jfptr|japi[13]|jlcapi|j)_[^ ]*_([0-9]+)($|[ _])", "N"},
    {"$$Lambda$", "(\\$\\$Lambda\\$)([0-9]+(/[0-9]+)?)" WORD_END, "N"},
    {"Accessor", "(Generated[A-Za-z]*Accessor)([0-9]+)", "N"},
    // Process and thread ids.
    {"-", "(-)([0-9]+/[0-9]+|[0-9]{4,})$", "N"},
    {"process ", "^(process )([0-9]+)", "N"},
    {"/proc/", "(/proc/)([0-9]+)", "N"},
    // Temporary names: those of known tools, then any that looks as if it came from mkstemp.
    {"/", "(/cc|/rustc|/jl_|/tmp\\.)(" RANDOM "{6}|" RANDOM "{10})($|[./ ])", "XXXXXX"},
    {"/tmp", "(/tmp)(" RANDOM "{8})($|[./ ])", "XXXXXX"},
    {"tmp/", "(tmp/[^/ ]*-)(" HEX "{6})\\.", "XXXXXX"},
    {"tmp/", "(tmp/[^/ ]*[-._])([a-z]*[A-Z0-9][A-Za-z0-9]*)($|[. ])", "XXXXXX"},
    {"", "(^|[-=/])(" HEX "{16,})" WORD_END, "XXXXXX"},
};

static regex_t compiled[COUNT_OF(rules)];

static void compile_rules(void) {
    for (size_t row = 0; row < COUNT_OF(rules); row++)
        if (regcomp(&compiled[row], rules[row].pattern, REG_EXTENDED))
            abort();
}

// Frees `name`.
static char *apply(char *name, size_t row) {
    byte_array result = {0};
    const char *rest = name;
    regmatch_t groups[3];
    while (regexec(&compiled[row], rest, COUNT_OF(groups), groups, 0) == 0) {
        bytes_append(&result, rest, (size_t)groups[2].rm_so);
        bytes_append(&result, rules[row].replacement, strlen(rules[row].replacement));
        rest += groups[2].rm_eo;
    }
    if (rest == name)
        return name;
    bytes_append(&result, rest, strlen(rest) + 1);
    free(name);
    return (char *)result.items;
}

// After a space, a quote, a bracket, "=" or an option such as "-I".
static bool starts_path(const char *name, const char *slash) {
    return slash == name || strchr(" \"'(=,@", slash[-1]) ||
           (slash - name >= 3 && slash[-3] == ' ' && slash[-2] == '-');
}

static void drop_folders(char *name, unsigned folders) {
    for (char *path = name; (path = strchr(path, '/')); path += strcspn(path, " \"',")) {
        if (!starts_path(name, path))
            continue;
        char *kept = path + strcspn(path, " \"',");
        for (unsigned parts = 0; kept > path && parts <= folders;)
            parts += *--kept == '/';
        memmove(path, kept, strlen(kept) + 1);
    }
}

char *stable_name(const char *name, unsigned folders) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char *stable = allocate_copy(name);
    if (strlen(name) > LONGEST_NAME || !strpbrk(name, "0123456789./"))
        return stable;
    pthread_once(&once, compile_rules);
    for (size_t row = 0; row < COUNT_OF(rules); row++)
        if (strstr(stable, rules[row].hint))
            stable = apply(stable, row);
    drop_folders(stable, folders);
    return stable;
}
