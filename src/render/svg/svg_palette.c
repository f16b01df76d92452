#include "render/svg/svg_palette.h"

#include "base/array.h"
#include "base/text.h"
#include "query/comparison/change_outline.h"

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

// The groups of a named palette.
enum hue {
    HUE_GREY,
    HUE_RED,
    HUE_YELLOW,
    HUE_GREEN,
    HUE_BLUE,
    HUE_AQUA,
    HUE_ORANGE,
    HUE_PURPLE,
    HUE_FIRE,
    HUE_SEA,
    HUE_COUNT
};
_Static_assert((int)HUE_COUNT <= (int)SVG_MOST_GROUPS, "a legend has room for each hue");

static const struct shades hues[HUE_COUNT] = {
    [HUE_GREY] = {0xd5dae0, 0xd5dae0},   [HUE_RED] = {0xec6a62, 0xfb9a90},
    [HUE_YELLOW] = {0xd6cc48, 0xf2e878}, [HUE_GREEN] = {0x52c45e, 0x8ee686},
    [HUE_BLUE] = {0x8490ec, 0xb0b8fa},   [HUE_AQUA] = {0x4cc2c6, 0x8ce4e2},
    [HUE_ORANGE] = {0xe68c28, 0xfcb040}, [HUE_PURPLE] = {0xcc7cd4, 0xeca6f0},
    [HUE_FIRE] = {0xf05c38, 0xf8d43c},   [HUE_SEA] = {0x48d058, 0x3cd4d0},
};

static bool is_cpp(const char *name) {
    return strstr(name, "::") && !strstr(name, ":::"); // three join a Java class and its method
}

static enum hue java_hue(const struct call_node *node) {
    static const char *const packages[] = {"java/", "javax/", "jdk/", "net/",
                                           "org/",  "com/",   "io/",  "sun/"};
    if (node->type == NODE_INLINED)
        return HUE_AQUA;
    if (node->type == NODE_JIT || strstr(node->name, ":::"))
        return HUE_GREEN;
    for (size_t row = 0; row < COUNT_OF(packages); row++)
        if (text_starts_with(node->name + (*node->name == 'L'), packages[row]))
            return HUE_GREEN;
    return is_cpp(node->name) ? HUE_YELLOW : HUE_RED;
}

static enum hue js_hue(const struct call_node *node) {
    const char *slash = strchr(node->name, '/');
    if (node->type == NODE_JIT)
        return slash || *node->file ? HUE_GREEN : HUE_AQUA;
    if (is_cpp(node->name))
        return HUE_YELLOW;
    if ((slash && strstr(slash, ".js")) || strstr(node->file, ".js"))
        return HUE_GREEN;
    return strchr(node->name, ':') ? HUE_AQUA : HUE_RED;
}

static enum hue perl_hue(const struct call_node *node) {
    if (is_cpp(node->name))
        return HUE_YELLOW;
    return strstr(node->name, "Perl") || strstr(node->name, ".pl") ? HUE_GREEN : HUE_RED;
}

static enum hue chain_hue(const struct call_node *node) {
    return strstr(node->name, "_[w]") ? HUE_AQUA : HUE_BLUE;
}

#define OF_RUNTIME [HUE_RED] = "native", [HUE_YELLOW] = "C++", [HUE_ORANGE] = "kernel"

static const struct svg_palette {
    const char *name;
    enum hue hue; // of all frames, unless there is a function to choose
    enum hue (*choose)(const struct call_node *node);
    const char *legend[HUE_COUNT];
} palettes[] = {
    {"hot", .hue = HUE_FIRE},
    {"mem", .hue = HUE_SEA},
    {"io", .hue = HUE_BLUE},
    {"wakeup", .hue = HUE_AQUA},
    {"chain", .choose = chain_hue, {[HUE_BLUE] = "waiting", [HUE_AQUA] = "waker"}},
    {"java", .choose = java_hue, {OF_RUNTIME, [HUE_GREEN] = "Java", [HUE_AQUA] = "inlined"}},
    {"js", .choose = js_hue, {OF_RUNTIME, [HUE_GREEN] = "JavaScript", [HUE_AQUA] = "built-in"}},
    {"perl", .choose = perl_hue, {OF_RUNTIME, [HUE_GREEN] = "Perl"}},
    {"red", .hue = HUE_RED},
    {"green", .hue = HUE_GREEN},
    {"blue", .hue = HUE_BLUE},
    {"aqua", .hue = HUE_AQUA},
    {"yellow", .hue = HUE_YELLOW},
    {"purple", .hue = HUE_PURPLE},
    {"orange", .hue = HUE_ORANGE},
};

const struct svg_palette *svg_palette_find(const char *name) {
    for (size_t row = 0; row < COUNT_OF(palettes); row++)
        if (strcmp(palettes[row].name, name) == 0)
            return &palettes[row];
    return NULL;
}

unsigned svg_group_of(const struct svg_palette *palette, const struct call_node *node) {
    if (!palette)
        return node->type;
    // BCC and bpftrace put dashes between the parts of a stack.
    if (node->type == NODE_ROOT || !strcmp(node->name, "-") || !strcmp(node->name, "--"))
        return HUE_GREY;
    if (node->type == NODE_KERNEL && palette->legend[HUE_ORANGE])
        return HUE_ORANGE;
    return palette->choose ? palette->choose(node) : palette->hue;
}

const char *svg_group_name(const struct svg_palette *palette, unsigned group) {
    if (palette)
        return group < HUE_COUNT ? palette->legend[group] : NULL;
    return group == NODE_ROOT || group == NODE_PROCESS ? NULL : types[group].name;
}

static struct svg_colour blend(struct shades shades, unsigned step, unsigned steps) {
    uint32_t blended = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        unsigned from = shades.first >> shift & 0xff, to = shades.last >> shift & 0xff;
        blended |= (from * (steps - step) + to * step) / steps << shift;
    }
    struct svg_colour colour;
    snprintf(colour.text, sizeof colour.text, "#%06x", blended & 0xffffff);
    return colour;
}

struct svg_colour svg_group_colour(const struct svg_palette *palette, unsigned group,
                                   const char *name, enum quantity_unit unit) {
    struct shades shades = unit == QUANTITY_BYTES ? types[group].cool : types[group].warm;
    if (palette)
        shades = hues[group];
    unsigned shade = name ? XXH3_64bits(name, strlen(name)) % SHADE_COUNT : SHADE_COUNT / 2;
    return blend(shades, shade, SHADE_COUNT);
}

struct svg_colour svg_change_colour(int level) {
    static const struct shades grew = {0xfde2de, 0xf0594e}, shrank = {0xdcebfc, 0x5496ea},
                               same = {0xd9d9d7, 0xd9d9d7};
    if (!level)
        return blend(same, 0, 1);
    return blend(level > 0 ? grew : shrank, (unsigned)abs(level) - 1, CHANGE_LEVELS - 1);
}

const char *svg_type_name(enum call_node_type type) {
    return types[type].name;
}
