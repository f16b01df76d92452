// A conversion that runs inside another is part of that one, whose bytes include its own.
#pragma once

#include "trace/reader.h"

// For each stack, whether it lies inside a call of `convert`. The caller frees the result.
bool *conversions_find_nested(const struct trace *trace);
