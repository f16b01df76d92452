#include "agent/code_sites.h"

#include "agent/channel.h"
#include "agent/start.h"
#include "agent/thread.h"

#include <pthread.h>
#include <string.h>

enum {
    MAX_TEXT = 1023
};

struct counter_block {
    uint32_t slot, number;
};

static uint64_t unread_counters[WIRE_SITE_COUNTERS];
_Thread_local uint64_t *code_site_counters = unread_counters;

static char *slot_memory[WIRE_MAX_SLOTS];
static _Atomic struct counter_block next_block;
static struct counter_block thread_blocks[WIRE_MAX_SLOTS]; // by the slot of the thread's rings
static _Atomic uint32_t last_counter;
static bool is_forked;

// The child would add to its parent's counts, and its recorder knows none of the sites.
static void on_fork_child(void) {
    code_site_counters = unread_counters;
    is_forked = true;
}

// Slot zero is the first thread's, so here it means none.
static struct counter_block claim_block(void) {
    struct counter_block block = next_block;
    while (block.slot && block.number < wire_counter_blocks(block.slot))
        if (atomic_compare_exchange_weak(&next_block, &block,
                                         ((struct counter_block){block.slot, block.number + 1})))
            return block;
    size_t slot;
    char *memory = (char *)channel_add_slot(&slot);
    if (!memory)
        return (struct counter_block){0};
    slot_memory[slot] = memory;
    next_block = (struct counter_block){(uint32_t)slot, 1};
    return (struct counter_block){(uint32_t)slot, 0};
}

void code_sites_attach_thread(void) {
    static atomic_flag watches_forks;
    struct thread *thread = is_forked ? NULL : thread_for(WIRE_ANY);
    if (!thread)
        return;
    if (!atomic_flag_test_and_set(&watches_forks))
        pthread_atfork(NULL, NULL, on_fork_child);
    struct counter_block *block = &thread_blocks[thread->slot];
    if (!block->slot)
        *block = claim_block();
    if (!block->slot) {
        CHANNEL_NOTE(WIRE_CALLS, "a thread's calls are not counted: no memory for its counters");
        return;
    }
    RING_WRITE(&thread->events, (enum record_type)RECORD_SITE_COUNTERS, 0, block->slot,
               block->number);
    code_site_counters =
        (uint64_t *)(slot_memory[block->slot] + wire_counter_block_offset(block->number));
}

static uint32_t claim_counter(void) {
    if (is_forked) {
        CHANNEL_NOTE(WIRE_CALLS, "calls are not counted in a child that was forked without exec");
        return 0;
    }
    uint32_t counter = ++last_counter;
    if (counter == WIRE_SITE_COUNTERS)
        CHANNEL_NOTE(WIRE_CALLS, "only the first 65,535 functions and conversions that a process "
                                 "compiled are counted");
    return counter < WIRE_SITE_COUNTERS ? counter : 0;
}

// With no target it only measures.
static size_t put_text(char *target, size_t offset, const char *text, size_t length) {
    length = length < MAX_TEXT ? length : MAX_TEXT;
    if (target) {
        memcpy(target + offset, text, length);
        target[offset + length] = '\0';
    }
    return offset + length + 1;
}

static size_t put_texts(char *target, const struct code_site *site) {
    size_t size = put_text(target, 0, site->label, strlen(site->label));
    size = put_text(target, size, site->detail, strlen(site->detail));
    for (size_t index = 0; index < site->frame_count; index++) {
        const struct site_frame *frame = &site->frames[index];
        size = put_text(target, size, frame->function, frame->function_length);
        size = put_text(target, size, frame->file, strlen(frame->file));
    }
    return size;
}

uint32_t code_sites_report(const struct code_site *site) {
    struct thread *thread = thread_for(WIRE_ANY);
    uint32_t counter = thread && site->type != SITE_DYNAMIC_CALL ? claim_counter() : 0;
    if (!thread || (!counter && site->type != SITE_DYNAMIC_CALL))
        return 0;
    size_t numbers = 2 + site->frame_count;
    struct wire_record *record =
        ring_reserve(&thread->events, (enum record_type)RECORD_SITE,
                     numbers + put_texts(NULL, site) / sizeof(uint64_t) + 1,
                     (uint32_t)site->frame_count, agent_stamp_after());
    if (!record)
        return 0;
    record->words[0] = site->type;
    record->words[1] = counter;
    for (size_t index = 0; index < site->frame_count; index++)
        record->words[2 + index] = site->frames[index].line;
    put_texts((char *)(record->words + numbers), site);
    ring_publish(&thread->events);
    return counter;
}
