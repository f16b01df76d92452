// Functions whose control-flow graphs have known shapes and weights, for the viewer's tests.
// Usage: flow_shapes ROUNDS [spin]
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline, noclone))

static volatile unsigned sink;

// The cache misses once in 1,000 calls, and the key is never negative.
APART int look_up(int key) {
    static int cached_page = -1, cached_value;
    if (key / 1000 == cached_page)
        return cached_value;
    if (key < 0) {
        fputs("<b>never</b>\n", stderr);
        abort();
    }
    cached_page = key / 1000;
    for (int step = 0; step < 20; step++) {
        if (step % 4 == 0)
            sink += key;
        cached_value = cached_value * 31 + step;
    }
    return cached_value;
}

APART unsigned interpret(const char *program) {
    unsigned value = 1;
    for (; *program; program++) {
        switch (*program) {
        case 'a':
            value += sink;
            break;
        case 'b':
            value *= 7;
            break;
        case 'c':
            for (unsigned bit = 0; bit < (value & 3); bit++)
                sink ^= bit;
            break;
        case 'd':
            sink = value;
            break;
        case 'e':
            value >>= 1;
            break;
        case 'f':
            return 0;
        }
    }
    return value;
}

#define TEST(number)                   \
    if (value % ((number) + 2) == 0) { \
        sink += (number);              \
        if (sink == 0x7fffffff)        \
            return 0;                  \
    }
#define TESTS_4(at) TEST(at) TEST((at) + 1) TEST((at) + 2) TEST((at) + 3)
#define TESTS_16(at) TESTS_4(at) TESTS_4((at) + 4) TESTS_4((at) + 8) TESTS_4((at) + 12)
#define TESTS_64(at) TESTS_16(at) TESTS_16((at) + 16) TESTS_16((at) + 32) TESTS_16((at) + 48)
#define TESTS_256(at) TESTS_64(at) TESTS_64((at) + 64) TESTS_64((at) + 128) TESTS_64((at) + 192)

// NOLINTNEXTLINE(readability-function-size): it is meant to have over 10,000 instructions.
APART unsigned sieve(unsigned value) {
    TESTS_256(0) TESTS_256(256) TESTS_256(512) TESTS_64(768) TESTS_64(832);
    return value;
}

APART void spin(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (unsigned step = 0; step < 100000; step++)
            sink = step % 3 ? sink / (step + 1) : step;
}

int main(int count, char **words) {
    int rounds = count > 1 ? atoi(words[1]) : 1;
    for (int round = 0; round < rounds; round++) {
        sink += look_up(round);
        sink += interpret("aaaaabbcad");
    }
    for (unsigned value = 1; value <= 300; value++)
        sink += sieve(value);
    if (count > 2)
        spin();
}
