#include "agent/function_names.h"

#include "agent/stack_bounds.h"
#include "agent/unwinder.h"
#include "wire/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/uio.h>

enum {
    REGISTER_ARGUMENTS = 6,
    REMEMBERED_PAGES = 4096,
};

struct reader {
    int tid;
    bool expects_constants; // which stay readable until their module is unloaded
};

static bool is_in_module(uint64_t address) {
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0;
}

// An entry is one word, so threads share them: a page's number, and the generation of loaded code.
static bool is_readable(struct reader reader, uint64_t address) {
    static _Atomic uint64_t remembered[REMEMBERED_PAGES];
    if (!reader.expects_constants || !is_in_module(address))
        return stack_page_is_readable(address);
    uint64_t page = address / SYSTEM_PAGE_SIZE, entry = (uint64_t)unwinder_generation << 36 ^ page;
    if (remembered[page % REMEMBERED_PAGES] == entry)
        return true;
    if (!stack_page_is_readable(address))
        return false;
    remembered[page % REMEMBERED_PAGES] = entry;
    return true;
}

// Having the kernel try a page costs much less than having it copy, but is safe only if no other
// thread is likely to unmap the page in between.
static bool read_memory(struct reader reader, uint64_t address, void *copy, size_t size) {
    static bool is_refused;
    if (!__libc_single_threaded && !is_refused && !is_in_module(address)) {
        struct iovec local = {copy, size}, remote = {(void *)address, size};
        long result = SYSTEM_CALL(SYS_process_vm_readv, reader.tid, &local, 1, &remote, 1, 0);
        if (result >= 0 || result == -EFAULT)
            return result == (long)size;
        is_refused = true;
    }
    bool spans_pages = address % SYSTEM_PAGE_SIZE + size > SYSTEM_PAGE_SIZE;
    if (!is_readable(reader, address) || (spans_pages && !is_readable(reader, address + size - 1)))
        return false;
    memcpy(copy, (const void *)address, size);
    return true;
}

static bool load(struct reader reader, uint64_t *value, uint64_t offset) {
    return read_memory(reader, *value + offset, value, sizeof *value);
}

// Page by page, since the text may end just before one that is not mapped.
static const char *read_text(struct reader reader, uint64_t address, char *buffer) {
    size_t length = 0;
    do {
        size_t size = SYSTEM_PAGE_SIZE - (address + length) % SYSTEM_PAGE_SIZE;
        if (size > FUNCTION_NAME_SIZE - 1 - length)
            size = FUNCTION_NAME_SIZE - 1 - length;
        if (!read_memory(reader, address + length, buffer + length, size))
            break;
        length += size;
        buffer[length] = '\0';
    } while (length < FUNCTION_NAME_SIZE - 1 && strlen(buffer) == length);
    buffer[length] = '\0';
    return *buffer ? buffer : NULL;
}

static const char *format_number(uint64_t value, char *buffer) {
    char *digit = buffer + FUNCTION_NAME_SIZE - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + value % 10);
    while (value /= 10);
    return digit;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

// A mangled class is a row of names, each after its length, and then its template's arguments.
static const char *last_name(char *mangled) {
    char *next = mangled + (*mangled == '*'), *name = mangled, *end = mangled + strlen(mangled);
    next += *next == 'N';
    next += next[0] == 'S' && next[1] == 't' ? 2 : 0;
    char *limit = end;
    while (is_digit(*next)) {
        size_t length = 0;
        while (is_digit(*next) && length < FUNCTION_NAME_SIZE)
            length = length * 10 + (size_t)(*next++ - '0');
        name = next;
        end = next = length < (size_t)(limit - next) ? next + length : limit;
    }
    *end = '\0';
    return *name ? name : NULL;
}

// From the object to its table of virtual functions, the type_info before that, and its name.
static const char *read_class(struct reader reader, uint64_t value, char *buffer) {
    if (!load(reader, &value, 0))
        return NULL;
    reader.expects_constants = true;
    bool is_read = load(reader, &value, -sizeof value) && load(reader, &value, sizeof value) &&
                   read_text(reader, value, buffer);
    return is_read ? last_name(buffer) : NULL;
}

const char *function_names_read(const struct wire_name_expression *expression,
                                const struct function_registers *registers, int tid,
                                char buffer[FUNCTION_NAME_SIZE]) {
    if (expression->format == NAME_FIXED)
        return NULL;
    struct reader reader = {tid, false};
    uint64_t value = (uint64_t)registers->stack_arguments;
    if (expression->argument < REGISTER_ARGUMENTS)
        value = registers->arguments[expression->argument];
    else if (!load(reader, &value, (expression->argument - REGISTER_ARGUMENTS) * sizeof value))
        return NULL;
    for (size_t index = 0; index < expression->load_count; index++)
        if (!load(reader, &value, expression->offsets[index]))
            return NULL;
    value += expression->offsets[expression->load_count];
    return expression->format == NAME_STRING  ? read_text(reader, value, buffer)
           : expression->format == NAME_CLASS ? read_class(reader, value, buffer)
                                              : format_number(value, buffer);
}
