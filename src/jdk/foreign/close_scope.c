/* Closing a shared arena. Its memory is read and written only by @Scoped methods, which first check that the arena's
 * scope is alive. The JDK marks the scope, and must not free the memory while a thread is between the check and the
 * access. */
#include "base/os.h"
#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

#define SCOPED_MEMORY_ACCESS "jdk/internal/misc/ScopedMemoryAccess"
#define J_SESSION "Ljdk/internal/foreign/MemorySessionImpl;"
#define FIRST_PAUSE_NANOS 20000
#define LONGEST_PAUSE_NANOS 10000000

static bool frame_uses_scope(const StackWalk *walk, const Object *scope) {
    if (!(walk->method->annotations & ANNOTATION_SCOPED)) return false;
    int local = !method_is_static(walk->method);
    for (const char *p = walk->method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        if (*p == 'L' && stack_walk_local(walk, local) == scope) return true;
        local += type_slots(descriptor_type(p));
    }
    return false;
}

static bool thread_uses_scope(const Thread *thread, const Object *scope) {
    for (StackWalk walk = stack_walk_with_carrier(thread); stack_walk_next(&walk);)
        if (frame_uses_scope(&walk, scope)) return true;
    return false;
}

/* The threads, of `suspects` or of all if that is NULL, that are in an access. The others will see the mark. */
MAY_GC static Table find_users(Thread *t, Handle scope, const Table *suspects) {
    Table users = {0};
    safepoint_begin(t);
    for (Thread *thread = threads; thread; thread = thread->next) {
        if (thread == t || (suspects && !table_get(suspects, thread))) continue;
        if (thread_uses_scope(thread, handle_get(scope))) table_put(&users, thread, thread);
        compiled_frame_forget_loads(thread); /* It may have checked the mark once, before a loop. */
    }
    safepoint_end(t);
    return users;
}

BUILTIN_ALIAS(builtin_nothing, SCOPED_MEMORY_ACCESS, "registerNatives", "()V");

/* In these releases a close may fail. */
BUILTIN_IN(ONLY_21, try_to_close, SCOPED_MEMORY_ACCESS, "closeScope0", "(" J_SESSION ")Z") {
    Table users = find_users(t, argument_handle(args, 1), NULL);
    bool is_unused = !users.count;
    table_free(&users);
    return slot_int(is_unused);
}

BUILTIN_ALIAS_IN(ONLY_17, try_to_close, SCOPED_MEMORY_ACCESS, "closeScope0",
                 "(L" SCOPED_MEMORY_ACCESS "$Scope;L" SCOPED_MEMORY_ACCESS "$Scope$ScopedAccessError;)Z");

/* Here it may not, so it waits for the accesses that are under way. */
BUILTIN_IN(FROM_25, close_when_unused, SCOPED_MEMORY_ACCESS, "closeScope0",
           "(" J_SESSION "L" SCOPED_MEMORY_ACCESS "$ScopedAccessError;)V") {
    Table users = find_users(t, argument_handle(args, 1), NULL);
    for (int64_t pause = FIRST_PAUSE_NANOS; users.count; pause = MIN(2 * pause, LONGEST_PAUSE_NANOS)) {
        safe_region_enter(t);
        os_futex_wait(&(uint32_t){0}, 0, pause);
        safe_region_leave(t);
        Table earlier = users;
        users = find_users(t, argument_handle(args, 1), &earlier);
        table_free(&earlier);
    }
    table_free(&users);
    return NO_RESULT;
}
