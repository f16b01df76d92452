#include "record/waits/wait_paths.h"

#include "symbols/kernel_symbols.h"

static void *load_symbols(void *unused) {
    kernel_symbols_prepare();
    return unused;
}

uint32_t wait_paths_add(struct wait_paths *paths, const uint64_t *addresses, size_t count) {
    uint64_t hash = count;
    for (size_t index = 0; index < count; index++)
        hash = hash_mix(hash ^ addresses[index]);
    if (!map_get(&paths->by_hash, hash)) {
        struct wait_path path = {0};
        for (size_t index = 0; index < count; index++)
            ARRAY_PUSH(path.addresses, addresses[index]);
        ARRAY_PUSH(paths->paths, path);
        map_put(&paths->by_hash, hash, paths->paths.count);
    }
    return WAIT_REASON_COUNT + (uint32_t)map_get(&paths->by_hash, hash) - 1;
}

void wait_paths_prepare(struct wait_paths *paths, uint32_t cause) {
    if (cause < WAIT_REASON_COUNT || paths->is_needed)
        return;
    paths->is_needed = true;
    paths->is_loading = pthread_create(&paths->loader, NULL, load_symbols, NULL) == 0;
}

bool wait_paths_are_ready(struct wait_paths *paths) {
    if (paths->is_loading && pthread_tryjoin_np(paths->loader, NULL) == 0)
        paths->is_loading = false;
    return !paths->is_loading;
}

const struct wait_path *wait_paths_find(const struct wait_paths *paths, uint32_t cause) {
    return cause < WAIT_REASON_COUNT ? NULL : &paths->paths.items[cause - WAIT_REASON_COUNT];
}

// The outermost function decides, so that a fault inside a system call counts as that call, which
// is all that /proc would show.
enum wait_reason wait_paths_reason(struct wait_paths *paths, uint32_t cause) {
    if (cause < WAIT_REASON_COUNT)
        return cause;
    struct wait_path *path = &paths->paths.items[cause - WAIT_REASON_COUNT];
    if (path->reason != WAIT_UNKNOWN)
        return path->reason;
    path->reason = WAIT_OTHER;
    for (size_t index = path->addresses.count; index-- && path->reason == WAIT_OTHER;) {
        const char *name = kernel_symbols_built_in(path->addresses.items[index] - 1);
        if (name)
            path->reason = wait_reason_of_kernel_function(name);
    }
    return path->reason;
}

void wait_paths_clear(struct wait_paths *paths) {
    if (paths->is_loading)
        pthread_join(paths->loader, NULL);
    ARRAY_EACH (path, paths->paths)
        free(path->addresses.items);
    free(paths->paths.items);
    map_clear(&paths->by_hash);
}
