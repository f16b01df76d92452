// Reads the running frame of Python 3.11, and the names in it, without disturbing the script.
#pragma once

#include "wire/functions.h"

#include <link.h>
#include <stdbool.h>

// What is needed of the interpreter's structures.
struct python_code {
    char header[72];
    int first_line;
    void *sizes_and_locals[4];
    struct python_string *file, *name, *qualified_name;
};

struct python_frame {
    void *namespaces[4];
    const struct python_code *code;
    void *object;
    const struct python_frame *caller;
};

bool python_frames_import(const struct link_map *module);

// Python's probes convert the file's name to UTF-8, and where that fails they leave an exception
// for the script to trip over. This spares them the conversion. Returns NULL, or why it cannot.
const char *python_frames_guard(const struct link_map *module, const struct wire_probe_site *sites,
                                size_t count);

// The rest needs the interpreter's lock.
const struct python_frame *python_running_frame(void);

struct python_text {
    const char *letters; // as the file system has them
    void *owner;
};

struct python_text python_text_open(struct python_string *string);
void python_text_close(struct python_text text);
