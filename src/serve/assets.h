// The page, the script and the style sheet of viewer/app, as bundled at build time.
#pragma once

extern const char viewer_page[];
extern const char viewer_script[];
extern const char viewer_style[];
