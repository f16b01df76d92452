// Generated code that comes as a relocatable ELF object, as LLVM's JITs make it. The recorder gets
// a copy, for its DWARF and unwind table; the agent unwinds from the table that the JIT loaded.
//
// The code must stay where it is for the life of the process. That is why loading it flushes no
// cache.
#pragma once

#include "unwind/cfi.h"

// Where the section will be when the code runs, or zero if it is not loaded.
typedef uint64_t code_section_finder(const void *context, const char *section);

// Call before the code runs. Without `find`, the section headers have the addresses.
void code_object_load(const void *object, size_t size, code_section_finder *find,
                      const void *context);

// Gives a function of an object that is yet to be loaded a better name than its symbol.
void code_object_name(const char *symbol, size_t symbol_length, const char *name);

// Says where the runtime's own sources are, which its debug data may have by relative paths.
void code_object_set_sources(const char *folder);

// False if no object has the address. Safe in a signal handler.
bool code_object_find_table(uint64_t address, struct cfi_table *table);
