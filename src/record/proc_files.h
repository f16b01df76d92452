// The small files that /proc has for a process or a thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

// A thread's id will do for `pid`. These fail as open and fopen do.
int proc_open(uint32_t pid, const char *name);
FILE *proc_open_stream(uint32_t pid, const char *name);

// Reads the file's start, and ends it with a NUL. Returns its length, or zero with errno set.
size_t proc_read(uint32_t pid, const char *name, char *text, size_t room);

// The same for a file that is only about one thread.
size_t proc_read_thread(uint32_t pid, uint32_t tid, const char *name, char *text, size_t room);

// The number on the line "FIELD: NUMBER".
bool proc_read_field(uint32_t pid, const char *name, const char *field, int base, uint32_t *number);
