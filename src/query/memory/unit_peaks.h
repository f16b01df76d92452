// Every unit's peaks, from one replay. Private to this layer.
#pragma once

#include "query/units.h"

// `rows` has one row for each unit of the trace. Fills in their accounts and peaks.
bool unit_peaks_find(struct unit_row *rows, const struct selection *selection, struct error *error);
