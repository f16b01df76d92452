// The spans of the threads' tracks. Private to this layer.
#pragma once

#include "query/timeline/span_lanes.h"
#include "query/timeline/tracks.h"

// Fills in the spans and depths of tracks that have their columns and threads.
bool track_spans_add(struct tracks *tracks, const struct selection *selection,
                     const struct span_lanes *lanes, struct error *error);
