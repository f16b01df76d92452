#include "render/svg/svg_assets.h"

#include "base/embed.h"

EMBED_TEXT(svg_script, SCRIPT_PATH);
EMBED_TEXT(svg_style, STYLE_PATH);
