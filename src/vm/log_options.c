/* -Xlog:SELECTIONS:OUTPUT:DECORATORS:OPTIONS, as far as Tenure has logs to select. */
#include "inspect/gc_log.h"
#include "link/loading.h"
#include "vm/options.h"

#include <string.h>

#define NO_FILES "Tenure logs only to standard output"

/* False if there is no such log. */
static bool select_log(char *selection) {
    const char *tags = strsep(&selection, "="), *level = selection ?: "info";
    if (strcmp(level, "off") == 0 || strcmp(level, "error") == 0 || strcmp(level, "warning") == 0) return true;
    if (strcmp(tags, "gc") == 0)
        gc_log_enable(strcmp(level, "info") != 0);
    else if (strncmp(tags, "gc*", 3) == 0 || strncmp(tags, "gc+", 3) == 0)
        gc_log_enable(true);
    else if (strcmp(tags, "class+load") == 0 || strcmp(tags, "class+unload") == 0)
        loading_verbose = true;
    else
        return false;
    return true;
}

OptionVerdict log_option_parse(const char *option) {
    char *rest = arena_format(&options_arena, "%s", option);
    const char *name = strsep(&rest, ":");
    if (strcmp(name, "-Xloggc") == 0 && rest) return option_warn(option, NO_FILES);
    if (strcmp(name, "-Xlog") != 0) return OPTION_UNKNOWN;

    char *selections = strsep(&rest, ":");
    const char *output = strsep(&rest, ":");
    if (output && *output && strcmp(output, "stdout") != 0) return option_warn(option, NO_FILES);
    if (!selections) return option_warn(option, "name a log, as in -Xlog:gc");
    if (strcmp(selections, "async") == 0) return option_ignore(option);
    if (strcmp(selections, "disable") == 0) {
        gc_log_disable();
        loading_verbose = false;
        return OPTION_TAKEN;
    }
    for (char *selection; (selection = strsep(&selections, ","));)
        if (!select_log(selection))
            option_warn(arena_format(&options_arena, "-Xlog:%s", selection), "Tenure has no such log");
    return OPTION_TAKEN;
}
