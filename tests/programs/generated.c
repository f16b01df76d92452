// Stands for what a JIT generates: loading.c runs this from its object file.
int generated(int (*callback)(void)) {
    return callback() + 1; // generated call
}
