/* What the user has told the compiler about some methods, by -XX:CompileCommand. Start-up adds the commands, and they
 * do not change after that. */
#pragma once

#include "model/method.h"

typedef enum { COMPILE_EXCLUDE, COMPILE_ONLY, COMPILE_INLINE, COMPILE_DONT_INLINE, COMPILE_BLACKHOLE } CompileOption;

typedef struct {
    CompileOption option;
    bool value;
    const char *holder, *name; /* Each may start or end with a star. The class's name has slashes. */
    const char *descriptor;    /* Its start, which may be empty. */
} CompileCommand;

void compile_command_add(CompileCommand command); /* The texts must last. */
/* Of the commands for this option that match the method, the last decides. */
bool method_has_option(const Method *method, CompileOption option);
bool compile_commands_allow(const Method *method); /* To get code of its own. */
uint64_t compile_commands_hash(void);              /* 0 if there is none. */
