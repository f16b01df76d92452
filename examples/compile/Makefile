# Three C++ files that are hard on a compiler in different ways, each built by both compilers.
# Objects go to the current folder: make -f path/to/this/Makefile
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))
CXXFLAGS := -std=c++17 -O2
SOURCES := heavy_templates big_function regex_use

.PHONY: all clean
all: $(SOURCES:%=%.gcc.o) $(SOURCES:%=%.clang.o)

%.gcc.o: %.cpp
	g++ $(CXXFLAGS) -c $< -o $@

%.clang.o: %.cpp
	clang++ $(CXXFLAGS) -c $< -o $@

clean:
	rm -f *.gcc.o *.clang.o
