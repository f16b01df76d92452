pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
find_program(ESBUILD esbuild REQUIRED)

wick_layer(render wick_query PkgConfig::YAJL PkgConfig::ZLIB)

# The flame graph's script and style sheet, which svg_assets.c embeds.
set(flame_folder ${PROJECT_SOURCE_DIR}/viewer/flame-svg)
set(flame_script ${CMAKE_CURRENT_BINARY_DIR}/main.js)
set(flame_style ${CMAKE_CURRENT_BINARY_DIR}/style.css)
file(GLOB flame_sources CONFIGURE_DEPENDS ${flame_folder}/*.ts ${flame_folder}/../shared/*.ts
     ${flame_folder}/*.css)
add_custom_command(
  OUTPUT ${flame_script} ${flame_style}
  COMMAND ${ESBUILD} ${flame_folder}/main.ts ${flame_folder}/style.css --bundle --minify
          --target=es2020 --log-level=warning --outdir=${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${flame_sources}
  COMMENT "Bundling the flame graph's script and style sheet"
  VERBATIM)
target_sources(wick_render PRIVATE ${flame_script} ${flame_style})
set_source_files_properties(svg_assets.c PROPERTIES
  OBJECT_DEPENDS "${flame_script};${flame_style}"
  COMPILE_DEFINITIONS "SVG_SCRIPT_PATH=\"${flame_script}\";SVG_STYLE_PATH=\"${flame_style}\"")

# Link-time optimisation does not see the symbols that its assembly defines.
set_source_files_properties(svg_assets.c PROPERTIES COMPILE_OPTIONS -fno-lto)
