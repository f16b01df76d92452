#include "formats/tracers/compat.h"

#include "formats/scan.h"

static const struct {
    const char *name;
    unsigned flags;
} options[] = {
    {"pid", COMPAT_PID},
    {"tid", COMPAT_TID},
    {"kernel", COMPAT_KERNEL},
    {"jit", COMPAT_JIT},
    {"all", COMPAT_KERNEL | COMPAT_JIT},
    {"addrs", COMPAT_ADDRESSES},
    {"striphex", COMPAT_STRIP_HEX},
};

bool compat_parse(const char *text, unsigned *flags) {
    struct slice rest = slice_of(text);
    bool is_known = scan_equals(scan_take_until(&rest, ","), "flamegraph");
    *flags = COMPAT_FLAMEGRAPH;
    while (is_known && rest.length) {
        struct slice word = scan_take_until(&rest, ",");
        size_t index = 0;
        while (index < COUNT_OF(options) && !scan_equals(word, options[index].name))
            index++;
        is_known = index < COUNT_OF(options);
        *flags |= is_known ? options[index].flags : 0;
    }
    return is_known;
}

struct slice compat_strip_hex(struct slice text, byte_array *buffer) {
    buffer->count = 0;
    for (const char *prefix; (prefix = scan_find(text, "0x"));) {
        const char *digits = prefix + strlen("0x"), *end = digits;
        while (end < scan_end(text) && isxdigit((unsigned char)*end))
            end++;
        bytes_append(buffer, text.text, (size_t)(digits - text.text));
        if (end > digits)
            bytes_append(buffer, "...", strlen("..."));
        text = scan_from(text, end);
    }
    if (!buffer->count)
        return text;
    bytes_append(buffer, text.text, text.length);
    return (struct slice){(const char *)buffer->items, buffer->count};
}

// The name has at least two characters, and ends before the first number that stands free.
static bool find_name_and_thread(struct slice line, struct compat_header *header) {
    if (line.length < 2 || scan_is_blank(line.text[0]))
        return false;
    for (struct slice rest = scan_from(line, line.text + 2); rest.length;) {
        const char *name_end = rest.text;
        struct slice tid = scan_take_word(&rest), pid = scan_take_until(&tid, "/");
        if (pid.text == name_end || !rest.length || !scan_is_decimal(pid) ||
            (tid.length && !scan_is_decimal(tid)))
            continue;
        bool is_lone = !tid.length || scan_equals(tid, "0");
        header->name = scan_before(line, name_end);
        header->pid = is_lone ? slice_of("?") : pid;
        header->tid = is_lone ? pid : tid;
        return true;
    }
    return false;
}

// The script sees an event only at the end of the line, after a colon and perhaps a period.
static void find_event(struct slice line, struct compat_header *header) {
    struct slice event = scan_last_word(line);
    if (event.length < 2 || !scan_ends_with(event, ":"))
        return;
    struct slice before = scan_trim(scan_before(line, event.text)), word = scan_last_word(before);
    uint64_t period = 0;
    if (scan_number(word, &period))
        before = scan_trim(scan_before(before, word.text));
    if (!scan_ends_with(before, ":"))
        return;
    header->event = (struct slice){event.text, event.length - 1};
    header->period = period;
}

bool compat_parse_header(struct slice line, struct compat_header *header) {
    *header = (struct compat_header){0};
    if (!find_name_and_thread(line, header))
        return false;
    find_event(line, header);
    return true;
}

static void replace_all(char *text, char from, char to) {
    while ((text = strchr(text, from)))
        *text++ = to;
}

void compat_perf_root(struct import *import, const struct compat_header *header,
                      location_array *locations) {
    unsigned flags = import_options(import)->compat;
    bool has_tid = flags & COMPAT_TID, has_pid = has_tid || flags & COMPAT_PID;
    char *label = allocate_format("%.*s%s%.*s%s%.*s", (int)header->name.length, header->name.text,
                                  has_pid ? "-" : "", has_pid ? (int)header->pid.length : 0,
                                  header->pid.text, has_tid ? "/" : "",
                                  has_tid ? (int)header->tid.length : 0, header->tid.text);
    replace_all(label, ' ', '_');
    // The script leaves a semicolon here as it is, so that it parts frames.
    for (struct slice rest = slice_of(label); rest.length;)
        ARRAY_PUSH(*locations,
                   import_named_frame(import, scan_take_until(&rest, ";"), FRAME_PROCESS));
    free(label);
}

// As Perl's split does, this leaves out empty parts at the end.
static struct slice without_last_arrows(struct slice name) {
    while (scan_ends_with(name, "->"))
        name.length -= strlen("->");
    return name;
}

