// What to tell a user whose --scope, --unit or --instructions matched no function.
#pragma once

#include "base/suggest.h"
#include "record/code/module.h"

// Offers the bare name of each function of the module, unless that is the agent.
void function_hints_offer(struct suggestions *near, const struct module *module);

// The end of a message: the nearest names, or else why a function may have no symbol.
struct suggestion_text function_hints_finish(const struct suggestions *near);
