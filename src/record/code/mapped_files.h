// The files that a process without an agent has mapped. Their paths may be of another root folder
// or mount namespace, and may by now name another file, or none.
#pragma once

#include "record/recording.h"

struct mapped_file {
    uint64_t start, end, offset;
    uint64_t device, inode;
    bool is_executable;
    const char *path; // as /proc has it: empty for anonymous memory, and perhaps "... (deleted)"
};

typedef ARRAY(struct mapped_file) mapped_file_array;

// `tid` is any live thread: once the main thread has ended, /proc shows no memory under the pid.
// False if /proc refuses. The list must be cleared either way.
bool mapped_files_list(uint32_t tid, mapped_file_array *files);
void mapped_files_clear(mapped_file_array *files);

// A descriptor of the very file that is mapped, or -1. `tid` may be gone by now. Its files are then
// most likely those that `ancestor` sees.
int mapped_files_open(uint32_t tid, uint32_t ancestor, const struct mapped_file *file);

// The very file that is mapped, or else what can be had of it from the process's memory, which a
// note then says. NULL if it is neither within reach nor ELF.
struct module *mapped_files_module(struct recording *recording, uint32_t tid,
                                   const struct mapped_file *file);
