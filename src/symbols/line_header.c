#include "symbols/line_header.h"

#include <dwarf.h>

struct reader {
    struct cursor cursor;
    const struct line_sections *sections;
    unsigned offset_size;
};

static const char *read_text(struct cursor *cursor) {
    const char *text = (const char *)cursor->next;
    size_t left = (size_t)(cursor->end - cursor->next);
    cursor_take(cursor, left ? strnlen(text, left) + 1 : 1);
    return cursor->failed ? NULL : text;
}

static const char *read_text_in(struct reader *reader, struct cursor section) {
    cursor_take(&section, cursor_unsigned(&reader->cursor, reader->offset_size));
    return read_text(&section);
}

struct field {
    const char *text;
    uint64_t number;
};

static struct field read_field(struct reader *reader, uint64_t form) {
    struct cursor *cursor = &reader->cursor;
    switch (form) {
    case DW_FORM_string:
        return (struct field){.text = read_text(cursor)};
    case DW_FORM_strp:
        return (struct field){.text = read_text_in(reader, reader->sections->strings)};
    case DW_FORM_line_strp:
        return (struct field){.text = read_text_in(reader, reader->sections->line_strings)};
    case DW_FORM_udata:
        return (struct field){.number = cursor_uleb128(cursor)};
    case DW_FORM_data1:
        return (struct field){.number = cursor_unsigned(cursor, 1)};
    case DW_FORM_data2:
        return (struct field){.number = cursor_unsigned(cursor, 2)};
    case DW_FORM_data4:
        return (struct field){.number = cursor_unsigned(cursor, 4)};
    case DW_FORM_data8:
        return (struct field){.number = cursor_unsigned(cursor, 8)};
    case DW_FORM_data16:
    case DW_FORM_block:
        cursor_take(cursor, form == DW_FORM_block ? cursor_uleb128(cursor) : 16);
        return (struct field){0};
    default:
        cursor->failed = true;
        return (struct field){0};
    }
}

// From DWARF 5 on, a list begins with the meaning and form of each field of its entries.
static void read_described_list(struct reader *reader, line_file_array *list) {
    struct cursor *cursor = &reader->cursor;
    uint64_t field_count = cursor_unsigned(cursor, 1);
    struct cursor description = *cursor;
    for (uint64_t index = 0; index < 2 * field_count; index++)
        cursor_uleb128(cursor);
    for (uint64_t left = cursor_uleb128(cursor); left && field_count && !cursor->failed; left--) {
        struct line_file entry = {0};
        struct cursor fields = description;
        for (uint64_t index = 0; index < field_count; index++) {
            uint64_t meaning = cursor_uleb128(&fields);
            struct field field = read_field(reader, cursor_uleb128(&fields));
            if (meaning == DW_LNCT_path)
                entry.name = field.text;
            else if (meaning == DW_LNCT_directory_index)
                entry.directory = field.number;
        }
        ARRAY_PUSH(*list, entry);
    }
}

static void read_plain_lists(struct cursor *cursor, struct line_header *header) {
    const char *name;
    ARRAY_PUSH(header->directories, {0});
    while ((name = read_text(cursor)) && *name)
        ARRAY_PUSH(header->directories, {.name = name});
    ARRAY_PUSH(header->files, {0});
    while ((name = read_text(cursor)) && *name) {
        uint64_t directory = cursor_uleb128(cursor);
        cursor_uleb128(cursor); // its time
        cursor_uleb128(cursor); // its size
        ARRAY_PUSH(header->files, {name, directory});
    }
}

bool line_header_read(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset) {
    struct cursor rest = sections->lines;
    cursor_take(&rest, offset);
    uint64_t size = cursor_unsigned(&rest, 4);
    bool is_wide = size == UINT32_MAX;
    struct cursor unit = cursor_take(&rest, is_wide ? cursor_unsigned(&rest, 8) : size);
    uint64_t version = cursor_unsigned(&unit, 2);
    cursor_take(&unit, version >= 5 ? 2 : 0); // the sizes of an address and a segment
    struct reader reader = {.sections = sections, .offset_size = is_wide ? 8 : 4};
    struct cursor *cursor = &reader.cursor;
    *cursor = cursor_take(&unit, cursor_unsigned(&unit, reader.offset_size));

    *header = (struct line_header){.program = unit};
    header->address_step = (uint8_t)cursor_unsigned(cursor, 1);
    cursor_take(cursor, version >= 4 ? 2 : 1); // operations to an instruction, and is_stmt
    header->line_base = (int)cursor_signed(cursor, 1);
    header->line_range = (uint8_t)cursor_unsigned(cursor, 1);
    header->opcode_base = (uint8_t)cursor_unsigned(cursor, 1);
    header->operand_counts = cursor_take(cursor, header->opcode_base - 1UL);
    if (version < 2 || version > 5 || !header->line_range)
        return false;
    if (version < 5) {
        read_plain_lists(cursor, header);
    } else {
        read_described_list(&reader, &header->directories);
        read_described_list(&reader, &header->files);
    }
    return !cursor->failed;
}

void line_header_clear(struct line_header *header) {
    free(header->directories.items);
    free(header->files.items);
    *header = (struct line_header){0};
}
