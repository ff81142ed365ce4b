# Which sources belong to the processor that the build is for. See docs/arm.md.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(OTHER_PROCESSORS_SOURCES /aarch64/)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(OTHER_PROCESSORS_SOURCES "/x64/|/leaf_(avx2|keccak|lattices|wide_256|wide_512)[.]c$")
    add_compile_options(-fsigned-char) # As on x86-64, so that the same C means the same.
    # Stacks are walked by their return addresses, which must not be signed. The segments suit each size of page.
    add_compile_options(-mbranch-protection=none)
    add_link_options(LINKER:-z,max-page-size=65536,-z,common-page-size=65536)
else()
    message(FATAL_ERROR "Tenure runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()
