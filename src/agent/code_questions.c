#include "agent/code_questions.h"

#include "agent/channel.h"
#include "agent/state.h"
#include "agent/thread.h"

#include <string.h>

enum {
    NAP_NS = 100 * 1000,
    MAX_NAPS = 10000, // over all rounds: a recorder that is stopped must not keep the program alive
    NAPS_BEFORE_REMINDER = 16,
};

static code_answerer *_Atomic find_name;
static atomic_flag is_answering;

void code_questions_set_answerer(code_answerer *answerer) {
    find_name = answerer;
}

void code_questions_invite(uint64_t address) {
    struct thread *thread = agent_is_recording() ? thread_current() : NULL;
    if (thread)
        RING_WRITE(&thread->events, RECORD_CODE_NAMEABLE, 0, address);
}

void code_questions_answer(struct ring *ring) {
    struct wire_questions *questions = &agent_process.header->questions;
    if (!find_name || questions->taken == questions->asked ||
        atomic_flag_test_and_set(&is_answering))
        return;
    for (uint32_t asked = questions->asked; questions->taken != asked; questions->taken++) {
        uint64_t function = questions->functions[questions->taken % WIRE_QUESTION_COUNT];
        const char *name = find_name(function);
        ring_write(ring, RECORD_CODE_ANSWER, 0, &function, 1, name, name ? strlen(name) : 0);
    }
    atomic_flag_clear(&is_answering);
}

// Waits until the recorder has caught up with this moment.
static bool make_last_call(struct ring *ring, unsigned *naps) {
    const struct wire_header *header = agent_process.header;
    uint32_t heard = header->questions.last_calls;
    ring_write(ring, RECORD_CODE_LAST_CALL, 0, NULL, 0, NULL, 0);
    for (unsigned nap = 0; header->questions.last_calls == heard && ++*naps < MAX_NAPS; nap++) {
        // A round that is under way may take the first message without seeing the record.
        if (header->is_stopped || ((nap == 0 || nap == NAPS_BEFORE_REMINDER) &&
                                   !channel_send(MESSAGE_WAKE, 0, NULL, NULL, 0)))
            break;
        SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return header->questions.last_calls != heard;
}

// It has the priority that runs last, since other destructors may still write stacks.
__attribute__((destructor(101))) static void answer_last_questions(void) {
    struct thread *thread = find_name && agent_is_recording() ? thread_current() : NULL;
    unsigned naps = 0;
    while (thread && make_last_call(&thread->events, &naps)) {
        const struct wire_questions *questions = &agent_process.header->questions;
        bool has_more = questions->has_more;
        code_questions_answer(&thread->events);
        if (!has_more || ++naps >= MAX_NAPS)
            break;
    }
}
