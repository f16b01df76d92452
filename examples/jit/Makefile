# A small JIT on LLVM's C API, instrumented with wick.h.
# The program goes to the current folder: make -f path/to/this/Makefile
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
LLVM_CONFIG ?= llvm-config
CFLAGS ?= -O2 -g -Wall -Wextra
SOURCES := $(wildcard $(HERE)*.c)

jit: $(SOURCES) $(wildcard $(HERE)*.h) $(HERE)../../include/wick.h
	$(CC) -std=c17 -D_GNU_SOURCE -pthread $(CFLAGS) -I$(HERE)../../include \
	    -isystem $(shell $(LLVM_CONFIG) --includedir) $(SOURCES) \
	    $(shell $(LLVM_CONFIG) --ldflags --libs) -o $@

.PHONY: clean
clean:
	rm -f jit
