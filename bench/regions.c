// One compilation with many regions, of 82 allocations each from nested phases. A thousand regions
// are live at a time. Usage: regions COUNT
#include <stdlib.h>
#include <wick.h>

enum {
    LIVE = 1000
};

static uint64_t random_state = 1;

static size_t below(size_t limit) {
    random_state = random_state * 6364136223846793005U + 1;
    return (random_state >> 33) % limit;
}

static void allocate(wick_region region, int count) {
    while (count--) {
        size_t size = 8 + below(16 << below(6));
        wick_region_alloc(region, size, (size + 15) & ~15UL);
    }
}

static void inline_calls(wick_region region, size_t depth) {
    WICK_SCOPE("inlining");
    if (depth)
        inline_calls(region, depth - 1);
    else
        allocate(region, 50);
}

int main(int argc, char **argv) {
    static const char *const passes[] = {"simplify", "value numbering", "loops", "registers"};
    static wick_region live[LIVE];
    wick_unit_begin("large");
    for (long index = 0; argc > 1 && index < atol(argv[1]); index++) {
        wick_region *region = &live[below(LIVE)];
        if (*region)
            wick_region_destroy(*region);
        wick_scope_begin(passes[below(4)]);
        *region = wick_region_create(index % 3 ? "scratch" : "nodes");
        wick_region_backing(*region, 65536);
        allocate(*region, 32);
        inline_calls(*region, below(8));
        wick_scope_end();
    }
    wick_unit_end();
    return 0;
}
