// A finding in plain words.
#pragma once

#include "query/findings/runtime_findings.h"

// The caller frees it.
char *runtime_sentence(const struct runtime_findings *findings,
                       const struct runtime_finding *finding);
