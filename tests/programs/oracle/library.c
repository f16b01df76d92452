// Loaded, unloaded and loaded again by flows.c.
#include "cases.h"

static volatile long loads;

CASE long case_in_library(long value, long (*back)(long)) {
    switch (value % 7) {
    case 0:
        return back(value);
    case 1:
        return value * loads;
    case 2:
        return back(value + 1) + 3;
    case 3:
        return value / 3;
    case 5:
        return -value;
    default:
        return 1;
    }
}

CASE static void case_while_loading(int turns) {
    for (int turn = 0; turn < turns; turn++)
        loads++;
}

__attribute__((constructor)) static void start(void) {
    case_while_loading(5);
}

__attribute__((destructor)) static void stop(void) {
    case_while_loading(3);
}
