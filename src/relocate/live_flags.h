// Finds the flags that may still be read from each step on, which a counter there must preserve.
#pragma once

#include "relocate/flow.h"

void live_flags_find(struct flow *flow);
