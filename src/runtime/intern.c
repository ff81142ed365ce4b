/* The table of interned strings. Its entries are weak root slots, so collections never look at the table itself: an
 * entry whose slot has been cleared is reused, or dropped when the table is next rebuilt.
 *
 * A big table is rebuilt a part at a time, so that no safepoint waits for it. A new table takes its place, and each
 * search under the lock moves some entries over from the former one.
 *
 * A string that is there already is found without the lock. Such a search may see any table in any state, but every
 * slot that it can reach holds an interned string or null, and it compares the string. If it misses, it is repeated
 * under the lock. Only at a safepoint is any memory freed that a search may be reading. */
#include "base/ledger.h"
#include "base/probing.h"
#include "base/saved.h"
#include "base/vector.h"
#include "gc/cycle.h"
#include "heap/roots.h"
#include "runtime/string_layout.h"
#include "runtime/strings.h"

#include <string.h>

#define SMALLEST_CAPACITY 1024
#define BIG_CAPACITY (64 * 1024)
#define MOVED_PER_SEARCH 256 /* Places. So the new table gets few new strings before the former one is empty. */
#define SAMPLED_PLACES 1024
#define WORTH_DISCARDING_BYTES (64 * KB)

typedef struct {
    uint32_t hash;
    MetaRef slot; /* 0 if the entry has never been used. */
} Entry;

typedef struct {
    uint32_t capacity; /* It never changes. */
    Entry entries[];
} StringTable;

typedef struct {
    const void *bytes;
    int32_t length; /* In bytes. */
    int coder;
    uint32_t hash;
} Key;

static InternLock table_lock; /* Guards changes of the rest. */
SAVED static RootSet slots = {.is_weak = true};
SAVED static StringTable *table;
SAVED static uint32_t used;
static StringTable *former;
SAVED static uint32_t moved; /* The places of the former table below this one are empty. */
SAVED static uint32_t kept;  /* What was used when the latest move ended. */
static VECTOR(StringTable *) outgrown;

static Key key_of(const void *bytes, int32_t length, int coder) {
    return (Key){bytes, length, coder, text_hash(bytes, (size_t)length)};
}

static Object *entry_string(const Entry *entry) { return root_get(meta_pointer(entry->slot)); }

static bool key_matches(const Key *key, const Object *string) {
    return string_coder(string) == key->coder && array_length(string_value(string)) == key->length &&
           memcmp(string_bytes(string), key->bytes, (size_t)key->length) == 0;
}

/* It passes over the places below `lowest`, also when it wraps around. All the others may be in use. */
static Object *find_in(const StringTable *searched, uint32_t lowest, const Key *key) {
    uint32_t mask = searched->capacity - 1;
    for (uint32_t next = key->hash, left = searched->capacity - lowest; left > 0; left--) {
        uint32_t i = MAX(next & mask, lowest);
        next = i + 1;
        const Ref *slot = TRY(meta_pointer(LOAD_ACQUIRE(searched->entries[i].slot)));
        Object *string = LOAD_HINT(searched->entries[i].hash) == key->hash ? root_get(slot) : NULL;
        if (string && key_matches(key, string)) return string;
    }
    return NULL;
}

static Object *find_without_lock(const Key *key) { return find_in(TRY(LOAD_ACQUIRE(table)), 0, key); }

/* Returns the entry that has the key or, failing that, one that can take it. */
static Entry *search(const Key *key) {
    Entry *cleared = NULL;
    FOR_EACH_PROBE (i, key->hash, table->capacity - 1) {
        Entry *entry = &table->entries[i];
        if (!entry->slot) return cleared ? cleared : entry;
        if (entry->hash != key->hash) continue;
        const Object *string = entry_string(entry);
        if (!string)
            cleared = entry;
        else if (key_matches(key, string))
            return entry;
    }
}

static void fill_entry(Entry *entry, uint32_t hash, const Ref *slot) {
    STORE_HINT(entry->hash, hash);
    STORE_RELEASE(entry->slot, meta_ref(slot));
    used++;
}

static Entry *unused_entry(uint32_t hash) {
    FOR_EACH_PROBE (i, hash, table->capacity - 1)
        if (!table->entries[i].slot) return &table->entries[i];
}

static StringTable *empty_table(uint32_t capacity) {
    for (uint32_t i = 0; i < outgrown.count; i++) {
        StringTable *spare = outgrown.items[i];
        if (spare->capacity != capacity) continue;
        outgrown.items[i] = outgrown.items[--outgrown.count];
        return spare;
    }
    StringTable *fresh = os_allocate(sizeof *fresh + capacity * sizeof(Entry));
    fresh->capacity = capacity;
    return fresh;
}

static void begin_moving(uint32_t capacity) {
    former = table;
    moved = used = 0;
    STORE_RELEASE(table, empty_table(capacity));
}

/* This keeps nothing alive. */
static bool has_string(const Entry *entry) { return entry->slot && LOAD_WHOLE(*(Ref *)meta_pointer(entry->slot)); }

