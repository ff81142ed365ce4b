# The kernel maps the neighbours of each page of code that a run touches. So the functions that every run needs lie
# together, which spares a small program 1 MB. scripts/list-start-functions makes their list. A name that is missing from
# it or out of date costs only some of that gain.

set(START_FUNCTIONS ${PROJECT_SOURCE_DIR}/cmake/start_functions.txt)
set(FUNCTION_ORDER ${PROJECT_BINARY_DIR}/function_order.ld)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${START_FUNCTIONS})

file(STRINGS ${START_FUNCTIONS} sections)
list(TRANSFORM sections REPLACE ".+" "*(.text.\\0 .text.\\0.*)")
list(JOIN sections "\n" sections)
file(CONFIGURE OUTPUT ${FUNCTION_ORDER} CONTENT "SECTIONS {
.fini : { KEEP(*(SORT_NONE(.fini))) }
interpreter_text : { *(interpreter_text) }
.text.start : {
*(.text .text.startup .text.startup.*)
${sections}
}
} INSERT BEFORE .text;
")

target_link_options(jvm PRIVATE LINKER:-T,${FUNCTION_ORDER})
set_property(TARGET jvm APPEND PROPERTY LINK_DEPENDS ${FUNCTION_ORDER})
