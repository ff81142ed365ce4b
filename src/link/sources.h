/* Looking for a class in the place that its code source names. */
#pragma once

#include "base/symbol.h"

/* Whether a class file with that name and hash is at `url`: a module of the JDK, a folder, a jar, or a folder or
 * stored jar inside a jar. Any thread may call it. */
bool source_has_class(const char *url, const Symbol *name, uint64_t content_hash);
/* Frees the directories of jars that the above keeps for its next call. */
void sources_close(void);
