#pragma once

#include "record/agent_records.h"
#include "wire/compile_records.h"

#define COMPILE_PLAYERS

// Where the events of a thread go while its agent walks no stacks.
uint32_t compile_pinned_stack(struct thread *thread);
