#include "render/svg/svg_data.h"

#include "base/bytes.h"
#include "base/interner.h"
#include "base/text.h"
#include "render/svg/svg_short_name.h"

#include <libdeflate.h>

enum {
    // libxml2, which librsvg uses, refuses a text node of ten million bytes.
    BYTES_PER_ELEMENT = 3 << 18,
    CHANGE_COLUMNS = 7,
    COMPRESSION_LEVEL = 2, // higher ones take as long as all the rest, for a few percent
};

enum column {
    COLUMN_RISE,
    COLUMN_FRAME,
    COLUMN_SELF,
    COLUMN_COUNT,
    COLUMN_LEAD,
    COLUMN_LIMIT
};

struct packer {
    const struct svg_page *page;
    struct interner texts;
    struct interner frame_keys; // a frame's number is its key's, less one
    struct map latest; // by the address of a name: a node that has it, and its frame from 1
    byte_array frames;
    byte_array columns[COLUMN_LIMIT];
};

static void add_frame(struct packer *packer, const struct call_node *node) {
    char *name = svg_whole_name(node), *short_name = svg_short_name(node);
    struct svg_colour colour = svg_frame_colour(packer->page, node);
    const char *texts[] = {
        name, short_name, node->file, node->module, svg_type_name(node->type), colour.text};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        bytes_append_varint(&packer->frames, interner_add(&packer->texts, texts[index]));
    bytes_append_varint(&packer->frames, node->line);
    free(short_name);
    free(name);
}

static uint32_t frame_number(struct packer *packer, const struct call_node *node) {
    uint32_t name = interner_add(&packer->texts, node->name);
    uint32_t file = interner_add(&packer->texts, node->file);
    uint32_t module = interner_add(&packer->texts, node->module);
    char key[48];
    snprintf(key, sizeof key, "%x %x %x %x %x", name, file, module, node->line, node->type);
    size_t known = packer->frame_keys.texts.count;
    uint32_t number = interner_add(&packer->frame_keys, key) - 1;
    if (number == known)
        add_frame(packer, node);
    return number;
}

// Nodes of one frame share the addresses of its texts, so most need no look at the texts.
static uint32_t frame_of_node(struct packer *packer, uint32_t number) {
    const struct call_node *nodes = packer->page->tree->nodes, *node = &nodes[number];
    uint64_t latest = map_get(&packer->latest, (uintptr_t)node->name);
    const struct call_node *like = &nodes[latest >> 32];
    if (latest && like->file == node->file && like->module == node->module &&
        like->line == node->line && like->type == node->type)
        return (uint32_t)latest - 1;
    uint32_t frame = frame_number(packer, node);
    map_put(&packer->latest, (uintptr_t)node->name, map_pair(number, frame + 1));
    return frame;
}

static void append_texts(byte_array *packed, const struct interner *texts) {
    bytes_append_varint(packed, texts->texts.count + 1);
    for (uint32_t number = 0; number <= texts->texts.count; number++) {
        char *printable = text_printable(interner_text(texts, number));
        bytes_append_varint(packed, strlen(printable));
        bytes_append(packed, printable, strlen(printable));
        free(printable);
    }
}

static void append_and_free(byte_array *packed, byte_array *part) {
    bytes_append(packed, part->items, part->count);
    free(part->items);
}

static void append_changes(byte_array *packed, const struct compared_tree *compared) {
    byte_array columns[CHANGE_COLUMNS] = {0};
    for (uint32_t number = 0; number < compared->tree.node_count; number++) {
        const struct call_node *node = &compared->tree.nodes[number];
        const struct node_change *change = &compared->changes[number];
        const uint64_t values[CHANGE_COLUMNS] = {node->self,
                                                 node->total,
                                                 change->base_self,
                                                 change->base_total,
                                                 change->of_self,
                                                 change->of_total,
                                                 CHANGE_LEVELS + change_level(compared, number)};
        for (size_t column = 0; column < CHANGE_COLUMNS; column++)
            bytes_append_varint(&columns[column], values[column]);
    }
    for (size_t column = 0; column < CHANGE_COLUMNS; column++)
        append_and_free(packed, &columns[column]);
}

static byte_array pack(const struct svg_page *page) {
    const struct call_tree *tree = page->tree;
    struct packer packer = {.page = page};
    for (uint32_t number = 0; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        uint32_t rise = number ? node[-1].depth + 1 - node->depth : 0;
        bytes_append_varint(&packer.columns[COLUMN_RISE], rise);
        bytes_append_varint(&packer.columns[COLUMN_FRAME], frame_of_node(&packer, number));
        bytes_append_varint(&packer.columns[COLUMN_SELF], node->self);
        bytes_append_varint(&packer.columns[COLUMN_COUNT], node->count);
        bytes_append_varint(&packer.columns[COLUMN_LEAD], tree->leads ? tree->leads[number] : 0);
    }
    byte_array packed = {0};
    append_texts(&packed, &packer.texts);
    bytes_append_varint(&packed, packer.frame_keys.texts.count);
    append_and_free(&packed, &packer.frames);
    bytes_append_varint(&packed, tree->node_count);
    for (size_t column = 0; column < COLUMN_LIMIT; column++)
        append_and_free(&packed, &packer.columns[column]);
    if (page->compared)
        append_changes(&packed, page->compared);
    interner_clear(&packer.texts);
    interner_clear(&packer.frame_keys);
    map_clear(&packer.latest);
    return packed;
}

static void write_base64(FILE *file, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < size; start += 3) {
        size_t left = size - start;
        uint32_t group = 0;
        for (size_t index = 0; index < 3; index++)
            group = group << 8 | (index < left ? bytes[start + index] : 0);
        for (size_t index = 0; index < 4; index++)
            fputc_unlocked(index <= left ? digits[group >> (18 - 6 * index) & 63] : '=', file);
    }
}

static void write_elements(FILE *file, const uint8_t *bytes, size_t size) {
    fputs("<metadata id=\"tree\">\n", file);
    for (size_t start = 0; start < size; start += BYTES_PER_ELEMENT) {
        size_t left = size - start;
        fputs("<metadata>", file);
        write_base64(file, bytes + start, left < BYTES_PER_ELEMENT ? left : BYTES_PER_ELEMENT);
        fputs("</metadata>\n", file);
    }
    fputs("</metadata>\n", file);
}

bool svg_data_write(FILE *file, const struct svg_page *page, struct error *error) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        return error_set(error, "cannot compress the flame graph's data: %m");
    byte_array packed = pack(page);
    size_t bound = libdeflate_zlib_compress_bound(compressor, packed.count);
    uint8_t *compressed = allocate_resized(NULL, bound, 1);
    write_elements(
        file, compressed,
        libdeflate_zlib_compress(compressor, packed.items, packed.count, compressed, bound));
    libdeflate_free_compressor(compressor);
    free(compressed);
    free(packed.items);
    return true;
}
