#include "base/source_file.h"

#include "base/allocate.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MAX_SOURCE_SIZE = 64 << 20
};

char *source_file_read(const char *path, uint64_t *hash) {
    struct stat status;
    if (*path != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > MAX_SOURCE_SIZE)
        return NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    size_t size = (size_t)status.st_size;
    char *content = allocate_zeroed(size + 1, 1);
    bool is_read = read(file, content, size) == status.st_size;
    close(file);
    if (!is_read) {
        free(content);
        return NULL;
    }
    *hash = XXH3_64bits(content, size);
    return content;
}
