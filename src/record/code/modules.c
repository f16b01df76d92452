#include "record/code/modules.h"

#include "base/allocate.h"
#include "base/regular_file.h"
#include "symbols/object.h"
#include "wire/wire.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    VDSO_KEY = 0,
};

static const char GENERATED_PATH[] = "[jit]";

static struct module *new_module(const char *path, struct image *image) {
    struct module *module = allocate_zeroed(1, sizeof *module);
    module->path = allocate_copy(path);
    module->image = image;
    module->is_loader = strcmp(basename(path), "ld-linux-x86-64.so.2") == 0;
    return module;
}

void modules_create(struct modules *modules, struct trace_writer *writer, const char *agent_path,
                    bool debuginfod) {
    *modules = (struct modules){.writer = writer,
                                .naming = naming_create(debuginfod),
                                .kernel = new_module("[kernel]", NULL)};
    struct image *vdso = image_open_vdso();
    if (vdso)
        map_put(&modules->by_key, VDSO_KEY, (uint64_t)new_module("[vdso]", vdso));
    struct module *agent = agent_path ? modules_add_path(modules, agent_path) : NULL;
    if (agent)
        agent->is_agent = true;
}

static void free_module(struct module *module) {
    if (module->image)
        image_close(module->image);
    map_clear(&module->locations);
    map_clear(&module->names);
    map_clear(&module->kept_functions);
    map_clear(&module->counted_functions);
    map_clear(&module->stored_functions);
    free(module->path);
    free(module);
}

void modules_destroy(struct modules *modules) {
    naming_destroy(modules->naming);
    MAP_EACH (entry, modules->by_key)
        free_module((struct module *)entry->value);
    map_clear(&modules->by_key);
    map_clear(&modules->not_elf);
    free_module(modules->kernel);
    ARRAY_EACH (module, modules->generated)
        free_module(*module);
    free(modules->generated.items);
    arena_clear(&modules->texts);
}

static void read_path(int descriptor, const struct stat *status, char path[PATH_MAX]) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    char *mark = strstr(path, " (deleted)");
    if (mark && !status->st_nlink)
        *mark = '\0';
}

struct module *modules_add_as(struct modules *modules, int descriptor, uint64_t key,
                              const char *path) {
    struct image *image = image_open(descriptor, path);
    if (!image)
        return NULL;
    struct module *module = new_module(path, image);
    map_put(&modules->by_key, key, (uint64_t)module);
    return module;
}

struct module *modules_add_file(struct modules *modules, int descriptor) {
    struct stat status;
    bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    struct module *module = is_regular ? modules_find(modules, wire_file_key(&status)) : NULL;
    if (module || !is_regular) {
        close(descriptor);
        return module;
    }
    char path[PATH_MAX];
    read_path(descriptor, &status, path);
    return modules_add_as(modules, descriptor, wire_file_key(&status), path);
}

struct module *modules_add_path(struct modules *modules, const char *path) {
    if (strcmp(path, "[vdso]") == 0)
        return modules_find(modules, VDSO_KEY);
    // Looking first spares an open of what is known.
    struct stat status;
    if (*path != '/' || stat(path, &status) != 0)
        return NULL;
    struct module *module = modules_find(modules, wire_file_key(&status));
    int descriptor = module ? -1 : regular_file_open(path, 0, &status);
    return descriptor < 0 ? module : modules_add_file(modules, descriptor);
}

struct module *modules_find(const struct modules *modules, uint64_t key) {
    return map_get_pointer(&modules->by_key, key);
}

struct module *modules_add_object(struct modules *modules, const void *bytes, size_t size,
                                  const uint64_t *addresses, size_t count) {
    struct image *image = object_open(bytes, size, addresses, count, GENERATED_PATH);
    if (!image)
        return NULL;
    struct module *module = new_module(GENERATED_PATH, image);
    module->is_generated = true;
    ARRAY_PUSH(modules->generated, module);
    return module;
}

const char *modules_keep(struct modules *modules, const char *text) {
    return arena_copy(&modules->texts, text, strlen(text));
}

uint32_t modules_listed_row(struct modules *modules) {
    if (!modules->listed_row) {
        struct trace_module row = {.path =
                                       trace_writer_string(modules->writer, MODULE_LISTED_CODE)};
        modules->listed_row = trace_writer_row(modules->writer, TABLE_MODULES, &row);
    }
    return modules->listed_row;
}

uint32_t modules_row(struct modules *modules, struct module *module) {
    struct trace_writer *writer = modules->writer;
    if (module->is_generated)
        module->row.id = modules->generated_row;
    if (!module->row.id) {
        module->row.path = trace_writer_string(writer, module->path);
        if (module->image)
            module->row.build_id = trace_writer_string(writer, image_build_id(module->image));
        module->row.id = trace_writer_row(writer, TABLE_MODULES, &module->row);
    }
    if (module->is_generated)
        modules->generated_row = module->row.id;
    return module->row.id;
}

uint32_t modules_add_location(struct modules *modules, struct module *module, uint64_t address) {
    struct trace_location row = {modules_row(modules, module), address};
    uint32_t location = trace_writer_row(modules->writer, TABLE_LOCATIONS, &row);
    map_put(&module->locations, address, location);
    return location;
}

void modules_name_location(struct modules *modules, struct module *module, uint64_t address,
                           uint32_t location) {
    struct naming_request request = {module, address, location, .sources = module->sources};
    if (module->names.count)
        request.function =
            map_get_pointer(&module->names, image_function_start(module->image, address));
    naming_request(modules->naming, request);
}

uint32_t modules_location(struct modules *modules, struct module *module, uint64_t address) {
    uint32_t location = (uint32_t)map_get(&module->locations, address);
    if (!location) {
        location = modules_add_location(modules, module, address);
        modules_name_location(modules, module, address, location);
    }
    return location;
}
