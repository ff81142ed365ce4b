/* The table of interned strings. Its entries are weak root slots, so collections never look at the table itself: an
 * entry whose slot has been cleared is reused, or dropped when the table is next rebuilt.
 *
 * A string that is there already is found without the lock. Such a search may see the table in any state, but every
 * slot that it can reach holds an interned string or null, and it compares the string. If it misses, it is repeated
 * under the lock. Only at a safepoint does the table shrink, or is any memory freed that a search may be reading. */
#include "base/ledger.h"
#include "base/probing.h"
#include "base/saved.h"
#include "base/vector.h"
#include "gc/cycle.h"
#include "heap/elements.h"
#include "heap/roots.h"
#include "runtime/string_layout.h"
#include "runtime/strings.h"

#include <string.h>

#define SMALLEST_CAPACITY 1024
#define WORTH_SHRINKING (64 * 1024) /* A capacity. */
#define WORTH_DISCARDING_BYTES (64 * KB)

typedef struct {
    uint32_t hash;
    MetaRef slot; /* 0 if the entry has never been used. */
} Entry;

typedef struct {
    const void *bytes;
    int32_t length; /* In bytes. */
    int coder;
    uint32_t hash;
} Key;

static InternLock table_lock; /* Guards changes of the rest. */
SAVED static RootSet slots = {.is_weak = true};
SAVED static Entry *entries;
SAVED static uint32_t used, capacity;
static VECTOR(Entry *) outgrown;

static Key key_of(const void *bytes, int32_t length, int coder) {
    return (Key){bytes, length, coder, text_hash(bytes, (size_t)length)};
}

static Object *entry_string(const Entry *entry) { return root_get(meta_pointer(entry->slot)); }

static bool key_matches(const Key *key, const Object *string) {
    return string_coder(string) == key->coder && array_length(string_value(string)) == key->length &&
           memcmp(string_bytes(string), key->bytes, (size_t)key->length) == 0;
}

/* The capacity is read first, since the entries are replaced first. */
static Object *find_without_lock(const Key *key) {
    uint32_t mask = TRY(LOAD_ACQUIRE(capacity)) - 1;
    const Entry *table = LOAD_ACQUIRE(entries);
    FOR_EACH_PROBE (i, key->hash, mask) {
        const Ref *slot = TRY(meta_pointer(LOAD_ACQUIRE(table[i].slot)));
        Object *string = LOAD_RELAXED(table[i].hash) == key->hash ? root_get(slot) : NULL;
        if (string && key_matches(key, string)) return string;
    }
}

/* Returns the entry that has the key or, failing that, one that can take it. */
static Entry *search(const Key *key) {
    Entry *cleared = NULL;
    FOR_EACH_PROBE (i, key->hash, capacity - 1) {
        Entry *entry = &entries[i];
        if (!entry->slot) return cleared ? cleared : entry;
        if (entry->hash != key->hash) continue;
        const Object *string = entry_string(entry);
        if (!string)
            cleared = entry;
        else if (key_matches(key, string))
            return entry;
    }
}

/* Its pages go back at once, as zeros do no harm to a search. */
static void outgrow(Entry *table, size_t bytes) {
    VECTOR_PUSH(&outgrown, table);
    if (bytes >= WORTH_DISCARDING_BYTES) os_discard_whole_pages(table, bytes);
}

/* Leaves the table at most half full. */
static void resize(uint32_t least_capacity) {
    uint32_t new_capacity = MAX(least_capacity, SMALLEST_CAPACITY);
    while (new_capacity / 2 < used) new_capacity *= 2;
    Entry *fresh = os_allocate(new_capacity * sizeof(Entry)), *old = entries;
    for (uint32_t i = 0; i < capacity; i++) {
        if (!old[i].slot) continue;
        FOR_EACH_PROBE (place, old[i].hash, new_capacity - 1) {
            if (fresh[place].slot) continue;
            fresh[place] = old[i];
            break;
        }
    }
    if (new_capacity == capacity) {
        elements_copy(old, fresh, capacity * sizeof(Entry));
        return os_free(fresh);
    }
    STORE_RELEASE(entries, fresh);
    if (old) outgrow(old, capacity * sizeof(Entry));
    STORE_RELEASE(capacity, new_capacity);
}

void string_table_open(void) { root_set_register(&slots); }

static void rebuild(void) {
    for (Entry *entry = entries; entry != entries + capacity; entry++) {
        if (!entry->slot || LOAD_RELAXED(*(Ref *)meta_pointer(entry->slot))) continue; /* This keeps nothing alive. */
        root_remove(&slots, meta_pointer(entry->slot));
        STORE_RELAXED(entry->slot, 0);
        used--;
    }
    resize(capacity);
}

typedef struct {
    RefVisitor visitor;
    uint32_t count;
} SlotCount;

static void count_slot(RefVisitor *self, Ref *slot) { ((SlotCount *)self)->count += heap_load_weak(slot) != 0; }

/* The strings that live get new slots, since a few of them would hold on to most of the old chunks. That
 * takes too long for the pause of a cycle that nobody has asked for. */
void string_table_shrink(void) {
    LOCK_SCOPE(&table_lock);
    while (outgrown.count) os_free(outgrown.items[--outgrown.count]);
    if (capacity < WORTH_SHRINKING || cycle_is_routine()) return;
    SlotCount live = {{count_slot}, 0};
    root_set_visit(&slots, &live.visitor);
    if (live.count > MAX(used / 2, capacity / 8)) return;
    /* While there are no slots, an entry holds the reference itself. */
    for (Entry *entry = entries; entry != entries + capacity; entry++)
        if (entry->slot) entry->slot = heap_load_weak(meta_pointer(entry->slot));
    root_set_free(&slots);
    used = live.count;
    resize(0);
    for (Entry *entry = entries; entry != entries + capacity; entry++)
        if (entry->slot) entry->slot = meta_ref(root_add(&slots, ref_decode(entry->slot)));
}

/* The interned string with this key. If there is none, `string`, which may be NULL, becomes it. */
static Object *find_or_add(const Key *key, Object *string) {
    Object *found = find_without_lock(key);
    if (found) return found;
    LOCK_SCOPE(&table_lock);
    if (ledger_lets_table_grow(used, capacity, sizeof *entries)) rebuild();
    Entry *entry = search(key);
    if (entry->slot && entry_string(entry)) return entry_string(entry);
    if (!string) return NULL;
    if (entry->slot) {
        root_store(meta_pointer(entry->slot), string);
    } else {
        STORE_RELAXED(entry->hash, key->hash);
        STORE_RELEASE(entry->slot, meta_ref(root_add(&slots, string)));
        used++;
    }
    return string;
}

Object *string_intern(UNUSED Thread *t, Object *string) {
    Key key = key_of(string_bytes(string), array_length(string_value(string)), string_coder(string));
    return find_or_add(&key, string);
}

bool string_is_interned_ascii(const Symbol *symbol) {
    Key key = {symbol->text, symbol->length, CODER_LATIN1, symbol->hash};
    return text_is_ascii(symbol->text, symbol->length) && find_or_add(&key, NULL);
}

Object *string_intern_symbol(Thread *t, const Symbol *symbol) {
    if (UNLIKELY(!text_is_ascii(symbol->text, symbol->length)))
        return string_intern(t, TRY(string_from_utf8(t, symbol->text, symbol->length)));
    Key key = {symbol->text, symbol->length, CODER_LATIN1, symbol->hash};
    Object *found = find_or_add(&key, NULL);
    return found ? found : find_or_add(&key, TRY(string_from_utf8(t, symbol->text, symbol->length)));
}
