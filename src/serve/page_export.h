// The viewer as one HTML file that needs no server: the page's own script and style sheet, with
// the answers that viewer/app/api.ts lists.
#pragma once

#include "formats/exporter.h"

// Counts flame graphs.
exporter page_export;
