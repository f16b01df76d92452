pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)

wick_layer(formats wick_sql PkgConfig::YAJL PkgConfig::ZLIB)

pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(OUTPUT pprof.pb-c.c pprof.pb-c.h DEPENDS pprof/pprof.proto
                   COMMAND ${PROTOC_C} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR}/pprof pprof.proto)
target_sources(wick_formats PRIVATE pprof.pb-c.c pprof.pb-c.h)
target_include_directories(wick_formats SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wick_formats PUBLIC PkgConfig::PROTOBUF_C)
