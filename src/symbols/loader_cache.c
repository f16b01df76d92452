#include "symbols/loader_cache.h"

#include "base/allocate.h"
#include "symbols/mapping.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    FOR_X86_64 = 0x303
};

static const char MAGIC[] = "glibc-ld.so.cache1.1";

struct cache_header {
    char magic[sizeof MAGIC - 1];
    uint32_t count, unused[6];
};

struct cache_entry {
    uint32_t flags, name, path, unused; // the texts are offsets from the header
    uint64_t needed_features;
};

static const char *text_at(const char *cache, size_t size, uint32_t offset) {
    return offset < size && memchr(cache + offset, 0, size - offset) ? cache + offset : "";
}

static char *find(const char *cache, size_t size, const char *name) {
    struct cache_header header;
    struct cache_entry entry;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, cache, sizeof header);
    for (size_t row = 0; row < header.count && row < (size - sizeof header) / sizeof entry; row++) {
        memcpy(&entry, cache + sizeof header + row * sizeof entry, sizeof entry);
        if (entry.flags == FOR_X86_64 && !entry.needed_features &&
            strcmp(text_at(cache, size, entry.name), name) == 0)
            return allocate_copy(text_at(cache, size, entry.path));
    }
    return NULL;
}

char *loader_cache_find(const char *name) {
    int descriptor = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    struct mapping mapping;
    bool is_mapped = mapping_of_file(&mapping, descriptor);
    close(descriptor);
    if (!is_mapped)
        return NULL;
    // Until glibc 2.32, a table in an older format came first.
    const char *bytes = (const char *)mapping.data;
    const char *start = memmem(bytes, mapping.size, MAGIC, strlen(MAGIC));
    char *path = start ? find(start, mapping.size - (size_t)(start - bytes), name) : NULL;
    mapping_release(&mapping);
    return path;
}
