// Each thread's current wait, and what becomes of a wait that has ended.
//
// A wait's length is known more often than its site. One whose site nobody saw gets that of the
// thread's latest seen wait in the same scope and of about the same length. Length matters because
// both ways of seeing are partial to it: polling to long waits, and sampling switches to short
// ones.
#pragma once

#include "record/process.h"
#include "record/waits/wait_rows.h"

// What /proc showed of a thread.
struct wait_sighting {
    enum {
        SIGHTING_NONE,
        SIGHTING_RUNNING, // or ready to run
        SIGHTING_BLOCKED,
        SIGHTING_GONE,
    } state;
    uint64_t before, after; // it was so at some time between these
    struct wait_site site;
};

struct waiter {
    struct process *process;
    uint32_t tid;
    size_t position; // among all waiters

    bool is_waiting;
    bool is_preempted;
    bool is_paused;   // by wick_pause, when the wait began
    uint8_t peeks;    // at this wait
    uint32_t scope;   // in which it began
    struct wait wait; // its duration is set at the end
    struct wait_sighting sighting;

    struct map stand_ins; // sites, by scope and class
    ARRAY(struct unseen_wait {
        struct wait wait;
        uint32_t scope;
        uint32_t class;
    })
    unseen;             // for which there is no stand-in yet
    struct wait unborn; // from before it was clear that the process is more than a step to an exec

    struct switch_state {
        uint64_t quick_switches; // in a row, each soon after a wait began
        bool is_assumed;         // the thread was there before wick, and may really be running
        struct wait_site site;   // from the sample that precedes a switch
    } switches;                  // for wait_switches.h
    struct {
        struct wait_counters {
            uint64_t time, ran, delayed, slices;
        } settled, latest;
        bool has_settled, has_ended;
        int64_t debt; // blocked time that no wait has been charged with yet
        unsigned sightings;
    } polls; // for wait_polls.h
};

// Starts zeroed, apart from `rows`.
struct wait_threads {
    struct wait_rows rows;
    ARRAY(struct waiter *) waiters;
    struct map by_tid;
    bool is_sampled; // and the file says so
};

struct waiter *wait_threads_find(const struct wait_threads *threads, uint32_t tid);
struct waiter *wait_threads_get(struct wait_threads *threads, struct process *process,
                                uint32_t tid);

// Writes what the waiter still holds, and frees it. The last waiter takes its position.
void wait_threads_remove(struct wait_threads *threads, struct waiter *waiter);

// Begins a wait in the thread's present context.
void waiter_begin(struct waiter *waiter, uint64_t time);

// Waits of one class may stand in for each other.
uint32_t wait_class_of(uint64_t duration);

void wait_threads_end(struct wait_threads *threads, struct waiter *waiter, uint64_t duration,
                      uint32_t class);

// The current wait's site stands in for no more waits of that class.
void waiter_disown_site(struct waiter *waiter, uint32_t class);

// Writes the waits that have found no stand-in in a while.
void wait_threads_flush(struct wait_threads *threads);

// Says in the file, once, that not all of it is exact.
void wait_threads_note_sampling(struct wait_threads *threads, const char *text);

// There must be no waiter left.
void wait_threads_close(struct wait_threads *threads);
