// The agent's private copies of the string functions that it, or its compiler, calls. Those of libc
// may be a sanitizer's, which is not yet set up when the agent starts and would object to memory
// that it has not seen written.
#include <stddef.h>

void *memcpy(void *restrict target, const void *restrict source, size_t size);
void *memset(void *target, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);
int strcmp(const char *left, const char *right);

void *memcpy(void *restrict target, const void *restrict source, size_t size) {
    void *next = target;
    __asm__ volatile("rep movsb" : "+D"(next), "+S"(source), "+c"(size) : : "memory");
    return target;
}

void *memset(void *target, int byte, size_t size) {
    void *next = target;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
    return target;
}

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *first = left, *second = right;
    for (size_t index = 0; index < size; index++)
        if (first[index] != second[index])
            return first[index] - second[index];
    return 0;
}

size_t strlen(const char *text) {
    // Volatile, or the compiler turns the loop back into a call of strlen.
    const volatile char *end = text;
    while (*end)
        end++;
    return (size_t)(end - text);
}

int strcmp(const char *left, const char *right) {
    while (*left && *left == *right) {
        left++;
        right++;
    }
    return (unsigned char)*left - (unsigned char)*right;
}
