#include "base/shell.h"

#include <string.h>
#include <unistd.h>

const char *command_expand(Arena *arena, const char *command) {
    const char *expanded = "";
    for (const char *mark = strstr(command, "%p"); mark; mark = strstr(command, "%p")) {
        expanded = arena_format(arena, "%s%.*s%d", expanded, (int)(mark - command), command, getpid());
        command = mark + strlen("%p");
    }
    return arena_format(arena, "%s%s", expanded, command);
}
