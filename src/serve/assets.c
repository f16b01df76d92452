#include "serve/assets.h"

#include "base/embed.h"

EMBED_TEXT(viewer_page, FOLDER_PATH "/index.html");
EMBED_TEXT(viewer_script, SCRIPT_PATH);
EMBED_TEXT(viewer_style, STYLE_PATH);
