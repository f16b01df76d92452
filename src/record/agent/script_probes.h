// Finds the USDT probes through which the agent follows Python's calls.
#pragma once

#include "record/agent/function_choice.h"

// The answer to MESSAGE_PROBES. It is empty if the module has none of them.
struct function_choice script_probes_choose(const struct module *module);
