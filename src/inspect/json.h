/* Writes JSON that is also safe inside an HTML script element. `key` is NULL for an element of an array. */
#pragma once

#include "base/base.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    bool needs_comma;
} Json;

void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);
/* From modified or standard UTF-8; a byte that is neither becomes U+FFFD. NULL is null. */
void json_text(Json *json, const char *key, const char *text);
void json_number(Json *json, const char *key, int64_t number);
void json_decimal(Json *json, const char *key, double number); /* Not negative; with three places. */
void json_bool(Json *json, const char *key, bool value);

/* The next character of such a text, and moves past it. Half of a surrogate pair is returned as it is. */
uint32_t text_next_character(const char **text);
