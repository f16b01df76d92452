#include "record/code/mapped_files.h"

#include "base/regular_file.h"
#include "base/text.h"
#include "record/proc_files.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    COPY_STEP = 64 << 10,
    LARGEST_COPY = 1 << 30,
};

static const char DELETED[] = " (deleted)";

// "start-end permissions offset major:minor inode path"
static bool parse_line(char *line, struct mapped_file *file) {
    file->start = strtoull(line, &line, 16);
    file->end = strtoull(line + (*line == '-'), &line, 16);
    if (strlen(line) < strlen(" rwxp "))
        return false;
    file->is_executable = line[3] == 'x';
    file->offset = strtoull(line + strlen(" rwxp"), &line, 16);
    unsigned major = (unsigned)strtoul(line, &line, 16);
    file->device = makedev(major, (unsigned)strtoul(line + (*line == ':'), &line, 16));
    file->inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    file->path = allocate_format("%.*s", (int)strcspn(line, "\n"), line);
    return true;
}

bool mapped_files_list(uint32_t tid, mapped_file_array *files) {
    char *line = NULL;
    FILE *maps = proc_open_stream(tid, "maps");
    if (!maps)
        return false;
    struct mapped_file file;
    for (size_t room = 0; getline(&line, &room, maps) > 0;)
        if (parse_line(line, &file))
            ARRAY_PUSH(*files, file);
    free(line);
    fclose(maps);
    return true;
}

void mapped_files_clear(mapped_file_array *files) {
    ARRAY_EACH (file, *files)
        free((char *)file->path);
    free(files->items);
    *files = (mapped_file_array){0};
}

// The process chose the path, so nothing is opened for reading until it is known to be the
// mapped file. Devices are not compared: on overlayfs and btrfs, stat gives another than /proc.
static int open_if_mapped(const char *path, const struct mapped_file *file) {
    int found = open(path, O_PATH | O_CLOEXEC), descriptor = -1;
    if (found < 0)
        return -1;
    struct stat status;
    if (fstat(found, &status) == 0 && status.st_ino == file->inode)
        descriptor = regular_file_reopen(found, &status);
    close(found);
    return descriptor;
}

int mapped_files_open(uint32_t tid, uint32_t ancestor, const struct mapped_file *file) {
    char *paths[] = {
        // Only root may follow this one.
        allocate_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid, file->start, file->end),
        allocate_format("/proc/%u/root%s", tid, file->path),
        allocate_format("/proc/%u/root%s", ancestor, file->path),
        allocate_copy(file->path), // after a chroot, /proc gives paths as wick sees them
        allocate_format("/proc/%u/exe", tid),
    };
    int descriptor = -1;
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        if (descriptor < 0)
            descriptor = open_if_mapped(paths[index], file);
        free(paths[index]);
    }
    return descriptor;
}

static void copy_mapping(int memory, const struct mapped_file *file, int copy) {
    char *bytes = allocate_resized(NULL, COPY_STEP, 1);
    for (uint64_t done = 0, size = file->end - file->start; done < size; done += COPY_STEP) {
        ssize_t count = pread(memory, bytes, size - done < COPY_STEP ? size - done : COPY_STEP,
                              (off_t)(file->start + done));
        if (count <= 0 || pwrite(copy, bytes, (size_t)count, (off_t)(file->offset + done)) < 0)
            break;
    }
    free(bytes);
}

static bool is_part_of(const struct mapped_file *part, const struct mapped_file *file) {
    return part->device == file->device && part->inode == file->inode &&
           part->offset < LARGEST_COPY && part->end - part->start < LARGEST_COPY - part->offset;
}

static bool read_header(int memory, const mapped_file_array *files, const struct mapped_file *file,
                        Elf64_Ehdr *header) {
    ARRAY_EACH (part, *files)
        if (is_part_of(part, file) && !part->offset)
            return pread(memory, header, sizeof *header, (off_t)part->start) == sizeof *header &&
                   memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
    return false;
}

// The loaded segments hold the unwind tables and the build id. Reading them stops nothing.
static int copy_from_memory(int memory, uint32_t tid, const struct mapped_file *file) {
    mapped_file_array files = {0};
    mapped_files_list(tid, &files);
    Elf64_Ehdr header;
    int copy = read_header(memory, &files, file, &header) ? memfd_create("wick", MFD_CLOEXEC) : -1;
    // Backwards: where two segments share a page of the file, the later one has been relocated.
    for (size_t index = files.count; copy >= 0 && index--;)
        if (is_part_of(&files.items[index], file))
            copy_mapping(memory, &files.items[index], copy);
    mapped_files_clear(&files);
    // Section headers are not loaded, so the copy must not claim any.
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    if (copy < 0 || pwrite(copy, &header, sizeof header, 0) == sizeof header)
        return copy;
    close(copy);
    return -1;
}

static struct module *module_from_memory(struct recording *recording, uint32_t tid,
                                         const struct mapped_file *file) {
    struct modules *modules = &recording->modules;
    uint64_t key = hash_mix(hash_mix(file->device) ^ file->inode);
    if (modules_find(modules, key) || map_get(&modules->not_elf, key))
        return modules_find(modules, key);
    char *path = allocate_copy(file->path), *mark = strstr(path, DELETED);
    if (mark)
        *mark = '\0';
    int memory = proc_open(tid, "mem");
    int copy = memory < 0 ? -1 : copy_from_memory(memory, tid, file);
    struct module *module = copy < 0 ? NULL : modules_add_as(modules, copy, key, path);
    if (module)
        recording_note(recording, 0,
                       "%s is deleted, replaced or closed to this user, so only a debug file can "
                       "name its functions; root can still read it",
                       path);
    else if (memory >= 0) // shared memory of a JIT, which may map it very often
        map_put(&modules->not_elf, key, true);
    else if (!text_starts_with(path, "/memfd:"))
        recording_note(recording, 0, "%s cannot be read, so its code is [unknown]", path);
    close(memory);
    free(path);
    return module;
}

struct module *mapped_files_module(struct recording *recording, uint32_t tid,
                                   const struct mapped_file *file) {
    if (!file->inode || *file->path != '/')
        return *file->path == '[' ? modules_add_path(&recording->modules, file->path) : NULL;
    int descriptor = mapped_files_open(tid, (uint32_t)recording->options->pid, file);
    return descriptor >= 0 ? modules_add_file(&recording->modules, descriptor)
                           : module_from_memory(recording, tid, file);
}
