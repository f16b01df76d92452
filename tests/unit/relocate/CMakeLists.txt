enable_language(ASM)

function(relocate_test name position)
  add_executable(relocate_${name} test_copies.c installation.c stepping.c functions.S)
  target_compile_options(relocate_${name} PRIVATE -f${position})
  target_link_options(relocate_${name} PRIVATE -${position} -Wl,-z,now)
  target_link_libraries(relocate_${name} wick_relocate PkgConfig::CMOCKA)
  wick_sanitize(relocate_${name})
  add_test(NAME relocate_${name} COMMAND relocate_${name})
endfunction()

relocate_test(test_copies pie)
relocate_test(test_copies_without_pie no-pie)
