// Asks a process for the names of functions that only its runtime knows (see wire_questions).
// Their locations are named once the answer is in or, without one, when the process is gone.
#pragma once

#include "base/array.h"
#include "record/code/modules.h"
#include "wire/wire.h"

struct waiting_location {
    struct module *module;      // NULL once it is named
    uint64_t address, function; // as the module's file has them
    uint32_t location;
    uint32_t previous; // of the same function, counting from 1
};

// A zeroed one has asked nothing.
struct questions {
    struct modules *modules;
    ARRAY(struct waiting_location) waiting;
    struct map last_waiting;   // by the function's address in the process
    ARRAY(uint64_t) functions; // in the order of asking
    size_t asked, answered;
};

// As modules_location, for a module that is loaded with that bias.
uint32_t questions_location(struct questions *questions, struct modules *modules,
                            struct module *module, uint64_t bias, uint64_t address);

// Passes on as many questions as there is room for.
void questions_ask(struct questions *questions, struct wire_questions *shared);

// An empty name is none.
void questions_answer(struct questions *questions, uint64_t function, const char *name);

// Names what still waits from its debug data alone.
void questions_clear(struct questions *questions);
