find_program(ESBUILD esbuild REQUIRED)

# wick_bundle(TARGET FOLDER SOURCE): bundles main.ts and style.css of viewer/FOLDER for the C file
# SOURCE to embed. It finds them as SCRIPT_PATH and STYLE_PATH, and the folder as FOLDER_PATH.
function(wick_bundle target folder source)
  set(path ${PROJECT_SOURCE_DIR}/viewer/${folder})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/main.js)
  set(style ${CMAKE_CURRENT_BINARY_DIR}/style.css)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${path}/*.ts ${path}/*.css ${path}/*.html
       ${PROJECT_SOURCE_DIR}/viewer/shared/*.ts)
  add_custom_command(
    OUTPUT ${script} ${style}
    COMMAND ${ESBUILD} ${path}/main.ts ${path}/style.css --bundle --minify --target=es2020
            --log-level=warning --outdir=${CMAKE_CURRENT_BINARY_DIR}
    DEPENDS ${inputs}
    COMMENT "Bundling viewer/${folder}"
    VERBATIM)
  target_sources(${target} PRIVATE ${script} ${style})
  # Link-time optimisation does not see the symbols that the source's assembly defines.
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${script};${style};${inputs}"
    COMPILE_DEFINITIONS "SCRIPT_PATH=\"${script}\";STYLE_PATH=\"${style}\";FOLDER_PATH=\"${path}\""
    COMPILE_OPTIONS -fno-lto)
endfunction()
