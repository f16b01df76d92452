#include "agent/function_names.h"

#include "agent/stack_bounds.h"
#include "wire/system.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

enum {
    REGISTER_ARGUMENTS = 6
};

static bool read_memory(int tid, uint64_t address, void *copy, size_t size) {
    static bool is_refused;
    if (!is_refused) {
        struct iovec local = {copy, size}, remote = {(void *)address, size};
        long result = SYSTEM_CALL(SYS_process_vm_readv, tid, &local, 1, &remote, 1, 0);
        if (result >= 0 || result == -EFAULT)
            return result == (long)size;
        is_refused = true;
    }
    // Second best, since another thread could unmap the page in between.
    if (!stack_page_is_readable(address) || !stack_page_is_readable(address + size - 1))
        return false;
    memcpy(copy, (const void *)address, size);
    return true;
}

static bool load(int tid, uint64_t *value, uint64_t offset) {
    return read_memory(tid, *value + offset, value, sizeof *value);
}

// Page by page, since the text may end just before one that is not mapped.
static const char *read_text(int tid, uint64_t address, char *buffer) {
    size_t length = 0;
    do {
        size_t size = SYSTEM_PAGE_SIZE - (address + length) % SYSTEM_PAGE_SIZE;
        if (size > FUNCTION_NAME_SIZE - 1 - length)
            size = FUNCTION_NAME_SIZE - 1 - length;
        if (!read_memory(tid, address + length, buffer + length, size))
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
static const char *read_class(int tid, uint64_t value, char *buffer) {
    bool is_read = load(tid, &value, 0) && load(tid, &value, -sizeof value) &&
                   load(tid, &value, sizeof value) && read_text(tid, value, buffer);
    return is_read ? last_name(buffer) : NULL;
}

const char *function_names_read(const struct wire_name_expression *expression,
                                const struct function_registers *registers, int tid,
                                char buffer[FUNCTION_NAME_SIZE]) {
    if (expression->format == NAME_FIXED)
        return NULL;
    uint64_t value = (uint64_t)registers->stack_arguments;
    if (expression->argument < REGISTER_ARGUMENTS)
        value = registers->arguments[expression->argument];
    else if (!load(tid, &value, (expression->argument - REGISTER_ARGUMENTS) * sizeof value))
        return NULL;
    for (size_t index = 0; index < expression->load_count; index++)
        if (!load(tid, &value, expression->offsets[index]))
            return NULL;
    value += expression->offsets[expression->load_count];
    return expression->format == NAME_STRING  ? read_text(tid, value, buffer)
           : expression->format == NAME_CLASS ? read_class(tid, value, buffer)
                                              : format_number(value, buffer);
}
