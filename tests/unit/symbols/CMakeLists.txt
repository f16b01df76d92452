set(sources ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
set(fixtures "")

# fixture(NAME SOURCE COMPILER FLAG... [THEN SCRIPT]): builds NAME from a source in fixtures/, and
# runs the shell script on it. The source's path is relative, so that the namer has to complete it.
function(fixture name source)
  cmake_parse_arguments(PARSE_ARGV 2 fixture "" THEN "")
  file(RELATIVE_PATH relative ${CMAKE_CURRENT_BINARY_DIR} ${sources}/${source})
  add_custom_command(OUTPUT ${name} VERBATIM
    COMMAND ${fixture_UNPARSED_ARGUMENTS} ${relative} -o ${name}
    COMMAND sh -ec "${fixture_THEN} :" sh ${name}
    DEPENDS ${sources}/${source} places.h)
  set(fixtures ${fixtures} ${name} PARENT_SCOPE)
endfunction()

set(library -shared -fPIC -O2 -Wl,--build-id)
set(split [[objcopy --only-keep-debug --compress-debug-sections $1 $1.debug &&]])
set(link [[objcopy --strip-all --add-gnu-debuglink=$1.debug $1 &&]])
set(share [[cp $1 $1.twin && dwz -m $1.shared -M $1.shared $1 $1.twin &&]])

fixture(gcc_4 places.cpp g++ ${library} -gdwarf-4)
fixture(gcc_5 places.cpp g++ ${library} -gdwarf-5)
fixture(gcc_unoptimised places.cpp g++ ${library} -g -O0)
fixture(gcc_lto places.cpp g++ ${library} -g -flto)
fixture(clang_4 places.cpp clang++ ${library} -gdwarf-4)
fixture(clang_5 places.cpp clang++ ${library} -gdwarf-5 -ffunction-sections)
fixture(rows_gcc_5 rows.cpp g++ ${library} -gdwarf-5)
fixture(rows_clang_4 rows.cpp clang++ ${library} -gdwarf-4)
fixture(zlib places.cpp g++ ${library} -g -gz=zlib)
fixture(zlib_gnu places.cpp g++ ${library} -g -Wl,--compress-debug-sections=zlib-gnu)
fixture(linked places.cpp g++ ${library} -g THEN "${split} ${link}")
fixture(linked_without_id places.cpp g++ ${library} -g -Wl,--build-id=none THEN "${split} ${link}")
fixture(stripped places.cpp g++ ${library} -g THEN "${split} strip $1 &&")
fixture(dwz places.cpp g++ ${library} -gdwarf-4 THEN "${share}")
fixture(dwz_strings program.c gcc ${library} -gdwarf-4 THEN "${share}")
fixture(symbols symbols.c gcc ${library})
fixture(symbols_ibt symbols.c gcc ${library} -fcf-protection -Wl,-z,ibtplt)
fixture(symbols_stripped symbols.c gcc ${library} -s)
fixture(object program.c clang -c -g -O2 -mcmodel=large)
fixture(static program.c gcc -static -O2 -Wl,--no-eh-frame-hdr,-e,main)

# binutils has zstd from 2.40 on.
execute_process(COMMAND objcopy --help OUTPUT_VARIABLE objcopy_help)
if(objcopy_help MATCHES zstd)
  fixture(zstd places.cpp g++ ${library} -g THEN "objcopy --compress-debug-sections=zstd $1 &&")
  add_compile_definitions(HAS_ZSTD_FIXTURE)
endif()
add_custom_target(symbols_fixtures ALL DEPENDS ${fixtures})

add_compile_definitions(FIXTURES="${CMAKE_CURRENT_BINARY_DIR}/" FIXTURE_SOURCES="${sources}/")
wick_unit_tests(symbols)
get_directory_property(programs BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM programs symbols_fixtures)
foreach(program ${programs})
  add_dependencies(${program} symbols_fixtures)
endforeach()
