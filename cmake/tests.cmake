# Test programs and libraries. A plain build leaves them out; the target `tests` builds them all.

add_custom_target(unit_tests)
add_custom_target(native_tests)
add_custom_target(tests DEPENDS unit_tests native_tests)

add_library(vm STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:vm_objects>)

file(GLOB UNIT_TESTS CONFIGURE_DEPENDS tests/unit/*_test.c)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(FILTER UNIT_TESTS EXCLUDE REGEX "/(assembler|vector_instructions)_test.c$") # They read x86's instructions.
endif()
foreach(source IN LISTS UNIT_TESTS)
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests/unit)
    target_compile_definitions(${name} PRIVATE JDK_HOME="${JDK_HOME}")
    target_link_libraries(${name} PRIVATE vm cmocka $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:Zydis> m)
    target_link_options(${name} PRIVATE LINKER:--gc-sections,--as-needed,-z,noexecstack)
    add_dependencies(unit_tests ${name})
endforeach()
target_link_libraries(wide_kernels_test PRIVATE crypto z)
# Nothing refers to a builtin by name, so the linker would take few of them from the library.
target_sources(bindings_test PRIVATE $<TARGET_OBJECTS:vm_objects>)

add_executable(mistakes EXCLUDE_FROM_ALL tests/planted/mistakes.c)
set_target_properties(mistakes PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
target_link_libraries(mistakes PRIVATE vm m)
target_link_options(mistakes PRIVATE LINKER:--gc-sections,--as-needed,-z,noexecstack)

# Programs under ThreadSanitizer. These sources take the place of their plain objects in `vm`.
file(GLOB SANITIZED_SOURCES CONFIGURE_DEPENDS src/heap/*.c src/gc/*.c src/gc/counting/*.c src/thread/*.c src/base/lock.c)
add_library(sanitized OBJECT EXCLUDE_FROM_ALL ${SANITIZED_SOURCES})
# GCC warns that the sanitizer ignores fences. That can only add reports, never hide one.
target_compile_options(sanitized PUBLIC -fsanitize=thread $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_libraries(sanitized PUBLIC vm cmocka m)
target_link_options(sanitized PUBLIC -fsanitize=thread LINKER:--gc-sections,--as-needed,-z,noexecstack)
add_executable(sanitized_mistakes EXCLUDE_FROM_ALL tests/planted/mistakes.c)
target_link_libraries(sanitized_mistakes PRIVATE sanitized)
set_target_properties(sanitized sanitized_mistakes PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests EXPORT_COMPILE_COMMANDS OFF)
add_custom_target(race_tests DEPENDS sanitized_mistakes)
foreach(name gc counting short_pauses threads)
    add_executable(${name}_races EXCLUDE_FROM_ALL tests/unit/${name}_test.c)
    target_link_libraries(${name}_races PRIVATE sanitized)
    set_target_properties(${name}_races PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests EXPORT_COMPILE_COMMANDS OFF)
    add_dependencies(race_tests ${name}_races)
endforeach()
target_compile_options(counting_races PRIVATE -Wno-unused-function) # It leaves tests out.

# tests/native/NAME.c is what a probe gets from System.loadLibrary("NAME").
file(GLOB NATIVE_TESTS CONFIGURE_DEPENDS tests/native/*.c)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(FILTER NATIVE_TESTS EXCLUDE REGEX /atomic_counts.c$) # It patches x86's lock prefixes.
endif()
foreach(source IN LISTS NATIVE_TESTS)
    cmake_path(GET source STEM name)
    add_library(native_${name} MODULE EXCLUDE_FROM_ALL ${source})
    set_target_properties(native_${name} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY tests/native)
    add_dependencies(native_tests native_${name})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    foreach(name encodings stubs)
        add_executable(${name} EXCLUDE_FROM_ALL tests/aarch64/${name}.c)
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
        target_link_libraries(${name} PRIVATE vm m)
        target_link_options(${name} PRIVATE LINKER:--gc-sections,--as-needed,-z,noexecstack)
    endforeach()
endif()

add_executable(embed EXCLUDE_FROM_ALL tests/launcher/programs/embed.c)
set_target_properties(embed PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
add_dependencies(tests embed)

# Hosts that are not position-independent, as Debian's python3 is not. They look their scenarios up by name.
file(GLOB HOST_SOURCES CONFIGURE_DEPENDS tests/launcher/programs/host/*.c)
foreach(name IN ITEMS host host_with_thread_locals)
    add_executable(${name} EXCLUDE_FROM_ALL ${HOST_SOURCES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests ENABLE_EXPORTS ON)
    target_link_options(${name} PRIVATE -no-pie)
    add_dependencies(tests ${name})
endforeach()
target_compile_definitions(host_with_thread_locals PRIVATE THREAD_LOCAL_BYTES=2000000)
set_target_properties(host_with_thread_locals PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
