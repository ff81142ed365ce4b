#include "inspect/class_list.h"

#include "base/events.h"
#include "base/file.h"
#include "base/flags.h"
#include "model/class.h"
#include "model/loader.h"
#include "runtime/shutdown.h"

#include <string.h>

static FILE *list;

static void read_event(const Event *event) {
    if (event->kind != EVENT_CLASS_LOADED) return;
    const Class *type = event->loaded.type;
    if (type->lifetime->is_permanent && !type->is_hidden && !strpbrk(type->name->text, "\r\n"))
        fprintf(list, "%s\n", type->name->text);
}

static void warn(void) {
    fprintf(stderr, "Tenure warning: cannot write -XX:DumpLoadedClassList=%s: %m\n", flags.DumpLoadedClassList);
}

static void finish(void) {
    if (fflush(list) != 0) warn();
}

void class_list_start(void) {
    static EventReader reader = {.read = read_event};
    if (!flags.DumpLoadedClassList) return;
    SCRATCH_ARENA(scratch);
    list = fopen(file_name_expand(&scratch, flags.DumpLoadedClassList), "we");
    if (!list) return warn();
    events_subscribe(&reader);
    shutdown_add_action(finish);
}
