// What the first lines of a file say: whether `perf script` printed it, and with which fields.
#pragma once

#include "formats/tracers/perf_header.h"

bool perf_survey_recognises(struct slice head);

// The evidence that the file's headers have. A line with less is not one.
enum perf_evidence perf_survey_evidence(struct slice head);
