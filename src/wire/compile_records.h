// The records of a runtime's compilations and collections. See records.h for their form.
#pragma once

#include "wire/records.h"

// A compilation is a unit: RECORD_UNIT_TAG and RECORD_UNIT_END apply to it.
#define RECORD_COMPILE_BEGIN (RECORD_FIRST_COMPILE + 0) // name; stack
#define RECORD_PHASE_BEGIN (RECORD_FIRST_COMPILE + 1)   // name
#define RECORD_PHASE_END (RECORD_FIRST_COMPILE + 2)     // zero
#define RECORD_GC_KIND (RECORD_FIRST_COMPILE + 3)       // the kind that the open collection was
#define RECORD_SOURCE (RECORD_FIRST_COMPILE + 4)        // the wire_flag of one that is on

// The `small` of RECORD_TASK. The last two let a runtime report only those switches that interrupt
// a compilation.
enum wire_task_change {
    WIRE_TASK_SWITCH,
    WIRE_TASK_SUSPEND, // the thread's open compilations belong to the task, which stops running
    WIRE_TASK_RESUME,  // they go on, inside whatever this thread has open
};
