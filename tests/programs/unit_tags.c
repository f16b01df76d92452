// Gives one unit for each pair of arguments, tagged with that key and value.
#include <wick.h>

int main(int argc, char **argv) {
    for (int index = 1; index + 1 < argc; index += 2) {
        wick_unit_begin("tagged");
        wick_unit_tag(argv[index], argv[index + 1]);
        wick_unit_end();
    }
    return 0;
}
