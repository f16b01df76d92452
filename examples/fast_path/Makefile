# The programs go to the current folder: make -f path/to/this/Makefile
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS ?= -O2 -g -Wall -Wextra

.PHONY: all gain clean
all: fast_path_before fast_path_after

fast_path_%: $(HERE)main.c $(HERE)%/translate.c $(HERE)%/translate.h $(HERE)map.h
	$(CC) -std=c17 $(CFLAGS) -I$(HERE)$* $(filter %.c,$^) -o $@

gain: all
	python3 $(HERE)gain.py ./fast_path_before ./fast_path_after

clean:
	rm -f fast_path_before fast_path_after
