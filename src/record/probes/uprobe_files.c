#include "record/probes/uprobe_files.h"

#include "base/regular_file.h"
#include "record/code/mapped_files.h"
#include "record/process_tree.h"
#include "record/processes.h"
#include "symbols/libraries.h"

#include <fcntl.h>
#include <unistd.h>

static bool is_new(struct uprobe_files *files, int descriptor, uint64_t *key) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    *key = wire_file_key(&status);
    const struct module *module = modules_find(&files->recording->modules, *key);
    bool is_known = map_get(&files->seen, *key) || (module && module->is_agent);
    map_put(&files->seen, *key, true);
    return !is_known;
}

// Closes the descriptor, which may be -1.
static bool offer(struct uprobe_files *files, int descriptor, const char *path,
                  struct error *error) {
    if (descriptor < 0)
        return true;
    struct uprobe_file file = {.path = path, .descriptor = descriptor};
    if (is_new(files, descriptor, &file.key))
        file.image = image_open(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), path);
    if (file.image)
        file.usdt = usdt_read(file.image);
    bool is_taken = !file.image || files->offer(files, &file, error);
    usdt_clear(&file.usdt);
    image_close(file.image);
    close(descriptor);
    return is_taken;
}

bool uprobe_files_of_program(struct uprobe_files *files, const char *path, struct error *error) {
    struct libraries libraries;
    bool is_taken = libraries_find(&libraries, path, error);
    files->may_load_more |= libraries.may_load_more || libraries.missing.count;
    ARRAY_EACH (library, libraries.paths)
        is_taken = is_taken &&
                   offer(files, regular_file_open(*library, 0, &(struct stat){0}), *library, error);
    libraries_clear(&libraries);
    return is_taken;
}

struct walk {
    struct uprobe_files *files;
    struct error *error;
    uint32_t last_pid; // whose memory has been listed
    bool has_failed;
};

static void offer_mapped(void *context, struct tree_thread thread) {
    struct walk *walk = context;
    if (thread.pid == walk->last_pid)
        return;
    mapped_file_array mapped = {0};
    mapped_files_list(thread.tid, &mapped);
    if (mapped.count)
        walk->last_pid = thread.pid;
    ARRAY_EACH (file, mapped)
        if (file->is_executable && file->inode && *file->path == '/' && !walk->has_failed)
            walk->has_failed = !offer(walk->files, mapped_files_open(thread.tid, thread.pid, file),
                                      file->path, walk->error);
    mapped_files_clear(&mapped);
}

bool uprobe_files_of_process(struct uprobe_files *files, uint32_t pid, struct error *error) {
    struct walk walk = {.files = files, .error = error};
    process_tree_walk(pid, offer_mapped, &walk);
    return !walk.has_failed;
}

// Fails if the path has come to mean another file.
static int open_with_key(const char *path, uint64_t key) {
    struct stat status;
    int descriptor = regular_file_open(path, 0, &status);
    if (descriptor < 0 || wire_file_key(&status) == key)
        return descriptor;
    close(descriptor);
    return -1;
}

bool uprobe_files_of_modules(struct uprobe_files *files, struct error *error) {
    bool is_taken = true, has_hidden = false;
    MAP_EACH (entry, files->recording->modules.by_key) {
        const char *path = ((const struct module *)entry->value)->path;
        if (map_get(&files->seen, entry->key) || *path != '/')
            continue;
        int descriptor = open_with_key(path, entry->key);
        has_hidden |= descriptor < 0;
        is_taken &= offer(files, descriptor, path, error);
    }
    struct walk walk = {.files = files, .error = error};
    PROCESSES_EACH (process, files->recording)
        if (has_hidden)
            offer_mapped(&walk, (struct tree_thread){process->row.pid, process->row.pid, 0});
    return is_taken && !walk.has_failed;
}

void uprobe_files_clear(struct uprobe_files *files) {
    map_clear(&files->seen);
}
