#include "wire/program.h"

#include "wire/system.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_LOADER "/lib64/ld-linux-x86-64.so.2"

enum {
    MAX_SCRIPT_DEPTH = 4, // the kernel's
    START_SIZE = 256,     // as much as the kernel reads of a script's first line
};

static bool status_of(int directory, const char *path, struct stat *status) {
    return SYSTEM_CALL(SYS_newfstatat, directory, path, status, AT_EMPTY_PATH) == 0;
}

static bool is_system_loader(int directory, const char *path) {
    struct stat loader = {0}, candidate = {0};
    return status_of(AT_FDCWD, SYSTEM_LOADER, &loader) && status_of(directory, path, &candidate) &&
           loader.st_dev == candidate.st_dev && loader.st_ino == candidate.st_ino;
}

static bool is_privileged(int directory, const char *path, const struct stat *status) {
    long user = SYSTEM_CALL(SYS_getuid);
    bool has_capabilities =
        user && directory == AT_FDCWD && SYSTEM_CALL(SYS_getxattr, path, "security.capability") > 0;
    return has_capabilities || (status->st_mode & S_ISUID && status->st_uid != user) ||
           (status->st_mode & S_ISGID && status->st_gid != SYSTEM_CALL(SYS_getgid));
}

static enum program_kind classify_elf(int file, const Elf64_Ehdr *header) {
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return PROGRAM_FOREIGN;
    for (unsigned index = 0; index < header->e_phnum; index++) {
        Elf64_Phdr segment = {0};
        SYSTEM_CALL(SYS_pread64, file, &segment, sizeof segment,
                    header->e_phoff + index * sizeof segment);
        if (segment.p_type == PT_INTERP) {
            char loader[START_SIZE] = {0};
            SYSTEM_CALL(SYS_pread64, file, loader, sizeof loader - 1, segment.p_offset);
            return is_system_loader(AT_FDCWD, loader) ? PROGRAM_DYNAMIC : PROGRAM_FOREIGN;
        }
    }
    return is_system_loader(file, "") ? PROGRAM_DYNAMIC : PROGRAM_STATIC;
}

static const char *interpreter_of(char *line) {
    char *start = line + 2;
    while (*start == ' ' || *start == '\t')
        start++;
    char *end = start;
    while ((unsigned char)*end > ' ')
        end++;
    *end = '\0';
    return start;
}

static enum program_kind classify(int directory, const char *path, unsigned depth) {
    struct stat status = {0};
    if (!status_of(directory, path, &status) || !S_ISREG(status.st_mode) ||
        !(status.st_mode & 0111))
        return PROGRAM_DYNAMIC;
    union {
        Elf64_Ehdr header;
        char text[START_SIZE + 1];
    } start = {.text = {0}};
    int file =
        *path ? (int)SYSTEM_CALL(SYS_openat, directory, path, O_RDONLY | O_CLOEXEC) : directory;
    SYSTEM_CALL(SYS_pread64, file, start.text, START_SIZE, 0);
    enum program_kind kind = PROGRAM_DYNAMIC;
    if (start.text[0] == '#' && start.text[1] == '!') {
        if (depth < MAX_SCRIPT_DEPTH)
            kind = classify(AT_FDCWD, interpreter_of(start.text), depth + 1);
    } else if (is_privileged(directory, path, &status)) {
        kind = PROGRAM_PRIVILEGED;
    } else if (memcmp(start.text, ELFMAG, SELFMAG) == 0) {
        kind = classify_elf(file, &start.header);
    }
    if (*path && file >= 0)
        SYSTEM_CALL(SYS_close, file);
    return kind;
}

enum program_kind program_classify(int directory, const char *path, const char *agent_path) {
    enum program_kind kind = classify(directory, path, 0);
    // access() goes by the real user and drops capabilities, as the exec is about to.
    bool is_hidden = SYSTEM_CALL(SYS_access, agent_path, R_OK) != 0;
    return program_takes_preload(kind) && is_hidden ? PROGRAM_AGENT_HIDDEN : kind;
}
