// Makes Python 3.12 and later call each function through a trampoline of its own, which it lists in
// a perf map or, from 3.13, in a jitdump.
#pragma once

// For the table of runtime_options.c.
const char *python_choose_perf_map(const char *given);
const char *python_choose_jitdump(const char *given);
