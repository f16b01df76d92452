// The frames as they are drawn without a script; viewer/flame-svg/graph.ts redraws them.
#pragma once

#include "render/svg/svg_page.h"

void svg_graph_write(FILE *file, const struct svg_page *page);
