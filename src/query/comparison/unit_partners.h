// Finds each unit of one run in another, where ids, pids, folders and temporary names differ.
// Private to this layer.
#pragma once

#include "trace/reader.h"

// By the current side's unit: the base's, or zero. Units of one name are paired in the order of
// their ids, those with equal tags first. The caller frees the result.
uint32_t *unit_partners_find(const struct trace *base, const struct trace *current);
