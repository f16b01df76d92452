// Names the functions of a runtime's precompiled modules, when the recorder asks.
//
// Only the runtime knows their full names, and there are far too many to send them all. Only the
// recorder knows which of them stacks pass through, since perf's samples never reach the agent. So
// it asks through wire_questions, and is answered at the sampler's ticks and at exit.
#pragma once

#include "agent/ring.h"

// The name of the function that starts there, or NULL. It is called in signal handlers, by one
// thread at a time, with any address.
typedef const char *code_answerer(uint64_t function);

void code_questions_set_answerer(code_answerer *answerer);

// Invites questions about the module that has the address. Call before its code runs.
void code_questions_invite(uint64_t address);

void code_questions_answer(struct ring *ring);
