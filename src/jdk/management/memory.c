/* The beans of memory pools and their managers. */
#include "heap/roots.h"
#include "jdk/management/management.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#define HELPER "sun/management/ManagementFactoryHelper"
#define BEAN(name) "java/lang/management/" name "MXBean"

/* Managers are numbered: the collectors as in CollectionKind, then one for each OffHeapPool. */
#define ALL_MANAGERS (COLLECTION_KIND_COUNT + OFF_HEAP_COUNT)

static Ref *pool_beans[ALL_POOLS], *manager_beans[ALL_MANAGERS];

static bool is_in_heap(int pool) { return pool < POOL_COUNT; }
static bool is_collector(int manager) { return manager < COLLECTION_KIND_COUNT; }

static bool manages(int manager, int pool) {
    if (is_collector(manager)) return is_in_heap(pool) && gc_collector_covers(manager, pool);
    return manager - COLLECTION_KIND_COUNT == pool - POOL_COUNT;
}

PoolUsage pool_usage(int pool) { return is_in_heap(pool) ? gc_pool_usage(pool) : off_heap_usage(pool - POOL_COUNT); }

void pool_reset_peak(int pool) {
    if (is_in_heap(pool))
        gc_pool_reset_peak(pool);
    else
        off_heap_reset_peak(pool - POOL_COUNT);
}

/* Of threads that race to make a bean, the first wins. */
static Object *publish(Ref **place, Ref bean) {
    Ref *slot = root_add(&permanent_roots, ref_decode(bean));
    if (!COMPARE_AND_SET(*place, NULL, slot)) root_remove(&permanent_roots, slot);
    return root_get(*place);
}

static MAY_THROW Object *pool_bean(Thread *t, int pool) {
    if (LOAD_ACQUIRE(pool_beans[pool])) return root_get(pool_beans[pool]);
    Class *helper = TRY(boot_class(t, HELPER));
    Object *name = TRY(string_from_c(t, is_in_heap(pool) ? gc_pool_name(pool) : off_heap_name(pool - POOL_COUNT)));
    /* A young pool fills in every cycle, so a threshold on its usage would say nothing. */
    jlong usage_threshold = pool == POOL_EDEN || pool == POOL_SURVIVOR ? NOT_AVAILABLE : 0;
    jlong collection_threshold = is_in_heap(pool) ? 0 : NOT_AVAILABLE;
    Slot bean;
    TRY(call_bound(t, helper, ManagementFactoryHelper_createMemoryPool,
                   ARGS(slot_object(name), slot_int(is_in_heap(pool)), SLOTS_LONG(usage_threshold),
                        SLOTS_LONG(collection_threshold)),
                   &bean));
    return publish(&pool_beans[pool], bean.ref);
}

/* The module jdk.management, if the program has it, supplies a richer bean. */
static MAY_THROW Class *collector_factory(Thread *t) {
    Class *extended = class_find(t, boot_loader, SYMBOL("com/sun/management/internal/GarbageCollectorExtImpl"));
    return exception_is_pending(t) ? NULL : boot_class(t, extended ? extended->name->text : HELPER);
}

Object *collector_bean(Thread *t, CollectionKind kind) {
    if (LOAD_ACQUIRE(manager_beans[kind])) return root_get(manager_beans[kind]);
    Class *factory = TRY(collector_factory(t));
    Object *name = TRY(string_from_c(t, gc_collector_usage(kind)->name));
    Slot bean;
    bool is_extended = binding_look_up(factory, GarbageCollectorExtImpl_createGarbageCollector);
    TRY(call_bound(t, factory,
                   is_extended ? GarbageCollectorExtImpl_createGarbageCollector
                               : ManagementFactoryHelper_createGarbageCollector,
                   ARGS(slot_object(name), slot_object(NULL)), &bean));
    return publish(&manager_beans[kind], bean.ref);
}

static MAY_THROW Object *manager_bean(Thread *t, int manager) {
    if (is_collector(manager)) return collector_bean(t, manager);
    if (LOAD_ACQUIRE(manager_beans[manager])) return root_get(manager_beans[manager]);
    Class *helper = TRY(boot_class(t, HELPER));
    bool of_metaspace = manager - COLLECTION_KIND_COUNT == OFF_HEAP_METASPACE;
    Object *name = TRY(string_from_c(t, of_metaspace ? "Metaspace Manager" : "CodeCacheManager"));
    Slot bean;
    TRY(call_bound(t, helper, ManagementFactoryHelper_createMemoryManager, ARGS(slot_object(name)), &bean));
    return publish(&manager_beans[manager], bean.ref);
}

static int index_of_bean(Ref *const *beans, int count, const Object *bean) {
    for (int i = 0; i < count; i++)
        if (LOAD_ACQUIRE(beans[i]) && root_get(beans[i]) == bean) return i;
    UNREACHABLE();
}

int pool_of_bean(const Object *bean) { return index_of_bean(pool_beans, ALL_POOLS, bean); }
static int manager_of_bean(const Object *bean) { return index_of_bean(manager_beans, ALL_MANAGERS, bean); }
CollectionKind collector_of_bean(const Object *bean) { return manager_of_bean(bean); }

