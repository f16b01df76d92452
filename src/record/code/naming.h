// Names locations on a thread of its own, so that reading debug data never holds up the rings and a
// killed recorder leaves a file with names. Only the recorder's thread calls these.
#pragma once

#include "record/code/module.h"
#include "trace/function_code.h"

struct naming;

struct naming *naming_create(bool debuginfod);
void naming_destroy(struct naming *naming);

// What it points to must outlive the naming.
struct naming_request {
    struct module *module;
    uint64_t address;
    uint32_t location;
    const char *function;      // what the runtime calls it; may be NULL or empty
    const char *sources;       // as the module has it
    struct code_request *code; // in place of all that
};

void naming_request(struct naming *naming, struct naming_request request);

// Has the tables read now that naming the address will need, while the program still runs.
void naming_prepare(struct naming *naming, struct module *module, uint64_t address);

// Has the file hashed, for a frame that was not named here. `path` must outlive the naming.
void naming_request_source(struct naming *naming, const char *path);

// The machine code of the function at an address of a module. Without a module, `code` lacks only
// the names of `targets`.
struct code_request {
    struct module *module;
    uint64_t address;
    const char *sources;
    ARRAY(struct target_request {
        struct module *module;
        uint64_t address; // as the module's file has it
        uint64_t target;  // as the code has it
    })
    targets;
    struct function_code code;
    bool is_done; // and has not failed
};

// The request is the naming thread's until an exchange has waited for all names.
void naming_request_code(struct naming *naming, struct code_request *request);

// Whether a runtime's name for a function, which may be NULL, replaces that of its debug data.
bool naming_takes_runtime_name(const char *runtime_name, const char *function);

// Hands over the requests so far and writes the names that are ready; with `wait`, all of them.
void naming_exchange(struct naming *naming, struct trace_writer *writer, bool wait);

// Requests whose names are not written yet.
size_t naming_backlog(const struct naming *naming);
