// A JIT whose functions only call back: small_jit FORMAT [wait]
//
// It runs first, then second at the same address, then second again after moving it, with third in
// its old place. Each calls a C function of its own, so a stack shows whether it is named rightly.
// Formats: dump; buffered, which reaches the file at exit; map; late-map, written at exit; none;
// declared, through wick.h.
// A jitdump's code has unwind data and no frame pointer, and its frames differ in size.
// At the end it adds the content of the file $APPEND. With $LINGER it then waits for its input to
// end. With $HURRY the functions follow each other at once, and allocate a hundred times as often.
#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <wick.h>

#define PUT(...)                                       \
    do {                                               \
        __typeof__(__VA_ARGS__) value = (__VA_ARGS__); \
        fwrite(&value, sizeof value, 1, file);         \
    } while (0)

enum {
    CODE_SIZE = 16,
    CALL_OFFSET = 4,
};

static const char *format;
static FILE *file;
static int is_dump;
static void *volatile sink;

static uint64_t now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000UL + time.tv_nsec;
}

static void begin_record(uint32_t type, uint32_t size) {
    PUT(type);
    PUT(size + 16);
    PUT(now(CLOCK_MONOTONIC));
}

static void end_entry(void) {
    if (strcmp(format, "buffered") != 0 && strcmp(format, "late-map") != 0)
        fflush(file);
}

static void put_lines(uint8_t *code, uint32_t line) {
    static const char source[] = "/no/such/script.toy";
    begin_record(2, 16 + 2 * 16 + sizeof source + 2);
    PUT(code);
    PUT(2UL);
    PUT(code);
    PUT((uint64_t)line);
    fwrite(source, sizeof source, 1, file);
    PUT(code + CALL_OFFSET);
    PUT((uint64_t)line + 1);
    fwrite("\xff", 2, 1, file);
}

static void put_unwind_data(uint8_t frame) {
    // A CIE for "zR" with pc-relative addresses, and an FDE for the code that lies before it.
    uint8_t table[] = {20,   0,    0,    0,         0, 0,    0,    0, 1,    'z',  'R',
                       0,    1,    0x78, 16,        1, 0x1b, 0x0c, 7, 8,    0x90, 1,
                       0,    0,    20,   0,         0, 0,    28,   0, 0,    0,    -(CODE_SIZE + 32),
                       255,  255,  255,  CODE_SIZE, 0, 0,    0,    0, 0x44, 0x0e, frame + 8,
                       0x46, 0x0e, 8,    0};
    uint8_t header[20] = {1};
    begin_record(4, 24 + sizeof table + sizeof header);
    PUT(sizeof table + sizeof header);
    PUT(sizeof header);
    PUT(0UL);
    fwrite(table, sizeof table, 1, file);
    fwrite(header, sizeof header, 1, file);
}

static void compile(uint8_t *code, const char *name, uint32_t line, uint8_t frame) {
    // sub $frame, %rsp; call *%rdi; add $frame, %rsp; ret
    uint8_t bare[CODE_SIZE] = {0x48, 0x83, 0xec, frame, 0xff, 0xd7, 0x48, 0x83, 0xc4, frame, 0xc3};
    // push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret
    uint8_t framed[CODE_SIZE] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    memcpy(code, strcmp(format, "dump") == 0 ? bare : framed, CODE_SIZE);
    code[CODE_SIZE - 1] = line; // never run: it tells the functions' bytes apart
    if (strcmp(format, "declared") == 0)
        wick_code_load(code, CODE_SIZE, name, "/no/such/script.toy", line);
    if (is_dump) {
        put_lines(code, line);
        if (strcmp(format, "dump") == 0)
            put_unwind_data(frame);
        begin_record(0, 40 + strlen(name) + 1 + CODE_SIZE);
        PUT(getpid());
        PUT(gettid());
        PUT(code);
        PUT(code);
        PUT((uint64_t)CODE_SIZE);
        PUT((uint64_t)line);
        fwrite(name, strlen(name) + 1, 1, file);
        fwrite(code, CODE_SIZE, 1, file);
    } else {
        fprintf(file, "%lx %x %s\n", (uintptr_t)code, CODE_SIZE, name);
    }
    end_entry();
}

static void move(uint8_t *from, uint8_t *to, const char *name, uint32_t line) {
    memcpy(to, from, CODE_SIZE);
    if (strcmp(format, "declared") == 0)
        wick_code_load(to, CODE_SIZE, name, "/no/such/script.toy", line);
    if (is_dump) {
        begin_record(1, 48);
        PUT(getpid());
        PUT(gettid());
        PUT(to);
        PUT(from);
        PUT(to);
        PUT((uint64_t)CODE_SIZE);
        PUT((uint64_t)line);
    } else {
        fprintf(file, "0x%lx 0x%x %s\n", (uintptr_t)to, CODE_SIZE, name);
    }
    end_entry();
}

static void open_file(void) {
    char path[64];
    is_dump = strcmp(format, "dump") == 0 || strcmp(format, "buffered") == 0;
    sprintf(path, is_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
    file = fopen(strstr("none declared", format) ? "/dev/null" : path, "w+");
    if (!is_dump)
        return;
    uint32_t header[10] = {0x4a695444, 1, sizeof header, EM_X86_64, 0, getpid()};
    if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
        abort();
    fwrite(header, sizeof header, 1, file);
    end_entry();
}

static inline __attribute__((always_inline)) void spin(void) {
    for (uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + 60000000;
         now(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int count = 0; count < 100000; count++)
            continue;
}

#define CALLBACK(name)                              \
    __attribute__((noipa)) static void name(void) { \
        spin();                                     \
    }
CALLBACK(under_first)
CALLBACK(under_second)
CALLBACK(under_moved)
CALLBACK(under_third)

// All that differs between its calls is which function has the address.
__attribute__((noipa)) static void allocate(void) {
    sink = malloc(1000);
    free(sink);
}

__attribute__((noipa)) static void run(uint8_t *code, void (*callback)(void), int allocations) {
    for (int count = 0; count < allocations; count++)
        ((void (*)(void (*)(void)))code)(allocate);
    ((void (*)(void (*)(void)))code)(callback);
    sink = NULL;
}

int main(int count, char **arguments) {
    uint8_t *code =
        mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*const callbacks[])(void) = {under_first, under_second, under_moved, under_third};
    const char *hurries = getenv("HURRY");
    format = arguments[1];
    open_file();
    compile(code, "first", 10, 8);
    if (count > 2) {
        puts("ready");
        fflush(stdout);
        getchar();
    }
    for (volatile int step = 0; step < 4; step++) {
        if (step == 1)
            compile(code, "second", 20, 40);
        if (step == 2)
            move(code, code + 4096, "second", 20);
        if (step == 3)
            compile(code, "third", 30, 72);
        run(step == 2 ? code + 4096 : code, hurries ? allocate : callbacks[step],
            hurries ? (100 << step) - 1 : 1 << step);
        usleep(hurries ? 20 : 60000);
    }
    FILE *extra = getenv("APPEND") ? fopen(getenv("APPEND"), "r") : NULL;
    for (int byte; extra && (byte = fgetc(extra)) != EOF;)
        fputc(byte, file);
    fflush(file);
    if (getenv("LINGER"))
        getchar();
    printf(count > 2 ? "done\n" : "%d %lx\n", getpid(), (uintptr_t)code);
}
