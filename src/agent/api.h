// The calls of wick.h that the agent itself makes, for functions that it has turned into scopes.
#pragma once

#include <stdint.h>

void api_scope_begin(const char *text);
void api_scope_end(void);
void api_unit_begin(const char *text);
void api_unit_end(void);

// Handles up to this one were given out before now.
uint64_t api_last_handle(void);
