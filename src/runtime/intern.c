/* The table of interned strings. Its entries are weak root slots, so collections never look at the table itself: an
 * entry whose slot has been cleared is reused, or dropped when the table is next rebuilt. */
#include "base/ledger.h"
#include "base/probing.h"
#include "base/saved.h"
#include "heap/roots.h"
#include "runtime/string_layout.h"
#include "runtime/strings.h"

#include <string.h>

#define SMALLEST_CAPACITY 1024
#define WORTH_SHRINKING (32 * 1024) /* Entries. */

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

static InternLock table_lock; /* Guards the rest. */
SAVED static RootSet slots = {.is_weak = true};
SAVED static Entry *entries;
SAVED static uint32_t used, capacity;

static Key key_of(const void *bytes, int32_t length, int coder) {
    return (Key){bytes, length, coder, text_hash(bytes, (size_t)length)};
}

static Object *entry_string(const Entry *entry) { return root_get(meta_pointer(entry->slot)); }

static bool key_matches(const Key *key, const Object *string) {
    return string_coder(string) == key->coder && array_length(string_value(string)) == key->length &&
           memcmp(string_bytes(string), key->bytes, (size_t)key->length) == 0;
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

/* Leaves the table at most half full. */
static void resize(void) {
    Entry *old = entries;
    uint32_t old_capacity = capacity;
    for (capacity = SMALLEST_CAPACITY; capacity / 2 < used;) capacity *= 2;
    entries = os_allocate(capacity * sizeof(Entry));
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (!old[i].slot) continue;
        FOR_EACH_PROBE (place, old[i].hash, capacity - 1) {
            if (entries[place].slot) continue;
            entries[place] = old[i];
            break;
        }
    }
    os_free(old);
}

void string_table_open(void) { root_set_register(&slots); }

static void rebuild(void) {
    for (Entry *entry = entries; entry != entries + capacity; entry++) {
        if (!entry->slot || LOAD_RELAXED(*(Ref *)meta_pointer(entry->slot))) continue; /* This keeps nothing alive. */
        root_remove(&slots, meta_pointer(entry->slot));
        entry->slot = 0;
        used--;
    }
    resize();
}

typedef struct {
    RefVisitor visitor;
    uint32_t count;
} SlotCount;

static void count_slot(RefVisitor *self, UNUSED Ref *slot) { ((SlotCount *)self)->count++; }

/* The strings that live get new slots, since a few of them would hold on to most of the old chunks. */
void string_table_shrink(void) {
    LOCK_SCOPE(&table_lock);
    if (used < WORTH_SHRINKING) return;
    SlotCount live = {{count_slot}, 0};
    root_set_visit(&slots, &live.visitor);
    if (live.count > used / 2) return;
    /* While there are no slots, an entry holds the reference itself. */
    for (Entry *entry = entries; entry != entries + capacity; entry++)
        if (entry->slot) entry->slot = *(Ref *)meta_pointer(entry->slot);
    root_set_free(&slots);
    used = live.count;
    resize();
    for (Entry *entry = entries; entry != entries + capacity; entry++)
        if (entry->slot) entry->slot = meta_ref(root_add(&slots, ref_decode(entry->slot)));
}

/* The interned string with this key. If there is none, `string`, which may be NULL, becomes it. */
static Object *find_or_add(const Key *key, Object *string) {
    LOCK_SCOPE(&table_lock);
    if (ledger_lets_table_grow(used, capacity, sizeof *entries)) rebuild();
    Entry *entry = search(key);
    if (entry->slot && entry_string(entry)) return entry_string(entry);
    if (!string) return NULL;
    if (entry->slot) {
        root_store(meta_pointer(entry->slot), string);
    } else {
        *entry = (Entry){key->hash, meta_ref(root_add(&slots, string))};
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
