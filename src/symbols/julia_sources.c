#include "symbols/julia_sources.h"

#include "base/allocate.h"

#include <string.h>
#include <unistd.h>

char *julia_source_path(const char *root, const char *file) {
    static const char installed[] = "/share/julia/";
    const char *inside = strstr(file, installed);
    if (!*file || (*file == '/' && (!inside || access(file, F_OK) == 0)))
        return allocate_copy(file);
    char *path =
        inside ? allocate_format("%s/%s", root, inside + strlen(installed))
               : allocate_format("%s/base/%s", root, file + (strncmp(file, "./", 2) == 0 ? 2 : 0));
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return allocate_copy(file);
}
