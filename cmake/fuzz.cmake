# libFuzzer targets for the code that reads untrusted bytes.

add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=undefined)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB_RECURSE FUZZED_SOURCES CONFIGURE_DEPENDS src/base/*.c src/classfile/*.c)
add_library(fuzzed STATIC ${FUZZED_SOURCES})

file(GLOB FUZZ_TARGETS CONFIGURE_DEPENDS tests/fuzz/*_fuzz.c)
foreach(source IN LISTS FUZZ_TARGETS)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
    target_link_libraries(${name} PRIVATE fuzzed m)
endforeach()
