// The files of a program's code, each handed once to whoever chooses probes in it.
#pragma once

#include "record/recording.h"
#include "symbols/usdt.h"

// It lasts only for the call that it is given to.
struct uprobe_file {
    const char *path;
    int descriptor;
    uint64_t key;        // wire_file_key
    struct image *image; // the chooser's own, which no namer shares
    struct usdt_sites usdt;
};

// Set the first two in a zeroed one.
struct uprobe_files {
    struct recording *recording;
    bool (*offer)(struct uprobe_files *files, const struct uprobe_file *file, struct error *error);
    struct map seen;    // by key
    bool may_load_more; // than has been offered so far
};

// Each offers the files that are new, and fails if an offer does.

// A program or a library, and the libraries that it needs. Also fails if it cannot be read.
bool uprobe_files_of_program(struct uprobe_files *files, const char *path, struct error *error);

// What a process and its descendants have mapped now.
bool uprobe_files_of_process(struct uprobe_files *files, uint32_t pid, struct error *error);

// The recording's modules, as far as a process still maps them or their paths still lead to them.
bool uprobe_files_of_modules(struct uprobe_files *files, struct error *error);

void uprobe_files_clear(struct uprobe_files *files);
