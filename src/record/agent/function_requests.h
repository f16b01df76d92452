// Tells agents which functions to patch, and tells the user what could not be. A zeroed one is new.
#pragma once

#include "record/recording.h"

struct function_requests {
    struct map choices; // by module
    bool *has_matched;  // by rule
    struct interner refusals;
};

// Answers MESSAGE_FUNCTIONS. The socket is the target's: it is never waited for, and stays open.
void function_requests_answer(struct function_requests *requests, struct recording *recording,
                              uint32_t pid, int socket);

// The same for MESSAGE_PROBES and MESSAGE_COPIES.
void function_requests_answer_probes(struct recording *recording, int socket);
void function_requests_answer_copies(struct recording *recording, uint32_t pid, int socket);

// `text` is the function's name and the reason.
void function_requests_note_refusal(struct function_requests *requests, struct recording *recording,
                                    const char *text);

// At the end: notes the patterns that matched nothing, and how many refusals were not listed.
void function_requests_report(const struct function_requests *requests,
                              struct recording *recording);

void function_requests_clear(struct function_requests *requests);
