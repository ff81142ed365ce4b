/* Records of inflated classes. Each is filed under the hash of the compressed bytes, so it serves whichever loader
 * inflates those, from whichever jar.
 *
 * No record is made of what the program itself has inflated. Once it has defined a class from such bytes, the cache's
 * own thread looks for that class in the jar that its code source names, and stores what it finds there. */
#pragma once

#include "classfile/classfile.h"

/* The key for a whole raw deflate stream; 0 if no record may be used. */
uint64_t unpacked_key(Bytes deflated);
/* The calling thread has inflated such a stream, for want of a record. */
void unpacked_note_miss(uint64_t key);
/* The calling thread is defining a class that claims to come from `url`. */
void unpacked_note_class(const ClassFile *file, const char *url);
