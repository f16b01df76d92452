// Access to the kernel's tracing files, which libtracefs then uses.
#pragma once

#include "base/error.h"

// Uses tracefs where it is mounted, or else a mount that only this process can see. The error names
// the cause and the fix.
bool tracefs_reach(struct error *error);
