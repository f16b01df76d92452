#include "formats/tracers/printed_frame.h"

#include "formats/scan.h"

// Where the last " (...)" starts. A path may hold brackets of its own, as in "/a/b (deleted)".
static const char *find_module(struct slice text) {
    if (!scan_ends_with(text, ")"))
        return NULL;
    size_t depth = 0;
    for (const char *next = scan_end(text) - 1; next > text.text; next--) {
        depth += *next == ')';
        if (*next == '(' && !--depth)
            return scan_is_blank(next[-1]) ? next - 1 : NULL;
    }
    return scan_find_last(text, " (");
}

// Fields such as registers and instruction bytes follow the module.
static struct slice without_later_fields(struct slice text) {
    const char *bracket = scan_find_last(text, ") ");
    if (!bracket)
        return text;
    struct slice shorter = scan_before(text, bracket + 1);
    const char *module = find_module(shorter);
    return module && (module[2] == '/' || module[2] == '[') ? shorter : text;
}

bool printed_frame_parse(struct slice line, struct printed_frame *frame) {
    struct slice rest = scan_trim(line);
    *frame = (struct printed_frame){.address = scan_take_word(&rest)};
    if (frame->address.length > PRINTED_ADDRESS_DIGITS || !scan_is_hexadecimal(frame->address))
        return false;
    frame->text = scan_ends_with(rest, ")") ? rest : without_later_fields(rest);
    struct slice symbol = frame->text;
    const char *module = find_module(frame->text);
    if (module) {
        symbol = scan_before(frame->text, module);
        frame->module = scan_from(frame->text, module + 2);
        frame->module.length--;
    }
    frame->symbol = printed_frame_without_offset(scan_trim(symbol));
    return true;
}

struct slice printed_frame_without_offset(struct slice symbol) {
    const char *plus = scan_find_last(symbol, "+0x");
    bool is_offset = plus && scan_is_hexadecimal(scan_from(symbol, plus + strlen("+0x")));
    return is_offset ? scan_before(symbol, plus) : symbol;
}

bool printed_frame_is_in_kernel(struct slice address) {
    if (scan_starts_with(address, "0x"))
        address = scan_from(address, address.text + 2);
    return address.length == PRINTED_ADDRESS_DIGITS && scan_starts_with(address, "ffff") &&
           scan_is_hexadecimal(address);
}

enum trace_frame_type printed_frame_type(const struct printed_frame *frame) {
    struct slice file = scan_base_name(frame->module);
    if (scan_equals(frame->module, "inlined"))
        return FRAME_INLINED;
    if (printed_frame_is_in_kernel(frame->address) || scan_starts_with(file, "[kernel.") ||
        scan_starts_with(file, "vmlinux") || scan_ends_with(file, ".ko") || scan_find(file, ".ko."))
        return FRAME_KERNEL;
    if ((scan_starts_with(file, "perf-") && scan_ends_with(file, ".map")) ||
        scan_starts_with(file, "jitted-") || scan_starts_with(file, "[JIT]"))
        return FRAME_JIT;
    return FRAME_NATIVE;
}
