/* Root slots lie in aligned chunks, so a slot's address gives its chunk. Chunks are watched as a whole. */
#include "heap/roots.h"

#include "heap/regions.h"

#define CHUNK_BYTES METASPACE_SMALLEST_CHUNK
#define CHUNK_SLOTS 56
#define CHUNKS_PER_STEP 16
#define ALL_TAKEN ((UINT64_C(1) << CHUNK_SLOTS) - 1)

struct RootChunk {
    RootSet *set;
    uint64_t taken;
    MetaRef next, next_with_room;
    uint32_t watch_position; /* In `watched`, from 1; 0 if it is not there. */
    Ref slots[CHUNK_SLOTS];  /* A free one is 0. */
};
_Static_assert(sizeof(RootChunk) <= CHUNK_BYTES, "a chunk fits its alignment");

RootSet permanent_roots;

static RootsLock lock; /* Guards both vectors. */
static VECTOR(RootSet *) registered;
static VECTOR(RootChunk *) watched;

static RootChunk *chunk_of(const Ref *slot) { return (RootChunk *)((uintptr_t)slot & ~(uintptr_t)(CHUNK_BYTES - 1)); }
static bool needs_watching(Ref ref) { return traits_of(ref) & (REGION_YOUNG | REGION_TRACKED); }
static bool has_strength(const RootSet *set, RootStrength strength) { return set->is_weak == (strength == ROOTS_WEAK); }

static void watch(RootChunk *chunk) {
    if (LOAD_RECHECKED_BY(lock, chunk->watch_position)) return;
    LOCK_SCOPE(&lock);
    if (chunk->watch_position) return;
    VECTOR_PUSH(&watched, chunk);
    STORE_ORDERED_BY(lock, chunk->watch_position, watched.count);
}

static void unwatch(RootChunk *chunk) {
    RootChunk *last = watched.items[--watched.count];
    watched.items[chunk->watch_position - 1] = last;
    last->watch_position = chunk->watch_position;
    chunk->watch_position = 0;
}

void root_set_register(RootSet *set) {
    LOCK_SCOPE(&lock);
    VECTOR_PUSH(&registered, set);
    set->is_registered = true;
}

static Ref *take_slot(RootSet *set) {
    LOCK_SCOPE(&set->lock);
    RootChunk *chunk = set->with_room;
    if (!chunk) {
        chunk = set->with_room = metaspace_take(CHUNK_BYTES);
        if (set->is_registered) metaspace_count_out(CHUNK_BYTES); /* It is no class's data. */
        chunk->set = set;
        chunk->next = meta_ref(set->chunks);
        STORE_RELEASE(set->chunks, chunk);
    }
    int index = __builtin_ctzll(~chunk->taken);
    chunk->taken |= UINT64_C(1) << index;
    if (chunk->taken == ALL_TAKEN) set->with_room = meta_pointer(chunk->next_with_room);
    return &chunk->slots[index];
}

Ref *root_add(RootSet *set, const Object *object) {
    Ref *slot = take_slot(set);
    root_store(slot, object);
    return slot;
}

void root_store(Ref *slot, const Object *object) {
    Ref ref = ref_encode(object);
    if (barrier_is_marking()) {
        if (!chunk_of(slot)->set->is_weak) barrier_keep_alive(LOAD_REF(*slot));
        barrier_keep_alive(ref); /* It may be the mirror of a class that only a profile had mentioned. */
    }
    STORE_RELEASE(*slot, ref);
    if (needs_watching(ref) || (barrier_logs_fields && ref)) watch(chunk_of(slot)); /* Its count is to stick. */
}

static void note_room(RootSet *set, RootChunk *chunk) {
    chunk->next_with_room = meta_ref(set->with_room);
    set->with_room = chunk;
}

void root_remove(RootSet *set, Ref *slot) {
    root_store(slot, NULL);
    LOCK_SCOPE(&set->lock);
    RootChunk *chunk = chunk_of(slot);
    if (chunk->taken == ALL_TAKEN) note_room(set, chunk);
    chunk->taken &= ~(UINT64_C(1) << (slot - chunk->slots));
}

RootSet *root_set_of(const Ref *slot) { return chunk_of(slot)->set; }

