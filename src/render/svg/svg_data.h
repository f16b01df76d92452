// The whole tree, packed for the script (viewer/flame-svg/tree.ts). Nothing is pruned, so a search
// is exact and a zoom finds every frame.
//
// It is the base64 of a zlib stream, the one compression that all browsers can undo. Inside, every
// number is a varint:
//   texts    how many; each as its length and its UTF-8
//   frames   how many; each as the texts name, short name, file, module, type, colour; then line
//   nodes    how many; then five columns in preorder: how far the depth is below the previous
//            node's plus one; the frame; the self weight; the count; a chart's lead
//   changes  only in a differential graph, whose nodes are its outline's; seven more columns: the
//            current self and total, those of the base, the verdicts of both, and the level from 0
#pragma once

#include "base/error.h"
#include "render/svg/svg_page.h"

#include <stdio.h>

// Writes the element with the id "tree". Errors of the file are left for the caller to find.
bool svg_data_write(FILE *file, const struct svg_page *page, struct error *error);
