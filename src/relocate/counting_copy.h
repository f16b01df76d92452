// A copy of a function that counts what it runs, and the arithmetic from counters to instructions.
//
// Calls stay where they are. The copy jumps to the original call instruction, and a jump written
// over the return site leads back, as do those over the entry and each landing pad. So no return
// address ever lies in the copy: exceptions, backtrace, longjmp, dlsym and the processor's return
// prediction work as before, and no unwind table is registered. Only the address at which a thread
// is interrupted can lie in the copy, and the aliases translate it.
//
// Counter N is the 64 bits at %gs:8*N, so each thread needs a base of its own (ARCH_SET_GS), and a
// forked child a new one. One instruction adds to it, so a signal handler may run the same code.
// Wherever control arrives from outside, the copy tests the byte at %fs:ready_offset. If that is
// zero, it steps over the red zone and calls `attach`, which must set the base and the byte and
// preserve all registers but the flags. The stack has no particular alignment then.
//
// Each edge has a counter, and so has each way out and in: a call and its return are counted apart.
// Calls that return never or twice are thus exact, and counters of threads and processes may be
// summed. A run that stops inside a block shows as more going in than coming out, and is
// reported. It is exact if the agent has added it to the alias's stop counter, as it does while a
// signal handler runs. An instruction that faults counts only if it is run again.
//
// Indirect jumps look their target up as they run. A string instruction counts once, however often
// it repeats. Addresses are as the ELF file has them.
#pragma once

#include "base/bytes.h"
#include "symbols/image.h"
#include "wire/copy_code.h"

// Makes copies of the functions of one image, which must outlive it.
struct relocator;

struct relocator *relocator_create(const struct image *image);
void relocator_destroy(struct relocator *relocator);

struct copy_part {
    uint64_t address, size;
    const uint8_t *bytes; // the image's; install the copy only if the process has the same
};

struct counting_copy {
    ARRAY(struct copy_part) parts; // the function, then its cold parts
    byte_array bytes;
    ARRAY(struct copy_fixup) fixups;
    ARRAY(struct copy_patch) patches; // may reach into the padding after a part
    ARRAY(struct copy_alias) aliases; // by offset, from 0
    uint64_t lowest, highest;         // of the module's addresses that the copy must reach
    uint32_t first_counter;
    uint32_t counter_count; // an interpreter's loop may need 200,000, and touches few of them
    struct flow *flow;
};

// Returns NULL, or the reason for a refusal, which lasts until the relocator's next use. After a
// refusal there is nothing to free.
const char *counting_copy_make(struct relocator *relocator, uint64_t address, uint64_t size,
                               uint32_t first_counter, struct counting_copy *copy);
void counting_copy_free(struct counting_copy *copy);

struct instruction_count {
    uint64_t address, count;
};

struct jump_count {
    uint64_t address, count;
    uint64_t target; // 0 if an indirect jump left the function
};

// Has no row with a count of zero.
struct copy_counts {
    uint64_t entries;
    ARRAY(struct instruction_count) instructions;
    ARRAY(struct jump_count) jumps; // conditional and indirect ones, when taken
    // What is not exact, and must be told to the user.
    ARRAY(struct instruction_count)
    unfinished;        // blocks: runs that stopped at an unknown place in
                       // one, and are counted for none of its instructions
    uint64_t unpaired; // indirect jumps that are missing from `jumps`; `instructions` has them
    uint64_t escaped;  // runs that went on in the original, or came in by an unknown way
};

// `counters` are the copy's own `counter_count`, from its first. The image may be closed by now.
void counting_copy_tally(const struct counting_copy *copy, const uint64_t *counters,
                         struct copy_counts *counts);
void copy_counts_free(struct copy_counts *counts);
