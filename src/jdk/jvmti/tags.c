/* JVMTI: the tags of objects.
 *
 * An entry has a weak root, and is found by its object's identity hash. So a collection does no more for a tag than
 * for any weak reference, and the entries that it has cleared are swept out later. */
#include "gc/gc.h"
#include "heap/roots.h"
#include "jdk/jvmti/events.h"
#include "memory/limit.h"
#include "runtime/objects.h"

#include <stdlib.h>

#define FIRST_SWEEP 1024

typedef struct Tag {
    struct Tag *next; /* With the same hash. */
    Ref *object;
    jlong value;
} Tag;

typedef VECTOR(jlong) Values;

typedef struct TagTable {
    Table by_hash;
    uint32_t next_sweep; /* The number of hashes at which tagging sweeps. */
    Values freed;        /* The agent has yet to hear of these. */
} TagTable;

static JvmtiTagsLock lock;
static RootSet tagged = {.is_weak = true};

static const void *key_of(const Object *object) { return (const void *)(uintptr_t)LOAD_WHOLE(object->hash); }

static Tag *find_tag(const TagTable *table, const Object *object) {
    Tag *tag = table_get(&TRY(table)->by_hash, TRY(key_of(object)));
    while (tag && LOAD_REF(*tag->object) != ref_encode(object)) tag = tag->next;
    return tag;
}

static void remove_tag(Tag **link) {
    Tag *tag = *link;
    *link = tag->next;
    root_remove(&tagged, tag->object);
    os_free(tag);
}

/* Removes the tags of dead objects, or all. */
static void sweep(Environment *environment, bool takes_all) {
    TagTable *table = environment->tags;
    bool reports = !takes_all && LOAD_WHOLE(environment->events) & ON(OBJECT_FREE);
    VECTOR(const void *) emptied = {0};
    TABLE_FOR_EACH(&table->by_hash, entry) {
        for (Tag **link = (Tag **)&entry->value; *link;) {
            if (!takes_all && LOAD_REF(*(*link)->object)) {
                link = &(*link)->next;
                continue;
            }
            if (reports) VECTOR_PUSH(&table->freed, (*link)->value);
            remove_tag(link);
        }
        if (!entry->value) VECTOR_PUSH(&emptied, entry->key);
    }
    for (uint32_t i = 0; i < emptied.count; i++) table_remove(&table->by_hash, emptied.items[i]);
    VECTOR_FREE(&emptied);
    table->next_sweep = MAX(2 * table->by_hash.count, FIRST_SWEEP);
}

jlong tag_get(const Environment *environment, const Object *object) {
    if (!key_of(object)) return 0;
    LOCK_SCOPE(&lock);
    return TRY(find_tag(environment->tags, object))->value;
}

static void untag(TagTable *table, const Object *object, const Tag *tag) {
    Tag *first = table_get(&table->by_hash, key_of(object)), **link = &first;
    while (*link != tag) link = &(*link)->next;
    remove_tag(link);
    if (first)
        table_put(&table->by_hash, key_of(object), first);
    else
        table_remove(&table->by_hash, key_of(object));
}

static void add_tag(Thread *t, Environment *environment, Object *object, jlong value) {
    if (!tagged.is_registered) root_set_register(&tagged);
    if (!environment->tags) STORE_RELEASE(environment->tags, os_allocate(sizeof(TagTable)));
    Table *by_hash = &environment->tags->by_hash;
    if (by_hash->count >= environment->tags->next_sweep) sweep(environment, false);
    object_identity_hash(t, object);
    Tag *tag = os_allocate(sizeof *tag);
    *tag = (Tag){table_get(by_hash, key_of(object)), root_add(&tagged, object), value};
    table_put(by_hash, key_of(object), tag);
}

size_t tag_cost(const Environment *environment) {
    LOCK_SCOPE(&lock);
    return sizeof(Tag) + sizeof(Ref) + (environment->tags ? table_growth_bytes(&environment->tags->by_hash) : 0);
}

void tag_set(Thread *t, Environment *environment, Object *object, jlong value) {
    LOCK_SCOPE(&lock);
    Tag *tag = find_tag(environment->tags, object);
    if (tag && value)
        tag->value = value;
    else if (tag)
        untag(environment->tags, object, tag);
    else if (value)
        add_tag(t, environment, object, value);
}

void jvmti_drop_tags(Environment *environment) {
    LOCK_SCOPE(&lock);
    if (!environment->tags) return;
    sweep(environment, true);
    table_free(&environment->tags->by_hash);
    VECTOR_FREE(&environment->tags->freed);
}

static Values take_freed(Environment *environment) {
    LOCK_SCOPE(&lock);
    sweep(environment, false);
    Values freed = environment->tags->freed;
    environment->tags->freed = (Values){0};
    return freed;
}

