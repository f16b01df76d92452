#include "symbols/cache.h"

#include "base/array.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_BYTES = 256 << 20,
    MOST_ENTRIES = 500,
};

struct entry {
    char name[NAME_MAX + 1];
    struct stat status;
};

// Closes it if it is not, or if it has any of those permissions.
static int keep_if_own(int folder, mode_t forbidden) {
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                       !(status.st_mode & forbidden)))
        return folder;
    close(folder);
    return -1;
}

// Closes the parent.
static int descend(int parent, const char *name, int flags, mode_t forbidden) {
    if (parent < 0)
        return -1;
    mkdirat(parent, name, S_IRWXU);
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    close(parent);
    return keep_if_own(folder, forbidden);
}

static int open_named_by(const char *variable) {
    const char *path = getenv(variable);
    return path && *path == '/' ? keep_if_own(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC), 0) : -1;
}

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

static int open_folder(void) {
    if (is_set("WICK_NO_CACHE"))
        return -1;
    int parent = is_set("XDG_CACHE_HOME") ? open_named_by("XDG_CACHE_HOME")
                                          : descend(open_named_by("HOME"), ".cache", 0, 0);
    return descend(parent, "wick", O_NOFOLLOW, S_IRWXG | S_IRWXO);
}

static struct entry entry_of(struct cache_key key) {
    struct entry entry = {0};
    snprintf(entry.name, sizeof entry.name, "%s-%016" PRIx64, key.kind, key.hash);
    return entry;
}

// A checksum follows the content. So an entry needs no temporary name while it is written, and one
// that a crash or a full disk cut short is simply made again.
static size_t size_if_whole(const struct mapping *mapping, uint64_t seed) {
    uint64_t checksum;
    if (mapping->size < sizeof checksum)
        return 0;
    size_t size = mapping->size - sizeof checksum;
    memcpy(&checksum, mapping->data + size, sizeof checksum);
    return checksum == XXH3_64bits_withSeed(mapping->data, size, seed) ? size : 0;
}

size_t cache_read(struct cache_key key, struct mapping *mapping) {
    *mapping = (struct mapping){0};
    int folder = open_folder();
    if (folder < 0)
        return 0;
    struct entry entry = entry_of(key);
    int file = openat(folder, entry.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return 0;
    size_t size = mapping_of_file(mapping, file) ? size_if_whole(mapping, key.hash) : 0;
    if (size)
        futimens(file, NULL);
    else
        mapping_release(mapping);
    close(file);
    return size;
}

static int by_latest_use(const void *left, const void *right) {
    time_t first = ((const struct entry *)left)->status.st_mtime;
    time_t second = ((const struct entry *)right)->status.st_mtime;
    return (first < second) - (first > second);
}

static void make_room(DIR *folder, size_t needed) {
    ARRAY(struct entry) entries = {0};
    ARRAY_RESERVE(entries, 1);
    for (struct dirent *listed; (listed = readdir(folder));) {
        struct entry entry;
        snprintf(entry.name, sizeof entry.name, "%s", listed->d_name);
        if (fstatat(dirfd(folder), entry.name, &entry.status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(entry.status.st_mode))
            ARRAY_PUSH(entries, entry);
    }
    qsort(entries.items, entries.count, sizeof *entries.items, by_latest_use);
    ARRAY_EACH (entry, entries) {
        needed += (size_t)entry->status.st_size;
        if (needed > MOST_BYTES || entry - entries.items >= MOST_ENTRIES - 1)
            unlinkat(dirfd(folder), entry->name, 0);
    }
    free(entries.items);
}

// Another process may have an earlier file mapped, so that one is never written to.
static void write_entry(int folder, struct cache_key key, const void *content, size_t size) {
    struct entry entry = entry_of(key);
    unlinkat(folder, entry.name, 0);
    int file =
        openat(folder, entry.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    uint64_t checksum = XXH3_64bits_withSeed(content, size, key.hash);
    struct iovec parts[] = {{(void *)content, size}, {&checksum, sizeof checksum}};
    if (writev(file, parts, COUNT_OF(parts)) != (ssize_t)(size + sizeof checksum))
        unlinkat(folder, entry.name, 0);
    close(file);
}

void cache_write(struct cache_key key, const void *content, size_t size) {
    // To write past that limit would raise a signal.
    struct rlimit limit;
    if (size > CACHE_LARGEST_ENTRY || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        size >= limit.rlim_cur)
        return;
    int descriptor = open_folder();
    if (descriptor < 0)
        return;
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        return;
    }
    make_room(folder, size);
    write_entry(descriptor, key, content, size);
    closedir(folder);
}
