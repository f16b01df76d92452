# A user's project, which finds an installed wick.h.
cmake_minimum_required(VERSION 3.20)
project(job LANGUAGES C)
find_package(wick 0.1 REQUIRED)
add_executable(job job.c)
target_link_libraries(job PRIVATE wick::wick)
