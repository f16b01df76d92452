// The recorder's side of one process's shared memory.
#pragma once

#include "record/agent/heap_patterns.h"
#include "record/merge.h"

struct ring_name {
    trace_string text, file;
    uint32_t line;
    uint32_t location; // as a scope; zero until it is used as one
};

// What the events of one pattern have in common: see repeat_records.h.
struct repeat_pattern {
    uint32_t count; // in the run that is being played, where objects have this class
    ledger_index class;
    uint32_t stack;
    trace_string label, detail;
    uint64_t requested, allocated;
};

// The class of each object in the agent's list; zero for one that came while nothing was recorded.
struct tracked_classes {
    ARRAY(ledger_index) classes;
    size_t survivors; // those at the start that have seen a collection
};

struct link_ring {
    struct stream stream;
    struct link_slot *slot;
    struct wire_ring *shared;
    const char *data;
    uint64_t size, head, tail;
    struct stack_history history;
    struct heap_patterns patterns;
    ARRAY(struct ring_name) names;
    uint64_t stamp; // of the latest record that had one
    ARRAY(struct repeat_pattern) repeats;
    ARRAY(uint32_t) summed;         // the patterns that have a count
    struct repeat_pattern *untyped; // with one object that waits for its type
};

struct link_slot {
    struct link *link;
    struct thread *thread;
    struct link_ring events, samples;
    struct tracked_classes tracked;
};

struct sent_jit_file {
    int descriptor;
    enum wire_jit_format format;
};

struct link {
    struct recording *recording;
    uint32_t pid;
    int file;
    uint64_t file_size, lost_records;
    struct wire_header *header;
    ARRAY(struct link_slot *) slots;
    struct process *process; // from its first record until it is detached
    bool is_complete;        // nothing more will be written: the process died or called exec
    bool is_detached;
    size_t busy_rings;
    ARRAY(struct sent_jit_file) jit_files; // until there is a process to take them
};

// Whether it is ordinary shared memory that cannot shrink. Reading any other may raise SIGBUS.
bool link_is_safe_to_map(int file);

// Says that a process wrote or sent what no agent would.
void link_note_damage(struct recording *recording, uint32_t pid);

// Takes over the file, which is safe to map. NULL if there is no room for it.
struct link *link_create(struct recording *recording, uint32_t pid, int file);
void link_destroy(struct link *link);

// Adds the rings that have records to the merge. Returns how full the fullest is, from 0 to 1.
double link_prepare(struct link *link, struct merge *merge);

void link_hand_over_jit_files(struct link *link);

// Ignores the link from now on, and tells the agent so.
void link_detach(struct link *link);

// The same, with a note that its data is damaged.
void link_give_up(struct link *link);
