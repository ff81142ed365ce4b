/* java.lang.String. What the VM makes is Latin-1 whenever it can be. */
#pragma once

#include "model/thread.h"

/* Reads modified UTF-8, and standard UTF-8 too. */
MAY_THROW Object *string_from_utf8(Thread *t, const char *text, size_t length);
MAY_THROW Object *string_from_c(Thread *t, const char *text);
MAY_GC Object *string_try_from_ascii(Thread *t, const char *text); /* NULL on a full heap, with nothing thrown. */
MAY_THROW Object *string_from_utf16(Thread *t, const uint16_t *chars, int32_t length);

/* The table of interned strings is weak. */
void string_table_open(void); /* Once, before the first is interned. */
Object *string_intern(Thread *t, Object *string);
MAY_THROW Object *string_intern_symbol(Thread *t, const Symbol *symbol);
void string_table_shrink(void); /* At a safepoint, after a full marking. It acts once half of the strings are dead. */
bool string_table_tidy_step(void); /* The same for the table alone, while threads run. True after the last step. */
bool string_is_interned_ascii(const Symbol *symbol); /* Then that allocates nothing. */

int32_t string_length(const Object *string);
void string_get_chars(const Object *string, int32_t start, int32_t count, uint16_t *chars);
/* Writes modified UTF-8 without a terminator, unless `text` is NULL. Returns its length. */
size_t string_get_utf8(const Object *string, int32_t start, int32_t count, char *text);
/* Modified UTF-8, terminated, for names and messages. The copy cannot be refused, so a string that is far too long for
 * any name is cut, and ends in "...". */
char *string_to_utf8(Arena *scratch, const Object *string);
/* The caller owns a reference. NULL if the string is too long for a symbol. */
Symbol *string_to_symbol(const Object *string);
