/* Only class names and messages are kept: the error itself would keep every class in its stack trace alive. */
#include "link/failures.h"

#include "heap/barrier.h"
#include "heap/handles.h"
#include "link/errors.h"
#include "model/well_known.h"
#include "runtime/strings.h"

typedef struct {
    const char *class_name; /* NULL for no throwable. */
    const char *message;
} Summary;

typedef struct ResolutionFailure {
    struct ResolutionFailure *next;
    const void *subject;
    Summary error, cause;
} ResolutionFailure;

OutcomeLock outcome_lock;

static const ResolutionFailure *find(const ConstantPool *pool, const void *subject) {
    const ResolutionFailure *failure = LOAD_ACQUIRE(pool->failures);
    while (failure && failure->subject != subject) failure = failure->next;
    return failure;
}

bool failure_is_recorded(const ConstantPool *pool, const void *subject) { return find(pool, subject) != NULL; }

static bool can_be_thrown_by_name(const Class *type) {
    return type->loader == boot_loader && !type->is_hidden && !(type->access & ACC_ABSTRACT) &&
           class_declared_method(type, SYMBOL("<init>"), SYMBOL("(Ljava/lang/String;)V")) &&
           class_declared_method(type, SYMBOL("<init>"), SYMBOL("()V"));
}

static Summary summarize(Arena *arena, const Object *throwable) {
    const Class *type = object_class(throwable);
    while (!can_be_thrown_by_name(type)) type = type->super;
    const Object *message = object_load_ref(throwable, offsets.Throwable_detailMessage);
    return (Summary){type->name->text, message ? string_to_utf8(arena, message) : NULL};
}

void failure_record(Thread *t, ConstantPool *pool, const void *subject) {
    if (!exception_pending_is(t, LINKAGE_ERROR) || find(pool, subject)) return;
    Arena *arena = &pool_lifetime(pool)->arena;
    const Object *error = ref_decode(t->exception), *cause = object_load_ref(error, offsets.Throwable_cause);
    ResolutionFailure *failure = ARENA_NEW(arena, ResolutionFailure);
    *failure = (ResolutionFailure){.next = pool->failures, .subject = subject, .error = summarize(arena, error)};
    if (cause && cause != error) failure->cause = summarize(arena, cause);
    STORE_RELEASE(pool->failures, failure);
}

MAY_GC static void throw_summary(Thread *t, Summary summary) {
    if (summary.message)
        throw_new(t, summary.class_name, "%s", summary.message);
    else
        throw_new(t, summary.class_name, NULL);
}

bool failure_throw_again(Thread *t, const ConstantPool *pool, const void *subject) {
    const ResolutionFailure *failure = find(pool, subject);
    HANDLE_SCOPE(t);
    exception_take(t);
    if (failure->cause.class_name) throw_summary(t, failure->cause);
    Handle cause = handle_new(t, exception_take(t));
    throw_summary(t, failure->error);
    if (handle_get(cause) && exception_pending_is(t, LINKAGE_ERROR))
        object_store_ref(ref_decode(t->exception), offsets.Throwable_cause, handle_get(cause));
    return false;
}
