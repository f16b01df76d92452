#include "base/source_file.h"

#include "base/array.h"
#include "base/regular_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_HASHED_BYTES = 64 << 20
};

static const char *const extensions[] = {
    "c",   "h",   "cc",  "cp",  "cpp",   "cxx", "c++", "cppm", "hh",  "hpp", "hxx", "h++",
    "ipp", "tcc", "tpp", "inl", "inc",   "def", "cu",  "cuh",  "m",   "mm",  "s",   "asm",
    "y",   "yy",  "l",   "ll",  "td",    "rs",  "go",  "jl",   "zig", "d",   "nim", "f",
    "for", "f77", "f90", "f95", "f03",   "f08", "adb", "ads",  "pas", "ml",  "hs",  "scm",
    "lua", "py",  "pyx", "rb",  "swift", "js",  "ts",  "cs",   "kt",  "java"};

static char *read_content(int file, size_t size, const char *path, struct error *error) {
    char *content = allocate_zeroed(size + 1, 1);
    if (read(file, content, size) == (ssize_t)size)
        return content;
    error_set(error, "cannot read the whole of %s", path);
    free(content);
    return NULL;
}

static char *read_regular(const char *path, int flags, off_t limit, struct stat *status,
                          struct error *error) {
    int file = regular_file_open(path, flags, status);
    if (file < 0) {
        error_set(error, errno == ENODEV ? "%s is not a regular file" : "cannot read %s: %m", path);
        return NULL;
    }
    char *content = NULL;
    if (status->st_size > limit)
        error_set(error, "%s is larger than %d MiB", path, (int)(limit >> 20));
    else
        content = read_content(file, (size_t)status->st_size, path, error);
    close(file);
    return content;
}

bool source_file_hash(const char *path, uint64_t *hash) {
    struct error ignored;
    struct stat status;
    char *content =
        *path == '/' ? read_regular(path, 0, MOST_HASHED_BYTES, &status, &ignored) : NULL;
    if (!content)
        return false;
    *hash = XXH3_64bits(content, (size_t)status.st_size);
    free(content);
    if (status.st_mode & S_IROTH)
        return true;
    struct source_code code;
    bool is_source = source_code_read(&code, path, &ignored) && code.hash == *hash;
    source_code_clear(&code);
    return is_source;
}

bool source_code_check_name(const char *path, struct error *error) {
    const char *dot = strrchr(basename(path), '.');
    for (size_t row = 0; dot && row < COUNT_OF(extensions); row++)
        if (strcasecmp(dot + 1, extensions[row]) == 0)
            return true;
    return error_set(error, "%s does not have the extension of source code", path);
}

bool source_code_read(struct source_code *code, const char *path, struct error *error) {
    *code = (struct source_code){.path = realpath(path, NULL)};
    if (!code->path)
        return error_set(error, "cannot read %s: %m", path);
    struct stat status = {0};
    if (source_code_check_name(code->path, error)) // a link there now has come since
        code->text = read_regular(code->path, O_NOFOLLOW, SOURCE_MOST_SHOWN_BYTES, &status, error);
    size_t size = (size_t)status.st_size;
    if (code->text && strlen(code->text) == size) {
        code->hash = XXH3_64bits(code->text, size);
        return true;
    }
    if (code->text)
        error_set(error, "%s is not text", code->path);
    source_code_clear(code);
    return false;
}

void source_code_clear(struct source_code *code) {
    free(code->path);
    free(code->text);
    *code = (struct source_code){0};
}
