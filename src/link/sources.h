/* Looking for a class in the place that its code source names. */
#pragma once

#include "classfile/classfile.h"

/* Whether a class file with that name and hash is at `url`: a module of the JDK, a folder, a jar, or a folder or
 * stored jar inside a jar. Any thread may call it. */
bool source_has_class(const char *url, const Symbol *name, uint64_t content_hash);

typedef bool SourceTest(Bytes bytes, uint64_t wanted);

/* The compressed form of such a class that passes the test, if a jar there has one. Else `data` is NULL. */
Bytes source_find_deflated(Arena *scratch, const char *url, const char *name, SourceTest *test, uint64_t wanted);
/* Frees the directories of jars that the above keeps for its next call. */
void sources_close(void);
