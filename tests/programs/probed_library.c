// Fires its probe as early as a library can.
#include <sys/sdt.h>

__attribute__((constructor)) void library_start(void) {
    for (int round = 0; round < 5; round++)
        STAP_PROBE(plugin, loaded);
}
