cmake_minimum_required(VERSION 3.25)
project(Tenure VERSION 0.1.0 LANGUAGES C ASM)

option(TENURE_WERROR "Treat compiler warnings as errors" OFF)
option(TENURE_DEBUG_CHECKS "Turn on DEBUG_ASSERT" OFF)
option(TENURE_FUZZ "Build only the fuzz targets (needs clang)" OFF)

include(cmake/compiler.cmake)
include(cmake/processor.cmake)
include(cmake/jdk.cmake)
include_directories(src)

if(TENURE_FUZZ)
    include(cmake/fuzz.cmake)
    return()
endif()

# The build tree has the installed layout, so the launcher finds the VM by one relative path in both.
set(VM_FOLDER lib/tenure)
set(SHARED_OVERLAY libexec/tenure/home)

file(GLOB_RECURSE VM_SOURCES CONFIGURE_DEPENDS src/*.c src/*.S)
file(GLOB LAUNCHER_SOURCES CONFIGURE_DEPENDS src/launcher/*.c)
list(FILTER VM_SOURCES EXCLUDE REGEX "/src/launcher/|/src/.*(${OTHER_PROCESSORS_SOURCES})")

add_library(vm_objects OBJECT ${VM_SOURCES})

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set_source_files_properties(src/base/hash_wide.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

file(GLOB PAGE_PARTS CONFIGURE_DEPENDS src/inspect/pages/*)
set_source_files_properties(src/inspect/pages.c PROPERTIES
    COMPILE_OPTIONS "-Wa,-I${PROJECT_SOURCE_DIR}/src/inspect/pages"
    OBJECT_DEPENDS "${PAGE_PARTS}")

add_library(jvm SHARED $<TARGET_OBJECTS:vm_objects>)
set_target_properties(jvm PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${VM_FOLDER}
    LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/libjvm.map)
target_link_libraries(jvm PRIVATE m)
# nodelete: a host may call dlclose, but the VM's threads and signal handlers outlive DestroyJavaVM.
target_link_options(jvm PRIVATE
    -static-libgcc # A crash cannot load the unwinder, and start-up should not.
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/libjvm.map
    LINKER:-z,defs,-z,nodelete,-z,noexecstack,-Bsymbolic,--as-needed,--build-id
    LINKER:--gc-sections)
include(CheckLinkerFlag)
check_linker_flag(C LINKER:--fatal-warnings,-z,pack-relative-relocs CAN_PACK_RELOCATIONS) # For Arm, from binutils 2.43.
if(CAN_PACK_RELOCATIONS)
    target_link_options(jvm PRIVATE LINKER:-z,pack-relative-relocs)
endif()
include(cmake/function_order.cmake)

# Static, because the command is in front of every run and the dynamic loader would double its cost.
add_executable(tenure ${LAUNCHER_SOURCES} src/base/whole_file.c src/cache/folder.c)
set_target_properties(tenure PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
target_compile_definitions(tenure PRIVATE VM_FOLDER="${VM_FOLDER}" SHARED_OVERLAY="${SHARED_OVERLAY}")
target_link_options(tenure PRIVATE -static-pie)

install(TARGETS tenure RUNTIME DESTINATION bin)
install(TARGETS jvm LIBRARY DESTINATION ${VM_FOLDER})

include(cmake/training.cmake)
include(cmake/bundle.cmake)
include(cmake/package.cmake)
include(cmake/tests.cmake)
