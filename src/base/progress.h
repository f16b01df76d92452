// One line on the terminal that shows long work going on. It appears only after a second, and only
// if standard error is a terminal with wick in its foreground. A process has one at a time.
#pragma once

#include <stdint.h>

// `work` is a few printable words, such as "reading", and outlives the line.
void progress_start(const char *work);

// Counts bytes that were read. Any thread may call it, with or without a line.
void progress_add(uint64_t bytes);

// Removes the line for good; whatever writes to standard output calls it first.
void progress_stop(void);

// Prints "wick: MESSAGE" on standard error, above the line if there is one.
void progress_say(const char *message);
