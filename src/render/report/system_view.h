// The report's part on waits, I/O, faults, cross calls, counters and probes.
#pragma once

#include "formats/json.h"
#include "query/findings/findings.h"
#include "render/terminal.h"

// Waits get room only if they took a notable time. The rest was asked for, and is always named.
// A page that `is_crowded` gets fewer rows of waits, and no threads.
void system_print(const struct terminal *terminal, const struct findings *findings,
                  bool is_crowded);

// Whether it prints any rows, for which the other sections make room.
bool system_has_rows(const struct findings *findings);
bool system_has_many_kinds(const struct findings *findings);

// Writes the fields off_cpu, threads and other_kinds, with at most `limit` sites for each kind.
void system_json(struct json *json, const struct findings *findings, size_t limit);
