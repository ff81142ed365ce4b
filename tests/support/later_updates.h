/* The methods that the VM knows, but that came to a release of the JDK only with one of its updates. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool is_only_in_later_updates(const char *holder, const char *name) {
    return strcmp(holder, "java/lang/ref/Reference") == 0 && strcmp(name, "get0") == 0;
}
