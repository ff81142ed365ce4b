/* Text as UTF-8, with control characters escaped: a name may neither forge a line nor drive a terminal. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

const char *plain_text(Arena *scratch, const char *text); /* May return the text itself. */
void plain_text_print(FILE *out, const char *text);       /* It does not allocate. */
void print_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