MAY_GC static jobjectArray bean_array(Thread *t, const char *interface, MAY_GC Object *(*bean_of)(Thread *t, int index),
                                      const int *indices, int count) {
    jobjectArray array = jni_local(t, TRY(array_of(t, TRY(boot_class(t, interface)), count)));
    for (int i = 0; i < count; i++) {
        const Object *bean = TRY(bean_of(t, indices[i]));
        array_store_ref(jni_object(array), i, bean);
    }
    return array;
}

/* All pools if there is no manager. */
jobjectArray management_pools(JNIEnv *env, jobject manager) {
    VM_ENTRY(env);
    int pools[ALL_POOLS], count = 0;
    for (int pool = 0; pool < ALL_POOLS; pool++)
        if (!manager || manages(manager_of_bean(jni_object(manager)), pool)) pools[count++] = pool;
    return bean_array(t, BEAN("MemoryPool"), pool_bean, pools, count);
}

/* All managers if there is no pool. */
jobjectArray management_managers(JNIEnv *env, jobject pool) {
    VM_ENTRY(env);
    int managers[ALL_MANAGERS], count = 0;
    for (int manager = 0; manager < ALL_MANAGERS; manager++)
        if (!pool || manages(manager, pool_of_bean(jni_object(pool)))) managers[count++] = manager;
    return bean_array(t, BEAN("MemoryManager"), manager_bean, managers, count);
}

Object *memory_usage_new(Thread *t, PoolUsage usage) {
    Class *type = TRY(boot_class(t, "java/lang/management/MemoryUsage"));
    return call_bound_constructor(
        t, type, MemoryUsage_new,
        ARGS(SLOTS_LONG(usage.initial), SLOTS_LONG(usage.used), SLOTS_LONG(usage.committed), SLOTS_LONG(usage.max)));
}

static PoolUsage off_heap_total(void) {
    PoolUsage total = {0};
    for (OffHeapPool pool = 0; pool < OFF_HEAP_COUNT; pool++) {
        PoolUsage usage = off_heap_usage(pool);
        total.used += usage.used;
        total.committed += usage.committed;
        total.max = total.max == NO_POOL_LIMIT || usage.max == NO_POOL_LIMIT ? NO_POOL_LIMIT : total.max + usage.max;
    }
    return total;
}

jobject management_total_usage(JNIEnv *env, jboolean of_heap) {
    VM_ENTRY(env);
    return jni_local(t, memory_usage_new(t, of_heap ? gc_heap_usage() : off_heap_total()));
}

jobject management_pool_usage(JNIEnv *env, jobject bean) {
    VM_ENTRY(env);
    return jni_local(t, memory_usage_new(t, pool_usage(pool_of_bean(jni_object(bean)))));
}

jobject management_pool_peak(JNIEnv *env, jobject bean) {
    VM_ENTRY(env);
    int pool = pool_of_bean(jni_object(bean));
    return jni_local(t, memory_usage_new(t, is_in_heap(pool) ? gc_pool_peak(pool) : off_heap_peak(pool - POOL_COUNT)));
}

jobject management_pool_after_collection(JNIEnv *env, jobject bean) {
    VM_ENTRY(env);
    int pool = pool_of_bean(jni_object(bean));
    return is_in_heap(pool) ? jni_local(t, memory_usage_new(t, gc_pool_after_collection(pool))) : NULL;
}

jint management_collector_attributes(UNUSED JNIEnv *env, UNUSED jobject collector, CollectorAttribute *attributes,
                                     UNUSED jint capacity) {
    *attributes = (CollectorAttribute){"GcThreadCount", 'I', "Number of GC threads"};
    return 1;
}

static MAY_THROW bool fill_usage(Thread *t, Handle array, const PoolUsage *in_heap, const PoolUsage *off_heap) {
    for (int pool = 0; pool < ALL_POOLS; pool++) {
        const Object *usage = TRY(memory_usage_new(t, is_in_heap(pool) ? in_heap[pool] : off_heap[pool - POOL_COUNT]));
        array_store_ref(handle_get(array), pool, usage);
    }
    return true;
}

bool collection_fill_usage(Thread *t, const CollectorUsage *collection, Handle before, Handle after) {
    return fill_usage(t, before, collection->before, collection->off_heap_before) &&
           fill_usage(t, after, collection->after, collection->off_heap_after);
}

/* A `number` of 0 says that there is no record. */
void management_last_collection(JNIEnv *env, jobject collector, CollectionRecord *record) {
    VM_ENTRY(env);
    CollectorUsage last = *gc_collector_usage(collector_of_bean(jni_object(collector)));
    record->number = 0;
    if (!last.count || !collection_fill_usage(t, &last, jni_handle(record->before), jni_handle(record->after))) return;
    record->number = last.count;
    record->start_millis = millis_since_start(last.last_start);
    record->end_millis = millis_since_start(last.last_end);
    record->attributes[0].i = last.threads;
    record->attribute_count = 1;
}
