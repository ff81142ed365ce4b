# What `tenure --bundle` needs beside the VM. See docs/shipping.md.

# It is dynamic, unlike the command, because it loads the VM itself.
file(GLOB BUNDLED_SOURCES CONFIGURE_DEPENDS src/launcher/bundled/*.c)
add_executable(bundled_launcher ${BUNDLED_SOURCES} src/base/whole_file.c src/launcher/attach.c src/launcher/inspect.c src/launcher/text.c)
set_target_properties(bundled_launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${VM_FOLDER} OUTPUT_NAME launcher)
target_compile_definitions(bundled_launcher PRIVATE VM_FOLDER="${VM_FOLDER}")
install(TARGETS bundled_launcher RUNTIME DESTINATION ${VM_FOLDER})

set(BUNDLER_FOLDER ${PROJECT_BINARY_DIR}/${VM_FOLDER}/bundler)
add_java_classes(bundler ${BUNDLER_FOLDER} Bundler)
add_custom_target(bundler ALL DEPENDS ${BUNDLER_FOLDER}/Bundler.class)
