/* Whether names (JVMS 4.2) and descriptors (JVMS 4.3) are well formed. Texts need no terminator. */
#pragma once

#include "base/base.h"

#define MAX_ARRAY_DIMENSIONS 255
#define MAX_ARGUMENT_SLOTS 255

/* Modified UTF-8 (JVMS 4.4.7). Class files before version 48 may spell a character in more bytes than it needs. */
bool utf8_is_valid(const uint8_t *bytes, size_t length, bool allow_overlong);

bool class_name_is_valid(const char *text, size_t length); /* java/lang/String, or an array's descriptor. */
bool field_name_is_valid(const char *text, size_t length);
bool method_name_is_valid(const char *text, size_t length);
bool field_descriptor_is_valid(const char *text, size_t length);
/* The slots that the parameters take, or -1 if the descriptor is ill formed. */
int method_descriptor_check(const char *text, size_t length);
