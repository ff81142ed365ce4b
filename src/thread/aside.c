#include "thread/aside.h"

#include "heap/allocate.h"
#include "thread/safepoint.h"

Aside aside_begin(Thread *t, int count, const Ref *objects) {
    GC_SAFE("Its objects are pinned.") Aside aside = {.mark = handles_mark(t)};
    for (int i = 0; i < count; i++) {
        if (!objects[i]) continue;
        aside.pinned[aside.count++] = objects[i];
        heap_pin(handle_get(handle_new(t, ref_decode(objects[i]))));
    }
    safe_region_enter(t);
    return aside;
}

void aside_end(const Aside *aside) {
    safe_region_leave(aside->mark.thread);
    for (int i = 0; i < aside->count; i++) heap_unpin(ref_decode(aside->pinned[i]));
    handles_restore(&aside->mark);
}
