/* Notifications of collections and of crossed thresholds. They are noted where they happen, often at a safepoint, and
 * delivered by a thread that exists only once a program asks for one. */
#include "heap/roots.h"
#include "jdk/management/management.h"
#include "runtime/calls.h"
#include "runtime/java_thread.h"
#include "runtime/strings.h"
#include "thread/threads.h"

#define THREAD_NAME "Notification Thread"
/* Allocation may cross a threshold without a collection, and is too hot to check for that. */
#define USAGE_CHECK_NANOS (50 * (int64_t)NANOS_PER_MILLI)
#define MOST_QUEUED 1024 /* Collections beyond these go unreported while a listener blocks. */

#define STRING "Ljava/lang/String;"

/* The JDK keeps each low threshold equal to its high one. */
enum { USAGE_HIGH = 901, USAGE_LOW, COLLECTION_HIGH, COLLECTION_LOW };
typedef enum { WATCHES_USAGE, WATCHES_COLLECTIONS, WATCH_COUNT } Watch;

typedef struct {
    Ref *object;      /* A sun.management.Sensor. */
    size_t threshold; /* 0 for none. */
    bool is_on, was_delivered_on;
    int32_t undelivered; /* Times that it has been triggered. */
    PoolUsage usage;     /* At the latest of those. */
} Sensor;

typedef struct Collection {
    struct Collection *next;
    CollectionKind kind;
    const char *cause;
    CollectorUsage usage;
} Collection;

static NotificationLock lock; /* Guards all of these. */
static Condition news;
static Sensor sensors[ALL_POOLS][WATCH_COUNT];
static bool has_listeners[COLLECTION_KIND_COUNT];
static Collection *queue, **queue_end = &queue;
static int64_t noted_counts[COLLECTION_KIND_COUNT], noted_pool_counts[POOL_COUNT];
static int queued;
static bool has_news;

static void announce(void) {
    has_news = true;
    condition_broadcast(&news);
}

/* A usage sensor fires as it rises above its threshold; a collection sensor, after each collection that ends above. */
static void measure(int pool, Watch watch, PoolUsage usage) {
    Sensor *sensor = &sensors[pool][watch];
    bool is_above = sensor->threshold && usage.used >= sensor->threshold;
    bool fires = is_above && (watch == WATCHES_COLLECTIONS || !sensor->is_on);
    if (fires) {
        sensor->undelivered++;
        sensor->usage = usage;
    }
    if (fires || is_above != sensor->is_on) announce();
    sensor->is_on = is_above;
}

/* True if there is a threshold to watch. */
static bool measure_usage(void) {
    bool has_threshold = false;
    for (int pool = 0; pool < ALL_POOLS; pool++) {
        if (!sensors[pool][WATCHES_USAGE].object) continue;
        has_threshold |= sensors[pool][WATCHES_USAGE].threshold != 0;
        measure(pool, WATCHES_USAGE, pool_usage(pool));
    }
    return has_threshold;
}

static void note_collection(CollectionKind kind, const CollectorUsage *usage, const char *cause) {
    if (!has_listeners[kind] || queued == MOST_QUEUED) return;
    Collection *collection = os_allocate(sizeof *collection);
    *collection = (Collection){.kind = kind, .cause = cause, .usage = *usage};
    *queue_end = collection;
    queue_end = &collection->next;
    queued++;
    announce();
}

/* Only some pauses end what counts as a collection. */
static void read_event(const Event *event) {
    if (event->kind != EVENT_COLLECTION_BEGUN && event->kind != EVENT_COLLECTION) return;
    LOCK_SCOPE(&lock);
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        measure(pool, WATCHES_USAGE, gc_pool_usage(pool));
        if (gc_pool_collections(pool) != noted_pool_counts[pool])
            measure(pool, WATCHES_COLLECTIONS, gc_pool_after_collection(pool));
        noted_pool_counts[pool] = gc_pool_collections(pool);
    }
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
        const CollectorUsage *usage = gc_collector_usage(kind);
        if (usage->count != noted_counts[kind]) note_collection(kind, usage, gc_cause_name(event->ended.cause));
        noted_counts[kind] = usage->count;
    }
}

static void subscribe(void) {
    static EventReader reader = {.read = read_event};
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++)
        noted_counts[kind] = gc_collector_usage(kind)->count;
    for (Pool pool = 0; pool < POOL_COUNT; pool++) noted_pool_counts[pool] = gc_pool_collections(pool);
    events_subscribe(&reader);
}

static Collection *take_collection(void) {
    LOCK_SCOPE(&lock);
    Collection *collection = TRY(queue);
    queue = collection->next;
    if (!queue) queue_end = &queue;
    queued--;
    return collection;
}

static MAY_THROW Object *collection_info(Thread *t, Handle collector, const CollectorUsage *usage) {
    HANDLE_SCOPE(t);
    Class *info_class = TRY(boot_class(t, "com/sun/management/GcInfo"));
    Class *usage_class = TRY(boot_class(t, "java/lang/management/MemoryUsage"));
    Handle before = handle_new(t, TRY(array_of(t, usage_class, ALL_POOLS)));
    Handle after = handle_new(t, TRY(array_of(t, usage_class, ALL_POOLS)));
    TRY(collection_fill_usage(t, usage, before, after));
    Handle attributes = handle_new(t, TRY(array_of(t, known.Object, 1)));
    const Object *thread_count = TRY(box_new(t, 'I', slot_int(usage->threads)));
    array_store_ref(handle_get(attributes), 0, thread_count);
    Slot builder;
    TRY(call_bound_virtual(t, object_class(handle_get(collector)), GarbageCollectorExtImpl_getGcInfoBuilder,
                           ARGS(slot_handle(collector)), &builder));
    return call_bound_constructor(t, info_class, GcInfo_new,
                                  ARGS(builder, SLOTS_LONG(usage->count),
                                       SLOTS_LONG(millis_since_start(usage->last_start)),
                                       SLOTS_LONG(millis_since_start(usage->last_end)), slot_handle(before),
                                       slot_handle(after), slot_handle(attributes)));
}

