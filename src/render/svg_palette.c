#include "render/svg_palette.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    SHADE_COUNT = 16
};

// The two ends of a range of shades, as 0xrrggbb.
struct shades {
    uint32_t first, last;
};

// Types differ in lightness or along the blue-yellow axis, which red-green colour blindness
// leaves intact. All are light enough for dark labels.
static const struct {
    const char *name;
    struct shades warm, cool;
} types[NODE_TYPE_COUNT] = {
    [NODE_ROOT] = {"everything", {0xd5dae0, 0xd5dae0}, {0xd5dae0, 0xd5dae0}},
    [NODE_PROCESS] = {"process", {0xd5dae0, 0xd5dae0}, {0xd5dae0, 0xd5dae0}},
    [NODE_NATIVE] = {"native", {0xf2884b, 0xf9b050}, {0x58a6e6, 0x6cc6de}},
    [NODE_INLINED] = {"inlined", {0xfcd98c, 0xfde7a4}, {0xbfe0f7, 0xc9edf2}},
    [NODE_KERNEL] = {"kernel", {0x6496f0, 0x78a4f4}, {0xf2884b, 0xf7a24e}},
    [NODE_JIT] = {"JIT", {0x3ca86c, 0x4cb47c}, {0xecd74e, 0xf3e26e}},
    [NODE_SCOPE] = {"scope", {0xcfc2f7, 0xdacff9}, {0xb068bc, 0xba74c6}},
    [NODE_MARKER] = {"marker", {0x949ca7, 0x949ca7}, {0x949ca7, 0x949ca7}},
    [NODE_UNNAMED] = {"unnamed", {0xcfad94, 0xdbbda6}, {0xc4bfae, 0xd2cebf}},
    [NODE_LABEL] = {"label", {0xdaf7f5, 0xe2faf8}, {0xfbecc4, 0xfdf2d4}},
};

static struct svg_colour blend(enum call_node_type type, enum quantity_unit unit, unsigned shade) {
    struct shades shades = unit == QUANTITY_BYTES ? types[type].cool : types[type].warm;
    uint32_t blended = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        unsigned first = shades.first >> shift & 0xff, last = shades.last >> shift & 0xff;
        blended |= (first * (SHADE_COUNT - shade) + last * shade) / SHADE_COUNT << shift;
    }
    struct svg_colour colour;
    snprintf(colour.text, sizeof colour.text, "#%06x", blended & 0xffffff);
    return colour;
}

struct svg_colour svg_frame_colour(const struct call_node *node, enum quantity_unit unit) {
    return blend(node->type, unit, XXH3_64bits(node->name, strlen(node->name)) % SHADE_COUNT);
}

struct svg_colour svg_type_colour(enum call_node_type type, enum quantity_unit unit) {
    return blend(type, unit, SHADE_COUNT / 2);
}

const char *svg_type_name(enum call_node_type type) {
    return types[type].name;
}
