// Names locations on a thread of its own, so that reading debug data never holds up the rings and a
// killed recorder leaves a file with names. Only the recorder's thread calls these.
#pragma once

#include "record/code/module.h"
#include "trace/writer.h"

struct naming;

struct naming *naming_create(bool debuginfod);
void naming_destroy(struct naming *naming);

// What it points to must outlive the naming.
struct naming_request {
    struct module *module;
    uint64_t address;
    uint32_t location;
    const char *function; // what the runtime calls it; may be NULL or empty
    const char *sources;  // as the module has it
};

void naming_request(struct naming *naming, struct naming_request request);

// Has the tables read now that naming the address will need, while the program still runs.
void naming_prepare(struct naming *naming, struct module *module, uint64_t address);

// Has the file hashed, for a frame that was not named here. `path` must outlive the naming.
void naming_request_source(struct naming *naming, const char *path);

// Hands over the requests so far and writes the names that are ready; with `wait`, all of them.
void naming_exchange(struct naming *naming, struct trace_writer *writer, bool wait);

// Requests whose names are not written yet.
size_t naming_backlog(const struct naming *naming);
