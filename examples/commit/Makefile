# The program goes to the current folder: make -f path/to/this/Makefile
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS ?= -O2 -g -Wall -Wextra

commit: $(HERE)commit.c
	$(CC) -std=c17 -D_GNU_SOURCE -pthread $(CFLAGS) $< -o $@

.PHONY: clean
clean:
	rm -f commit
