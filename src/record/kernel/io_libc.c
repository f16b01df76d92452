#include "record/kernel/io_libc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <unistd.h>

#define PATH_IN(register) "path=+0(%" register "):string address=%" register ":u64"

// fopen, opendir, mkstemp and the fortified forms all come through these.
static const struct {
    const char *name, *fields;
} functions[] = {
    {"open64", PATH_IN("di")},   {"__open64_nocancel", PATH_IN("di")},
    {"openat64", PATH_IN("si")}, {"creat64", PATH_IN("di")},
    {"chdir", PATH_IN("di")},
};

struct search {
    uint64_t address, offset;
    const char *path;
};

static int find_offset(struct dl_phdr_info *library, size_t size, void *argument) {
    (void)size;
    struct search *search = argument;
    for (size_t index = 0; index < library->dlpi_phnum; index++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[index];
        uint64_t inside = search->address - library->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && inside < segment->p_filesz) {
            search->offset = segment->p_offset + inside;
            search->path = library->dlpi_name;
            return true;
        }
    }
    return false;
}

static bool define(const struct uprobe_group *group, void *function, const char *fields) {
    struct search search = {.address = (uint64_t)function};
    int file = dl_iterate_phdr(find_offset, &search) ? open(search.path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool is_defined = uprobe_group_define(group, IO_LIBC_EVENT, file, search.offset, 0, fields);
    close(file);
    return is_defined;
}

bool io_libc_define(const struct uprobe_group *group) {
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!libc)
        return false;
    bool has_any = false;
    for (size_t index = 0; index < COUNT_OF(functions); index++)
        has_any |= define(group, dlsym(libc, functions[index].name), functions[index].fields);
    dlclose(libc);
    return has_any;
}