static void free_chunk(RootChunk *chunk) {
    if (chunk->watch_position) unwatch(chunk);
    if (chunk->set->is_registered) metaspace_count_in(CHUNK_BYTES);
    metaspace_give_back(chunk, CHUNK_BYTES);
}

static void trim(RootSet *set) {
    RootChunk *chunk = set->chunks;
    set->chunks = set->with_room = NULL;
    for (RootChunk *next; chunk; chunk = next) {
        next = meta_pointer(chunk->next);
        if (!chunk->taken) {
            free_chunk(chunk);
            continue;
        }
        chunk->next = meta_ref(set->chunks);
        set->chunks = chunk;
        if (chunk->taken != ALL_TAKEN) note_room(set, chunk);
    }
}

void roots_trim_registered(void) {
    if (heap_is_in_cycle()) return;
    LOCK_SCOPE(&lock);
    for (uint32_t i = 0; i < registered.count; i++) trim(registered.items[i]);
}

void root_set_free(RootSet *set) {
    LOCK_SCOPE(&lock);
    while (set->chunks) {
        RootChunk *chunk = set->chunks;
        set->chunks = meta_pointer(chunk->next);
        free_chunk(chunk);
    }
    set->with_room = NULL;
}

static void visit_chunk(RootChunk *chunk, RefVisitor *visitor) {
    for (int i = 0; i < CHUNK_SLOTS; i++)
        if (LOAD_REF(chunk->slots[i])) visitor->visit(visitor, &chunk->slots[i]);
}

RootChunk *root_chunk_visit(RootChunk *chunk, RefVisitor *visitor) {
    visit_chunk(chunk, visitor);
    return meta_pointer(chunk->next);
}

void root_set_visit(const RootSet *set, RefVisitor *visitor) {
    for (RootChunk *chunk = LOAD_ACQUIRE(set->chunks); chunk;) chunk = root_chunk_visit(chunk, visitor);
}

RootSet *roots_registered_set(uint32_t index) {
    LOCK_SCOPE(&lock);
    return !index ? &permanent_roots : index <= registered.count ? registered.items[index - 1] : NULL;
}

void roots_visit_registered(RootStrength strength, RefVisitor *visitor) {
    const RootSet *set;
    for (uint32_t i = 0; (set = roots_registered_set(i)); i++)
        if (has_strength(set, strength)) root_set_visit(set, visitor);
}

static const RootSet *next_set(RootWalk *walk) {
    const Lifetime *lifetime = walk->lifetime;
    if (!lifetime) return roots_registered_set(walk->next_set++);
    walk->lifetime = lifetime->next;
    return &lifetime->roots;
}

bool roots_walk_step(RootWalk *walk, RefVisitor *visitor) {
    for (int i = 0; i < CHUNKS_PER_STEP; i++) {
        if (walk->chunk) {
            walk->chunk = root_chunk_visit(walk->chunk, visitor);
            continue;
        }
        const RootSet *set = next_set(walk);
        if (!set) return true;
        if (set->is_weak || !walk->is_only_weak) walk->chunk = LOAD_ACQUIRE(set->chunks);
    }
    return false;
}

void roots_visit_all(RefVisitor *visitor) {
    roots_visit_registered(ROOTS_STRONG, visitor);
    roots_visit_registered(ROOTS_WEAK, visitor);
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
        root_set_visit(&lifetime->roots, visitor);
}

uint32_t roots_watched_parts(void) { return watched.count; }

void roots_visit_watched_part(uint32_t part, RootStrength strength, RefVisitor *visitor) {
    if (has_strength(watched.items[part]->set, strength)) visit_chunk(watched.items[part], visitor);
}

void roots_visit_watched(RootStrength strength, RefVisitor *visitor) {
    for (uint32_t part = 0; part < watched.count; part++) roots_visit_watched_part(part, strength, visitor);
}

void roots_watch_fewer(void) {
    for (uint32_t i = watched.count; i-- > 0;) {
        RootChunk *chunk = watched.items[i];
        int slot = 0;
        while (slot < CHUNK_SLOTS && !needs_watching(chunk->slots[slot])) slot++;
        if (slot == CHUNK_SLOTS) unwatch(chunk);
    }
}

void root_watch(const Ref *slot) { watch(chunk_of(slot)); }

bool root_is_watched(const Ref *slot) { return LOAD_RECHECKED_BY(lock, chunk_of(slot)->watch_position) != 0; }
