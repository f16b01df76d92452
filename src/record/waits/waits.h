// The source off-cpu: each stretch of time in which a thread was not running, by the most exact
// means that this user has.
#pragma once

#include "record/watchers.h"

extern const struct watcher waits_watcher;
