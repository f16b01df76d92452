// The script and the style sheet of viewer/flame-svg, as bundled at build time.
#pragma once

extern const char svg_script[];
extern const char svg_style[];
