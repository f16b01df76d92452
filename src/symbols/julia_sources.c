#include "symbols/julia_sources.h"

#include "base/allocate.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

// Where the file would be under `root`, or NULL. The caller frees it.
static char *installed_path(const char *root, const char *file) {
    static const char share[] = "/share/julia/";
    const char *shared = strstr(file, share), *parser = strstr(file, "/base/JuliaSyntax/");
    if (shared)
        return allocate_format("%s/%s", root, shared + strlen(share));
    if (parser)
        return allocate_format("%s%s", root, parser);
    if (*file == '/' || !*file)
        return NULL;
    return allocate_format("%s/base/%s", root, file + (text_starts_with(file, "./") ? 2 : 0));
}

char *julia_source_path(const char *root, const char *file) {
    char *path = installed_path(root, file);
    if (path && !(*file == '/' && access(file, F_OK) == 0) && access(path, F_OK) == 0)
        return path;
    free(path);
    return allocate_copy(file);
}
