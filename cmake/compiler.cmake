# Flags for every C file of the project.

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE TENURE_VERSION="${PROJECT_VERSION}"
    $<$<BOOL:${TENURE_DEBUG_CHECKS}>:TENURE_DEBUG_CHECKS>)
add_compile_options(
    -std=gnu17 -O2 -g -Wall -Wextra $<$<BOOL:${TENURE_WERROR}>:-Werror>
    -fno-omit-frame-pointer                  # One frame chain through C and compiled Java.
    -fno-strict-aliasing                     # The heap is read as many types.
    -fwrapv -ffp-contract=off -fno-math-errno # Java's arithmetic.
    -fvisibility=hidden -ftls-model=initial-exec
    -ffunction-sections)

# Paths are made relative to the checkout, so that separate checkouts share cached objects.
find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
    cmake_path(GET PROJECT_BINARY_DIR FILENAME BUILD_FOLDER_NAME)
    add_compile_options(-fdebug-prefix-map=${PROJECT_BINARY_DIR}=${BUILD_FOLDER_NAME})
endif()
