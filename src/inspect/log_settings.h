/* The parts of -Xlog's syntax, which jcmd's VM.log shares. */
#pragma once

#include "inspect/log.h"

#include <stdio.h>

#define MOST_KEPT_LOG_FILES 1000

/* Any of them may be empty. */
typedef struct {
    const char *selections, *decorators, *rotation;
    const char *unknown_tags; /* The result: the selections that name no log, or NULL. */
} LogSettings;

LogOutput *log_output_named(const char *name); /* stdout, stderr, #NUMBER or [file=]PATH. NULL for a bad number. */
/* Changes the output's levels, decorators and rotation. Returns NULL, or what is wrong. */
const char *log_settings_parse(Arena *scratch, LogSettings *settings, LogOutput *output);
/* `wanted` is "all", or tags joined by pluses, with a star if a topic may have more. False if no topic matches. */
bool log_select(LogOutput *output, const char *wanted, LogLevel level);

void log_settings_print(FILE *out); /* What can be chosen, and what is. */
