// Writes a JVM's generated code to a jitdump in memory, with its lines and inlining, as the JVM's
// tool interface (JVMTI) reports it. The JVM's own perf map has neither, and comes only at exit.
#pragma once

#include <stdbool.h>

// `machine` is a JavaVM that has just been created by this thread. False if it has no JVMTI.
bool java_code_follow(void *machine);
