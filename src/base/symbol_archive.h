/* Symbols that lie outside the method area, in memory that cannot be written and lasts for good. */
#pragma once

#include "base/symbol.h"

#define SYMBOL_PERMANENT UINT16_MAX /* Their `references`. */

static inline size_t symbol_bytes(size_t length) { return align_up(sizeof(Symbol) + length + 1, _Alignof(Symbol)); }

/* Interns the distinct symbols that fill a range. They are the first. */
void symbols_seed(const void *start, size_t bytes);
/* Interns a few dozen more. Where another has the same text already, that one is made permanent and put in its place.
 */
void symbols_adopt(Symbol **symbols, int symbol_count);