static MAY_THROW bool deliver_collection(Thread *t, const Collection *collection) {
    HANDLE_SCOPE(t);
    Handle collector = handle_new(t, TRY(collector_bean(t, collection->kind)));
    Handle info = handle_new(t, TRY(collection_info(t, collector, &collection->usage)));
    Handle name = handle_new(t, TRY(string_from_c(t, collection->usage.name)));
    const char *action_text = collection->kind == COLLECTION_FULL ? "end of major GC" : "end of minor GC";
    Handle action = handle_new(t, TRY(string_from_c(t, action_text)));
    const Object *cause = TRY(string_from_c(t, collection->cause));
    return call_bound_virtual(t, object_class(handle_get(collector)), GarbageCollectorExtImpl_createGCNotification,
                              ARGS(slot_handle(collector),
                                   SLOTS_LONG(management_wall_clock_millis(collection->usage.last_end)),
                                   slot_handle(name), slot_handle(action), slot_object(cause), slot_handle(info)),
                              NULL);
}

static MAY_THROW bool deliver_sensor(Thread *t, Sensor *sensor) {
    lock_acquire(&lock);
    Sensor seen = *sensor;
    sensor->undelivered = 0;
    sensor->was_delivered_on = sensor->is_on;
    lock_release(&lock);
    if (!seen.object) return true;
    Class *type = object_class(root_get(seen.object));
    if (seen.undelivered) {
        const Object *usage = TRY(memory_usage_new(t, seen.usage));
        TRY(call_bound_virtual(t, type, Sensor_trigger,
                               ARGS(slot_object(root_get(seen.object)), slot_int(seen.undelivered), slot_object(usage)),
                               NULL));
    }
    if (seen.is_on || !(seen.undelivered || seen.was_delivered_on)) return true;
    return call_bound_virtual(t, type, Sensor_clear, ARGS(slot_object(root_get(seen.object))), NULL);
}

MAY_GC static void await_news(Thread *t) {
    lock_acquire(&lock);
    int64_t timeout = measure_usage() ? USAGE_CHECK_NANOS : -1;
    lock_release(&lock);
    NATIVE_SCOPE(t);
    LOCK_SCOPE(&lock);
    if (!has_news) condition_wait(&news, &lock, timeout);
    has_news = false;
}

/* What a listener throws, or a full heap, costs one notification. */
MAY_GC static void deliver_forever(Thread *t, UNUSED void *argument) {
    for (;; await_news(t)) {
        /* It makes its own object, and so inherits no loader and no permissions from the thread that caused it. */
        if (!t->object && !java_thread_adopt(t, java_thread_system_group(), THREAD_NAME, true)) {
            exception_take(t);
            continue;
        }
        for (int pool = 0; pool < ALL_POOLS; pool++)
            for (Watch watch = 0; watch < WATCH_COUNT; watch++)
                if (!deliver_sensor(t, &sensors[pool][watch])) exception_take(t);
        for (Collection *collection; (collection = take_collection()); os_free(collection))
            if (!deliver_collection(t, collection)) exception_take(t);
    }
}

static MAY_THROW bool start_delivery(Thread *t) {
    static bool is_subscribed;
    static SpawnState deliverer;
    if (COMPARE_AND_SET(is_subscribed, false, true)) subscribe();
    if (thread_spawn_once(&deliverer, THREAD_NAME, 0, deliver_forever)) return true;
    return throw_out_of_memory(t, "unable to create native thread for memory notifications");
}

static Sensor *sensor_of(jobject pool, jint threshold_kind) {
    return &sensors[pool_of_bean(jni_object(pool))]
                   [threshold_kind < COLLECTION_HIGH ? WATCHES_USAGE : WATCHES_COLLECTIONS];
}

void management_set_sensor(JNIEnv *env, jobject pool, jint threshold_kind, jobject sensor) {
    VM_ENTRY(env);
    Ref *slot = root_add(&permanent_roots, jni_object(sensor));
    LOCK_SCOPE(&lock);
    sensor_of(pool, threshold_kind)->object = slot;
}

/* Returns the threshold that it replaces. */
jlong management_set_threshold(JNIEnv *env, jobject pool, jint threshold_kind, jlong bytes) {
    VM_ENTRY(env);
    TRY(start_delivery(t));
    Sensor *sensor = sensor_of(pool, threshold_kind);
    LOCK_SCOPE(&lock);
    size_t old = sensor->threshold;
    sensor->threshold = (size_t)bytes;
    measure_usage();
    announce();
    return (jlong)old;
}

void management_notify_of_collections(JNIEnv *env, jobject collector, jboolean is_wanted) {
    VM_ENTRY(env);
    if (!start_delivery(t)) return;
    LOCK_SCOPE(&lock);
    has_listeners[collector_of_bean(jni_object(collector))] = is_wanted;
}