MAY_GC static void post_freed(Thread *t, Environment *environment) {
    Values freed = take_freed(environment);
    if (!freed.count) return;
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    safe_region_enter_as(t, THREAD_NATIVE);
    for (uint32_t i = 0; i < freed.count; i++) {
        jvmtiEventObjectFree callback = jvmti_global_callback(environment, JVMTI_EVENT_OBJECT_FREE);
        if (callback) callback((jvmtiEnv *)environment, freed.items[i]);
    }
    return_from_native(t);
    local_frame_leave(t, &frame);
    VECTOR_FREE(&freed);
}

/* It returns only when the agents have heard of all that has died, even if another thread is telling them. */
void jvmti_post_freed_objects(Thread *t) {
    static Thread *poster;
    static uint32_t rounds;
    if (LOAD_ACQUIRE(poster) == t) return;
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(rounds);
        if (COMPARE_AND_SET(poster, NULL, t)) break;
        NATIVE_SCOPE(t);
        os_futex_wait(&rounds, seen, -1);
    }
    FOR_EACH_ENVIRONMENT (environment)
        if (LOAD_ACQUIRE(environment->tags)) post_freed(t, environment);
    STORE_RELEASE(poster, NULL);
    __atomic_add_fetch(&rounds, 1, __ATOMIC_RELEASE);
    os_futex_wake(&rounds, INT32_MAX);
}

MAY_GC static jvmtiError get_tag(jvmtiEnv *env, jobject object, jlong *tag) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_NEEDS(env, can_tag_objects);
    JVMTI_REQUIRE(tag, NULL_POINTER);
    JVMTI_REQUIRE(jni_object(object), INVALID_OBJECT);
    *tag = tag_get(jvmti_environment(env), jni_object(object));
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError set_tag(jvmtiEnv *env, jobject object, jlong tag) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_NEEDS(env, can_tag_objects);
    JVMTI_REQUIRE(jni_object(object), INVALID_OBJECT);
    Environment *environment = jvmti_environment(env);
    if (tag && !tag_get(environment, jni_object(object)))
        JVMTI_REQUIRE(limit_make_room(t, tag_cost(environment)), OUT_OF_MEMORY);
    JVMTI_REQUIRE(jni_object(object), INVALID_OBJECT); /* A weak reference may have been cleared meanwhile. */
    tag_set(t, environment, jni_object(object), tag);
    return JVMTI_ERROR_NONE;
}

/* False if the memory is refused. */
static bool find_tagged(Thread *t, const TagTable *table, const Table *wanted, References *objects, Values *values) {
    LOCK_SCOPE(&lock);
    TABLE_FOR_EACH(&table->by_hash, entry) {
        for (const Tag *tag = entry->value; tag; tag = tag->next) {
            const Object *object = table_get(wanted, (const void *)tag->value) ? root_get(tag->object) : NULL;
            if (!object) continue;
            TRY(VECTOR_TRY_RESERVE(objects) && VECTOR_TRY_RESERVE(values));
            VECTOR_PUSH(objects, jni_local(t, object));
            VECTOR_PUSH(values, tag->value);
        }
    }
    return true;
}

MAY_GC static jvmtiError get_objects(jvmtiEnv *env, jint tag_count, const jlong *tags, jint *count,
                                     jobject **object_result, jlong **tag_result) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_tag_objects);
    JVMTI_REQUIRE(tag_count >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(tags && count, NULL_POINTER);
    for (jint i = 0; i < tag_count; i++) JVMTI_REQUIRE(tags[i], ILLEGAL_ARGUMENT);
    Table wanted = {0};
    for (jint i = 0; i < tag_count; i++) table_put(&wanted, (const void *)tags[i], &wanted);
    References objects = {0};
    Values values = {0};
    const TagTable *table = LOAD_ACQUIRE(jvmti_environment(env)->tags);
    bool has_all = !table || find_tagged(t, table, &wanted, &objects, &values);
    table_free(&wanted);
    *count = (jint)objects.count;
    jvmtiError error = has_all ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
    if (object_result && !error) error = JVMTI_GIVE_VECTOR(count, object_result, &objects);
    if (tag_result && !error) error = JVMTI_GIVE_VECTOR(count, tag_result, &values);
    VECTOR_FREE(&objects);
    VECTOR_FREE(&values);
    return error;
}

MAY_GC static jvmtiError force_collection(jvmtiEnv *env) {
    JVMTI_ENTRY(env);
    gc_collect_full(t, GC_COMMAND);
    jvmti_post_freed_objects(t);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_tag_functions(jvmtiInterface_1 *functions) {
    functions->GetTag = get_tag;
    functions->SetTag = set_tag;
    functions->GetObjectsWithTags = get_objects;
    functions->ForceGarbageCollection = force_collection;
}
