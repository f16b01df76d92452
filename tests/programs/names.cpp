// Allocates from an inlined member of a template. The tests look for the marked lines.
#include "known.h"

#include <vector>

namespace shop {
template <typename Item> struct Shelf {
    __attribute__((always_inline)) void *stock(size_t count) {
        return keep(malloc(count * sizeof(Item))); // stock
    }
};

FRAME void open(int count) {
    Shelf<long>().stock(count);       // open
    keep(new std::vector<int>(5000)); // vector
}
} // namespace shop

int main() {
    shop::open(1000);
    return 0;
}
