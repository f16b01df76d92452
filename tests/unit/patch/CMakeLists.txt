# No sanitizers here: these programs rewrite their own code and their allocators.
enable_language(ASM)

file(GLOB patch_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/agent/patch*.c)
add_library(patch_under_test STATIC ${patch_sources} ${PROJECT_SOURCE_DIR}/src/wire/copies.c)
target_link_libraries(patch_under_test PUBLIC Zydis PkgConfig::CMOCKA ${CMAKE_DL_LIBS})

function(patch_test name)
  add_executable(patch_${name} ${ARGN})
  target_link_libraries(patch_${name} patch_under_test)
  add_test(NAME patch_${name} COMMAND patch_${name})
endfunction()

patch_test(test_instructions test_instructions.c functions.S)
patch_test(test_probes test_probes.c)
patch_test(test_memory test_memory.c)
patch_test(test_memory_without_pie test_memory.c)
target_link_options(patch_test_memory_without_pie PRIVATE -no-pie)

# The system's own functions, over glibc's allocator and over each other one that is installed.
function(patch_library_test name)
  patch_test(test_${name} test_libraries.c)
  target_compile_options(patch_test_${name} PRIVATE -fno-builtin)
  target_link_libraries(patch_test_${name} ${ARGN} stdc++ m Threads::Threads)
  # The test finds the size of a function in the dynamic symbol table.
  set_target_properties(patch_test_${name} PROPERTIES ENABLE_EXPORTS ON)
endfunction()

patch_library_test(glibc)
foreach(file libjemalloc.so libjemalloc_pic.a libtcmalloc_minimal.so libtcmalloc_minimal.a
             libmimalloc.so libmimalloc.a)
  string(MAKE_C_IDENTIFIER ${file} name)
  find_library(PATCH_${name} ${file})
  if(PATCH_${name})
    patch_library_test(${name} ${PATCH_${name}})
  endif()
endforeach()
