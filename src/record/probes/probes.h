// The source `probes`: all that --probe asks for.
#pragma once

#include "record/watchers.h"

extern const struct watcher probes_watcher;
