// The paragraphs of a report: what is wrong with the program or the recording, and what to do. Each
// function prints nothing if there is nothing to say, and else starts with an empty line.
#pragma once

#include "query/findings/findings.h"
#include "render/terminal.h"

// The compilation that creates too many regions.
void report_print_excess(const struct terminal *terminal, const struct findings *findings);

// What keeps the recording from telling all.
void report_print_advice(const struct terminal *terminal, const struct findings *findings);
