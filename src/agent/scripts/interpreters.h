// Finds Python, Ruby and PHP among a program's modules, and has each report its script's calls.
#pragma once

#include "agent/symbols.h"

#include <stdbool.h>
#include <stdint.h>

// For a module none of whose code has run, with its file key. The caller serialises these calls,
// and announces the new aliases.
void interpreters_notice_module(const struct link_map *module, uint64_t key);

// The rest is for the interpreters' own files. A start returns NULL, or why it cannot be done.
const char *python_start(const struct link_map *module, uint64_t key);
const char *ruby_start(const struct link_map *module, uint64_t key);
const char *php_start(const struct link_map *module, uint64_t key);

struct interpreter_import {
    const char *name; // NULL ends a list
    void *pointer;    // to the variable that gets its address
};

// Returns whether the module exports them all.
bool interpreters_import(const struct link_map *module, const struct interpreter_import *imports);

// As patch_entry, for an exported function. `original` points to a function pointer.
const char *interpreters_hook(const struct link_map *module, const char *name, void *hook,
                              void *original);
