/* Numbers as the program itself would print them, without running Java. */
#pragma once

#include "model/class.h"

/* With the fewest digits that read back as the same number. */
void real_format(char *text, size_t capacity, double number, bool is_float);

/* NULL if the number has too many digits to show, or is still being constructed. */
const char *big_integer_text(Arena *arena, const Object *number);
const char *big_decimal_text(Arena *arena, const Object *number);
