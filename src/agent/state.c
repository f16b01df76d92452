#include "agent/state.h"

static int clock_by_system_call(clockid_t clock, struct timespec *time) {
    return (int)SYSTEM_CALL(SYS_clock_gettime, clock, time);
}

struct agent_process agent_process;
struct wire_settings agent_settings;
_Atomic int agent_pauses;
int (*agent_clock_gettime)(clockid_t, struct timespec *) = clock_by_system_call;
