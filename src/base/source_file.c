#include "base/source_file.h"

#include "base/array.h"

#include <fcntl.h>
#include <sys/stat.h>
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

static bool check_status(const struct stat *status, const char *path, off_t limit,
                         struct error *error) {
    if (!S_ISREG(status->st_mode))
        return error_set(error, "%s is not a regular file", path);
    return status->st_size <= limit ||
           error_set(error, "%s is larger than %d MiB", path, (int)(limit >> 20));
}

// The file is checked before it is opened, since opening a device may act on it, and again after,
// since the path may have changed in between.
static char *read_regular(const char *path, off_t limit, size_t *size, struct error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !check_status(&status, path, limit, error))
        return NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    char *content = NULL;
    if (file < 0 || fstat(file, &status) != 0) {
        error_set(error, "cannot read %s: %m", path);
    } else if (check_status(&status, path, limit, error)) {
        *size = (size_t)status.st_size;
        content = allocate_zeroed(*size + 1, 1);
    }
    if (content && read(file, content, *size) != status.st_size) {
        error_set(error, "cannot read the whole of %s", path);
        free(content);
        content = NULL;
    }
    if (file >= 0)
        close(file);
    return content;
}

char *source_file_read(const char *path, uint64_t *hash) {
    struct error ignored;
    size_t size;
    char *content = *path == '/' ? read_regular(path, MOST_HASHED_BYTES, &size, &ignored) : NULL;
    if (content)
        *hash = XXH3_64bits(content, size);
    return content;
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
    size_t size = 0;
    if (source_code_check_name(code->path, error))
        code->text = read_regular(code->path, SOURCE_MOST_SHOWN_BYTES, &size, error);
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
