// The files of code that a recording has met, and the locations in them.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "record/code/naming.h"

struct modules {
    struct trace_writer *writer;
    struct naming *naming;
    struct map by_key;  // wire_file_key
    struct map not_elf; // the keys of mapped files whose copies proved useless
    struct module *kernel;
    ARRAY(struct module *) generated;
    uint32_t generated_row;
    uint32_t listed_row; // of the code in perf maps and jitdumps
    struct arena texts;
};

void modules_create(struct modules *modules, struct trace_writer *writer, const char *agent_path,
                    bool debuginfod);
void modules_destroy(struct modules *modules);

// These give NULL for what is not a readable x86-64 ELF file. The first closes the descriptor.
struct module *modules_add_file(struct modules *modules, int descriptor);
struct module *modules_add_path(struct modules *modules, const char *path);
struct module *modules_find(const struct modules *modules, uint64_t key);

// For a copy that stands for the file at `path`. The key must be new. Closes the descriptor.
struct module *modules_add_as(struct modules *modules, int descriptor, uint64_t key,
                              const char *path);

// As object_open.
struct module *modules_add_object(struct modules *modules, const void *bytes, size_t size,
                                  const uint64_t *addresses, size_t count);

// A copy that lasts as long as the modules.
const char *modules_keep(struct modules *modules, const char *text);

// Rows of `modules`, which are written on first use.
uint32_t modules_row(struct modules *modules, struct module *module);
uint32_t modules_listed_row(struct modules *modules);

// `address` is as the module's file has it.
uint32_t modules_location(struct modules *modules, struct module *module, uint64_t address);

// The two steps that a new location takes.
uint32_t modules_add_location(struct modules *modules, struct module *module, uint64_t address);
void modules_name_location(struct modules *modules, struct module *module, uint64_t address,
                           uint32_t location);
