# Applies the sanitizers, when asked for, to a target that runs in wick's own process.
function(wick_sanitize target)
  if(WICK_SANITIZE)
    set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PUBLIC ${flags})
  endif()
  if(WICK_FUZZ)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# wick_layer(NAME LIBRARY...): the C files under this folder as the static library wick_NAME.
function(wick_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(wick_${name} STATIC ${sources})
  target_link_libraries(wick_${name} PUBLIC ${ARGN})
  wick_sanitize(wick_${name})
endfunction()
