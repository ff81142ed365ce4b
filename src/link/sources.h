/* Looking for a class in the place that its code source names. */
#pragma once

#include "classfile/classfile.h"

/* Whether a class file with that name and hash is at `url`: a module of the JDK, a folder, a jar, or a folder or
 * stored jar inside a jar. Any thread may call it. */
bool source_has_class(const char *url, const Symbol *name, uint64_t content_hash);

typedef struct {
    Bytes bytes;    /* `data` is NULL if the class is not there. */
    Bytes deflated; /* If a jar has it compressed. */
} SourceCopy;

SourceCopy source_find_class(Arena *scratch, const char *url, const char *name, uint64_t content_hash);
/* Frees the directories of jars that the above keeps for its next call. */
void sources_close(void);