/* The pages that have become empty go back at once, as zeros do no harm to a search. Those of the snapshot stay, since
 * they would get their entries back from its file. */
static void move_some(void) {
    for (uint32_t end = moved + MOVED_PER_SEARCH; moved < end; moved++) {
        Entry *entry = &former->entries[moved];
        if (has_string(entry))
            fill_entry(unused_entry(entry->hash), entry->hash, meta_pointer(entry->slot));
        else if (entry->slot)
            root_remove(&slots, meta_pointer(entry->slot));
        if (entry->slot) STORE_WHOLE(entry->slot, 0);
    }
    if (moved * sizeof(Entry) % WORTH_DISCARDING_BYTES == 0 && !is_in_snapshot(former)) {
        uintptr_t end = (uintptr_t)&former->entries[moved] & -OS_PAGE_BYTES;
        uintptr_t start = MAX(end - WORTH_DISCARDING_BYTES, align_up((uintptr_t)former->entries, OS_PAGE_BYTES));
        if (start < end) os_discard((void *)start, end - start);
    }
    if (moved < former->capacity) return;
    kept = used;
    VECTOR_PUSH(&outgrown, former);
    former = NULL;
}

/* An estimate, as a share of the capacity. */
static double living_share(void) {
    uint32_t living = 0;
    for (uint32_t i = 0; i < SAMPLED_PLACES; i++)
        living += has_string(&table->entries[table->capacity / SAMPLED_PLACES * i]);
    return (double)living / SAMPLED_PLACES;
}

/* If the estimate is too low, a table of the same size is still big enough, and the next rebuild knows better. */
static bool must_grow(void) { return kept > table->capacity / 2 || living_share() > 0.5; }

static void make_room(void) {
    if (!table)
        begin_moving(SMALLEST_CAPACITY);
    else if (!former && ledger_lets_table_grow(used, table->capacity, sizeof(Entry)))
        begin_moving(must_grow() ? 2 * table->capacity : table->capacity);
    if (former) move_some();
    while (former && former->capacity < BIG_CAPACITY) move_some();
}

void string_table_open(void) { root_set_register(&slots); }

/* A rebuild at the same size comes first, since only that tells for certain how many strings are left. */
bool string_table_tidy_step(void) {
    static bool has_rebuilt;
    LOCK_SCOPE(&table_lock);
    bool is_big = table && table->capacity >= BIG_CAPACITY;
    if (former) {
        move_some();
    } else if (is_big && used <= table->capacity / 8) {
        begin_moving(table->capacity / 4);
    } else if (is_big && !has_rebuilt && living_share() < 1.0 / 16) {
        has_rebuilt = true;
        begin_moving(table->capacity);
    } else {
        has_rebuilt = false;
        return true;
    }
    return false;
}

typedef struct {
    RefVisitor visitor;
    uint32_t count;
} SlotCount;

static void count_slot(RefVisitor *self, Ref *slot) { ((SlotCount *)self)->count += heap_load_weak(slot) != 0; }

/* The strings that live get new slots, since a few of them would hold on to most of the old chunks. */
static void renew_slots(void) {
    while (former) move_some();
    SlotCount live = {{count_slot}, 0};
    root_set_visit(&slots, &live.visitor);
    if (live.count > MAX(used / 2, table->capacity / 8)) return;
    /* While there are no slots, an entry holds the reference itself. */
    Entry *first = table->entries, *end = first + table->capacity;
    for (Entry *entry = first; entry != end; entry++)
        if (entry->slot) entry->slot = heap_load_weak(meta_pointer(entry->slot));
    root_set_free(&slots);
    uint32_t capacity = SMALLEST_CAPACITY;
    while (capacity / 2 < live.count) capacity *= 2;
    begin_moving(capacity);
    for (const Entry *entry = first; entry != end; entry++)
        if (entry->slot) fill_entry(unused_entry(entry->hash), entry->hash, root_add(&slots, ref_decode(entry->slot)));
    kept = used;
    os_free(former);
    former = NULL;
}

/* New slots take too long for the pause of a cycle that a busy program has not asked for. */
void string_table_shrink(void) {
    LOCK_SCOPE(&table_lock);
    if (table && table->capacity >= BIG_CAPACITY && !cycle_must_be_brief()) renew_slots();
    while (outgrown.count) os_free(outgrown.items[--outgrown.count]);
}

/* The interned string with this key. If there is none, `string`, which may be NULL, becomes it. */
static Object *find_or_add(const Key *key, Object *string) {
    Object *found = find_without_lock(key);
    if (found) return found;
    LOCK_SCOPE(&table_lock);
    make_room();
    Entry *entry = search(key);
    found = (entry->slot ? entry_string(entry) : NULL) ?: former ? find_in(former, moved, key) : NULL;
    if (found || !string) return found;
    if (entry->slot)
        root_store(meta_pointer(entry->slot), string);
    else
        fill_entry(entry, key->hash, root_add(&slots, string));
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
