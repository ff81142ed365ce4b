#include "inspect/class_list.h"

#include "base/console.h"
#include "base/events.h"
#include "base/file.h"
#include "base/flags.h"
#include "model/class.h"
#include "model/loader.h"

#include <fcntl.h>
#include <string.h>

static File list;
static ClassListLock lock; /* Guards `list`. */

static void warn(void) {
    static bool has_warned;
    if (!has_warned)
        fprintf(console_errors(), "Tenure warning: cannot write -XX:DumpLoadedClassList=%s: %m\n",
                flags.DumpLoadedClassList);
    has_warned = true;
}

static void read_event(const Event *event) {
    if (event->kind != EVENT_CLASS_LOADED) return;
    const Class *type = event->loaded.type;
    if (!type->lifetime->is_permanent || type->is_hidden || strpbrk(type->name->text, "\r\n")) return;
    SCRATCH_ARENA(scratch);
    const char *line = arena_format(&scratch, "%s\n", type->name->text);
    LOCK_SCOPE(&lock);
    if (!file_append(&list, line, strlen(line))) warn();
}

void class_list_start(void) {
    static EventReader reader = {.read = read_event};
    if (!flags.DumpLoadedClassList) return;
    SCRATCH_ARENA(scratch);
    const char *path = file_name_expand(&scratch, flags.DumpLoadedClassList);
    if (!file_begin_appending(&list, open(path, O_WRONLY | O_APPEND | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path))
        return warn();
    events_subscribe(&reader);
}
