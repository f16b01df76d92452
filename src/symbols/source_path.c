#include "symbols/source_path.h"

#include "base/allocate.h"

#include <stdbool.h>
#include <string.h>

// Removes "." and "NAME/.." in place.
static void simplify(char *path) {
    char *root = path + (path[0] == '/'), *end = root;
    size_t removable = 0;
    for (const char *part = root; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        bool is_parent = length == 2 && part[0] == '.' && part[1] == '.';
        if (is_parent && removable) {
            char *slash = memrchr(root, '/', (size_t)(end - root));
            end = slash ? slash : root;
            removable--;
        } else if (length && !(length == 1 && part[0] == '.')) {
            if (end > root)
                *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
            removable += !is_parent;
        }
        part = next;
    }
    *end = '\0';
}

// Reproducible builds have a relative directory, which may be in front of the file already.
static bool needs_directory(const char *directory, const char *file) {
    if (!directory || !directory[0] || file[0] == '/')
        return false;
    size_t length = strlen(directory);
    return strncmp(file, directory, length) != 0 || file[length] != '/';
}

const char *source_path(struct arena *arena, const char *directory, const char *file) {
    char *path = needs_directory(directory, file) ? allocate_format("%s/%s", directory, file)
                                                  : allocate_copy(file);
    // Only the file system knows where ".." leads from a symbolic link such as /bin.
    char *real = path[0] == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    simplify(path);
    const char *best = real ? real : path;
    const char *copy = arena_copy(arena, best, strlen(best));
    free(real);
    free(path);
    return copy;
}
