// What pprof's importer and exporter agree on, beyond the messages of pprof.proto.
#pragma once

#include "base/quantity.h"
#include "pprof.pb-c.h"

// The keys of labels.
#define PPROF_PROCESS "process"
#define PPROF_PID "pid"
#define PPROF_THREAD "thread"
#define PPROF_TID "tid"
#define PPROF_UNIT "unit"
#define PPROF_LABEL "label" // a type, a wait or a file

// The start of a comment that says what the figures lack.
#define PPROF_NOTE "note: "

// The format has no types of frames, so a frame without a module gets one of these.
#define PPROF_KERNEL_MODULE "[kernel]"
#define PPROF_JIT_MODULE "[jit]"

// Values are whole numbers, so fractions of a count are a unit of their own.
static inline const char *pprof_unit_name(enum quantity_unit unit) {
    static const char *const fractions[QUANTITY_MOST_DECIMALS] = {
        "tenths",          "hundredths",          "thousandths",
        "ten_thousandths", "hundred_thousandths", "millionths",
        "ten_millionths",  "hundred_millionths",  "billionths"};
    unsigned decimals = quantity_decimals(unit);
    return decimals ? fractions[decimals - 1] : quantity_unit_name(unit);
}
