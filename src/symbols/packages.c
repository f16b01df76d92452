#include "symbols/packages.h"

#include "base/array.h"
#include "base/text.h"
#include "symbols/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// With a merged /usr, a list may have /lib for what the kernel reports as /usr/lib.
static const char *without_usr(const char *path) {
    return text_starts_with(path, "/usr/") ? path + strlen("/usr") : path;
}

// Most listed files are documents and headers, and a user's own programs are in no list.
static bool may_be_packaged_code(const char *path) {
    return text_starts_with(path, "/lib") || text_starts_with(path, "/bin/") ||
           text_starts_with(path, "/sbin/") || text_starts_with(path, "/opt/") ||
           text_starts_with(path, "/games/");
}

// glibc and Python predate the automatic -dbgsym packages, and still have their own.
static const char *debug_package(struct arena *arena, const char *list_name) {
    char package[NAME_MAX + 1], name[sizeof package + 16];
    snprintf(package, sizeof package, "%.*s", (int)(strlen(list_name) - strlen(".list")),
             list_name);
    package[strcspn(package, ":")] = '\0';
    const char *python = package + (text_starts_with(package, "lib") ? strlen("lib") : 0);
    if (strcmp(package, "libc6") == 0)
        return "libc6-dbg";
    if (text_starts_with(python, "python3."))
        snprintf(name, sizeof name, "%.*s-dbg", (int)strcspn(python, "-"), python);
    else
        snprintf(name, sizeof name, "%s-dbgsym", package);
    return arena_copy(arena, name, strlen(name));
}

static void add_list(struct packages *packages, DIR *folder, const char *list_name) {
    int descriptor = openat(dirfd(folder), list_name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    FILE *list = fdopen(descriptor, "r");
    if (!list) {
        close(descriptor);
        return;
    }
    const char *package = debug_package(&packages->arena, list_name);
    char buffer[64 * 1024], line[PATH_MAX];
    setvbuf(list, buffer, _IOFBF, sizeof buffer);
    while (fgets_unlocked(line, sizeof line, list)) {
        const char *path = without_usr(line);
        if (may_be_packaged_code(path))
            map_put(&packages->by_path_hash, XXH3_64bits(path, strcspn(path, "\n")),
                    (uint64_t)package);
    }
    fclose(list);
}

static void load(struct packages *packages) {
    packages->is_loaded = true;
    DIR *folder = opendir(packages->database);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        const char *extension = strrchr(entry->d_name, '.');
        if (extension && strcmp(extension, ".list") == 0)
            add_list(packages, folder, entry->d_name);
    }
    closedir(folder);
}

static const char *find_in_lists(struct packages *packages, uint64_t path_hash) {
    if (!packages->is_loaded)
        load(packages);
    const char *package = map_get_pointer(&packages->by_path_hash, path_hash);
    return package ? package : "";
}

static const char *find(struct packages *packages, const char *path) {
    struct stat status;
    path = without_usr(path);
    if (!may_be_packaged_code(path) || stat(packages->database, &status) != 0)
        return "";
    // dpkg replaces a list by renaming another, which changes the folder's time.
    uint64_t path_hash = XXH3_64bits(path, strlen(path));
    struct cache_key key = {"package1", XXH3_64bits_withSeed(&status.st_ctim, sizeof status.st_ctim,
                                                             path_hash + status.st_ino)};
    struct mapping cached;
    size_t size = cache_read(key, &cached);
    const char *package = size ? arena_copy(&packages->arena, (const char *)cached.data, size - 1)
                               : find_in_lists(packages, path_hash);
    if (!size)
        cache_write(key, package, strlen(package) + 1);
    mapping_release(&cached);
    return package;
}

const char *packages_find_debug(struct packages *packages, const char *path) {
    // A link such as /usr/bin/python3 often belongs to another package than the program does.
    char *real = realpath(path, NULL);
    const char *package = find(packages, real ? real : path);
    free(real);
    return package;
}

void packages_clear(struct packages *packages) {
    map_clear(&packages->by_path_hash);
    arena_clear(&packages->arena);
    packages->is_loaded = false;
}