static void push_marked(struct import *import, struct import_frame frame, const char *name,
                        const char *mark, location_array *locations) {
    char *marked = allocate_format("%s%s", name, mark);
    frame.function = slice_of(marked);
    ARRAY_PUSH(*locations, import_frame(import, &frame));
    free(marked);
}

static char *name_unknown(struct slice module, struct slice address, unsigned flags) {
    struct slice file =
        scan_equals(module, "[unknown]") ? slice_of("unknown") : scan_base_name(module);
    if (flags & COMPAT_ADDRESSES)
        return allocate_format("[%.*s <%.*s>]", (int)file.length, file.text, (int)address.length,
                               address.text);
    return allocate_format("[%.*s]", (int)file.length, file.text);
}

static void cut_parameters(char *name) {
    const char *receiver = strstr(name, ".(");
    if (receiver && strstr(receiver + 2, ")."))
        return;
    char *bracket = strchr(name, '(');
    while (bracket && scan_starts_with(slice_of(bracket), "(anonymous namespace)"))
        bracket = strchr(bracket + 1, '(');
    if (bracket)
        *bracket = '\0';
}

static void delete_quotes(char *name) {
    char *kept = name;
    for (; *name; name++)
        if (*name != '"' && *name != '\'')
            *kept++ = *name;
    *kept = '\0';
}

static bool is_perf_map(struct slice module) {
    scan_take_until(&module, "/tmp/perf-");
    return scan_find(module, ".map") && scan_is_decimal(scan_take_until(&module, ".map"));
}

static const char *mark_of_module(struct slice module, const char *name, unsigned flags) {
    if (flags & COMPAT_KERNEL && !scan_find(module, "unknown") &&
        (scan_starts_with(module, "[") || scan_ends_with(module, "vmlinux")))
        return "_[k]";
    return flags & COMPAT_JIT && is_perf_map(module) && !strstr(name, "_[j]") ? "_[j]" : "";
}

// The script's module starts at the last " (", even inside a path, and a symbol that is missing
// becomes one blank.
static struct slice split_symbol(const struct printed_frame *frame, struct slice *module) {
    const char *bracket = frame->module.text ? scan_find_last(frame->text, " (") : NULL;
    *module = frame->module.text ? frame->module : slice_of("[unknown]");
    if (!bracket)
        return frame->symbol.length ? frame->symbol : slice_of("[unknown]");
    *module = scan_from(frame->text, bracket + 2);
    module->length--;
    struct slice symbol = scan_trim(scan_before(frame->text, bracket));
    return symbol.length ? printed_frame_without_offset(symbol) : slice_of(" ");
}

void compat_perf_frame(struct import *import, const struct printed_frame *frame,
                       const struct import_frame *source, bool is_java, location_array *locations) {
    unsigned flags = import_options(import)->compat;
    struct slice module, rest = without_last_arrows(split_symbol(frame, &module));
    if (scan_starts_with(rest, "("))
        return;
    struct import_frame named = *source;
    for (bool is_first = true; rest.length; is_first = false) {
        struct slice part = scan_take_until(&rest, "->");
        char *name = scan_equals(part, "[unknown]") ? name_unknown(module, frame->address, flags)
                                                    : scan_copy(part);
        replace_all(name, ';', ':');
        cut_parameters(name);
        delete_quotes(name);
        const char *mark = is_first               ? mark_of_module(module, name, flags)
                           : strstr(name, "_[i]") ? ""
                                                  : "_[i]";
        push_marked(import, named, name + (is_java && name[0] == 'L' && strchr(name, '/')), mark,
                    locations);
        named.type = FRAME_INLINED;
        free(name);
    }
}

// From the last "+" on, and then from the last "(" or "<" that follows a "::".
static struct slice cut_dtrace_name(struct slice name) {
    const char *plus = scan_find_last(name, "+");
    if (plus)
        name = scan_before(name, plus);
    const char *scope = scan_find(name, "::");
    for (const char *next = scan_end(name); scope && next > scope; next--)
        if (next[-1] == '(' || next[-1] == '<')
            return scan_before(name, next - 1);
    return name.length ? name : slice_of("-");
}

void compat_dtrace_frame(struct import *import, const struct import_frame *frame,
                         location_array *locations) {
    struct slice rest = without_last_arrows(cut_dtrace_name(frame->function));
    struct import_frame named = *frame;
    for (bool is_first = true; rest.length; is_first = false) {
        char *name = scan_copy(scan_take_until(&rest, "->"));
        replace_all(name, ';', ':');
        push_marked(import, named, name + (name[0] == 'L'), is_first ? "" : "_[i]", locations);
        named.type = FRAME_INLINED;
        free(name);
    }
}
