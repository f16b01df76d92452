cmake_minimum_required(VERSION 3.20)
project(wick VERSION 0.2.0 LANGUAGES C)

option(WICK_SANITIZE "Build the code that is not injected with ASan and UBSan" OFF)
option(WICK_WERROR "Treat compiler warnings as errors" OFF)
option(WICK_FUZZ "Build for libFuzzer (needs clang, WICK_SANITIZE and WICK_TESTS)" OFF)
option(WICK_TESTS "Build the unit tests (needs cmocka)" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The recorder's hot path crosses files at each step.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
# Optimising the layers again for each unit test would take longer than all the rest of the build.
if(WICK_TESTS AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND CMAKE_C_COMPILE_OPTIONS_IPO -ffat-lto-objects)
endif()

include(GNUInstallDirs)
include(cmake/Bundle.cmake)
include(cmake/Layers.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE WICK_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    $<$<BOOL:${WICK_WERROR}>:-Werror>)
include_directories(src include)

foreach(layer base wire unwind trace symbols relocate record query sql formats render serve cli agent)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(packaging)

if(WICK_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
endif()
