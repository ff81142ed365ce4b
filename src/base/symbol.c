/* One open-addressed table of 32-bit addresses, under one lock that the parser takes once for a whole class.
 * Symbols are packed into slabs. A dead symbol's place is used for the next symbol of that size, and a slab with no
 * live symbol is given back.
 *
 * A permanent symbol never changes, so a small cache of those answers most repeated look-ups without the lock. */
#include "base/symbol.h"

#include "base/ledger.h"
#include "base/lock.h"
#include "base/metaspace.h"
#include "base/os.h"
#include "base/probing.h"
#include "base/saved.h"
#include "base/symbol_archive.h"
#include "base/vector.h"
#include "base/weak_memory.h"

#include <stdlib.h>
#include <string.h>

#define GRAIN _Alignof(Symbol)
#define SLAB_BYTES (64 * KB)
#define LOOK_AHEAD 16
#define LARGEST_PACKED 512
#define FIRST_CAPACITY (32 * 1024) /* What the smallest program needs. */

/* An entry's spare bits hold part of the hash, which saves most visits to symbols that do not match. Addresses are
 * below 2 GB and aligned to the grain. */
#define CHECK_BITS 0x80000003u

typedef struct {
    MetaRef start;
    uint32_t filled_bytes, free_bytes; /* The second is counted only during a trim. */
} Slab;

static SymbolLock lock; /* Guards all of these, and the reference counts. */
SAVED static uint32_t *entries;
SAVED static uint32_t count, capacity;
SAVED static char *slab_top, *slab_end;
SAVED static VECTOR(Slab) full_slabs;
SAVED static size_t bytes_freed;                              /* Into free places, since the last trim. */
SAVED static MetaRef free_places[LARGEST_PACKED / GRAIN + 1]; /* Linked through `hash`. */
static const char *seeds, *seeds_end; /* They enter with the first symbol, unless a snapshot has brought them. */

static MetaRef recent_permanent[1024]; /* By hash. */

static uint64_t mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#define LOAD_UNALIGNED(Type, address)            \
    ({                                           \
        Type value_;                             \
        memcpy(&value_, address, sizeof value_); \
        value_;                                  \
    })

uint32_t text_hash(const char *text, size_t length) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (length + 1) * odd, last = 0;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8) hash = mix(hash ^ LOAD_UNALIGNED(uint64_t, text + i), odd);
        last = LOAD_UNALIGNED(uint64_t, text + length - 8);
    } else if (length >= 4) {
        last = (uint64_t)LOAD_UNALIGNED(uint32_t, text) << 32 | LOAD_UNALIGNED(uint32_t, text + length - 4);
    } else if (length) {
        last = (uint8_t)text[0] << 16 | (uint8_t)text[length / 2] << 8 | (uint8_t)text[length - 1];
    }
    return (uint32_t)(mix(hash ^ last, odd) * odd >> 32);
}

static uint32_t check_of(uint32_t hash) { return (hash & 0x80000000u) | (hash >> 29 & 3); }
static Symbol *symbol_in(uint32_t entry) { return meta_pointer(entry & ~CHECK_BITS); }

static bool is_permanent(const Symbol *symbol) {
    return LOAD_RECHECKED_BY(lock, symbol->references) == SYMBOL_PERMANENT;
}

/* A permanent symbol may lie in memory that cannot be written. */
static Symbol *retain(Symbol *symbol) {
    if (!is_permanent(symbol)) symbol->references++;
    return symbol;
}

static Symbol *make_permanent(Symbol *symbol) {
    if (!is_permanent(symbol)) symbol->references = SYMBOL_PERMANENT;
    return symbol;
}

static ALWAYS_INLINE bool has_text(const Symbol *symbol, const char *text, size_t length, uint32_t hash) {
    return symbol->hash == hash && symbol->length == length && memcmp(symbol->text, text, length) == 0;
}

static Symbol *find_recent(const char *text, size_t length, uint32_t hash) {
    Symbol *symbol = TRY(meta_pointer(LOAD_ACQUIRE(recent_permanent[hash % COUNT_OF(recent_permanent)])));
    return has_text(symbol, text, length, hash) ? symbol : NULL;
}

static Symbol *note_recent(Symbol *symbol) {
    if (symbol && is_permanent(symbol))
        STORE_RELEASE(recent_permanent[symbol->hash % COUNT_OF(recent_permanent)], meta_ref(symbol));
    return symbol;
}

static Symbol *take_place(size_t bytes) {
    if (bytes > LARGEST_PACKED) return metaspace_take(metaspace_chunk_bytes(bytes));
    Symbol *place = meta_pointer(free_places[bytes / GRAIN]);
    if (place) {
        free_places[bytes / GRAIN] = place->hash;
        return place;
    }
    if ((size_t)(slab_end - slab_top) < bytes) {
        if (slab_top) {
            char *start = slab_end - SLAB_BYTES;
            VECTOR_PUSH(&full_slabs, ((Slab){meta_ref(start), (uint32_t)(slab_top - start), 0}));
        }
        slab_top = metaspace_take(SLAB_BYTES);
        slab_end = slab_top + SLAB_BYTES;
    }
    slab_top += bytes;
    return (Symbol *)(slab_top - bytes);
}

static void give_back_place(Symbol *symbol) {
    size_t bytes = symbol_bytes(symbol->length);
    if (bytes > LARGEST_PACKED) {
        metaspace_give_back(symbol, metaspace_chunk_bytes(bytes));
    } else {
        symbol->hash = free_places[bytes / GRAIN];
        free_places[bytes / GRAIN] = meta_ref(symbol);
        bytes_freed += bytes;
    }
}

/* For a symbol that is not in the table. */
static ALWAYS_INLINE void insert(uint32_t hash, uint32_t entry) {
    FOR_EACH_PROBE (i, hash, capacity - 1) {
        if (entries[i]) continue;
        entries[i] = entry;
        return;
    }
}

static NOINLINE void resize(uint32_t new_capacity) {
    uint32_t *old = entries, old_capacity = capacity;
    capacity = new_capacity;
    entries = os_map_anyway(AREA_INTERNAL, capacity * sizeof *entries);
    os_populate(entries, capacity * sizeof *entries);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (i + LOOK_AHEAD < old_capacity) __builtin_prefetch(symbol_in(old[i + LOOK_AHEAD]));
        if (old[i]) insert(symbol_in(old[i])->hash, old[i]);
    }
    if (old) os_unmap(AREA_INTERNAL, old, old_capacity * sizeof *entries);
}

static void grow(void) {
    resize(capacity ? 2 * capacity : FIRST_CAPACITY);
    for (const char *next = count ? seeds_end : seeds; next != seeds_end; count++) {
        const Symbol *symbol = (const Symbol *)next;
        next += symbol_bytes(symbol->length);
        if (UNLIKELY(count >= capacity / 4 * 3)) resize(2 * capacity);
        insert(symbol->hash, meta_ref(symbol) | check_of(symbol->hash));
    }
}

static int compare_place_with_slab(const void *place, const void *slab) {
    MetaRef address = *(const MetaRef *)place, start = ((const Slab *)slab)->start;
    return address < start ? -1 : address >= start + SLAB_BYTES;
}

static Slab *full_slab_of(MetaRef place) {
    return bsearch(&place, full_slabs.items, full_slabs.count, sizeof(Slab), compare_place_with_slab);
}

static MetaRef *next_free_place(MetaRef place) { return &((Symbol *)meta_pointer(place))->hash; }
static bool is_empty(const Slab *slab) { return slab && slab->free_bytes == slab->filled_bytes; }

static void free_empty_slabs(void) {
    qsort(full_slabs.items, full_slabs.count, sizeof(Slab), compare_place_with_slab); /* A slab starts with a place. */
    for (uint32_t grains = 0; grains < COUNT_OF(free_places); grains++)
        for (MetaRef place = free_places[grains]; place; place = *next_free_place(place)) {
            Slab *slab = full_slab_of(place);
            if (slab) slab->free_bytes += grains * GRAIN;
        }
    for (uint32_t grains = 0; grains < COUNT_OF(free_places); grains++)
        for (MetaRef *link = &free_places[grains]; *link;)
            if (is_empty(full_slab_of(*link)))
                *link = *next_free_place(*link);
            else
                link = next_free_place(*link);
    uint32_t kept = 0;
    for (const Slab *slab = full_slabs.items; slab != full_slabs.items + full_slabs.count; slab++)
        if (is_empty(slab))
            metaspace_give_back(meta_pointer(slab->start), SLAB_BYTES);
        else
            full_slabs.items[kept++] = (Slab){slab->start, slab->filled_bytes, 0};
    full_slabs.count = kept;
}

/* Waiting for a fixed share to be freed keeps the total cost linear. */
void symbols_trim(void) {
    LOCK_SCOPE(&lock);
    if (!full_slabs.count || bytes_freed < MAX(full_slabs.count / 8, 4) * SLAB_BYTES) return;
    bytes_freed = 0;
    free_empty_slabs();
    uint32_t enough = capacity;
    while (enough > FIRST_CAPACITY && count < enough / 8) enough /= 2;
    if (enough < capacity) resize(enough);
}

/* The entry that has the text, or the empty one where it belongs. */
static ALWAYS_INLINE uint32_t *entry_for(const char *text, size_t length, uint32_t hash) {
    uint32_t check = check_of(hash);
    FOR_EACH_PROBE (i, hash, capacity - 1) {
        uint32_t *entry = &entries[i];
        if (!*entry) return entry;
        if ((*entry & CHECK_BITS) == check && has_text(symbol_in(*entry), text, length, hash)) return entry;
    }
}

void symbol_batch_begin(void) { lock_acquire(&lock); }
void symbol_batch_end(void) { lock_release(&lock); }

/* The caller holds the lock. */
static Symbol *intern(const char *text, size_t length, uint32_t hash) {
    ASSERT(length <= SYMBOL_MAX_LENGTH);
    if (ledger_lets_table_grow(count, capacity, sizeof *entries)) grow();
    uint32_t *entry = entry_for(text, length, hash);
    Symbol *symbol = symbol_in(*entry);
    if (symbol) return retain(symbol);
    symbol = take_place(symbol_bytes(length));
    *symbol = (Symbol){.hash = hash, .references = 1, .length = (uint16_t)length};
    memcpy(symbol->text, text, length);
    symbol->text[length] = 0;
    *entry = meta_ref(symbol) | check_of(hash);
    count++;
    return symbol;
}

void symbol_batch_release(Symbol *symbol) {
    DEBUG_ASSERT(symbol->references > 0);
    if (is_permanent(symbol) || --symbol->references > 0) return;
    uint32_t mask = capacity - 1, gap = symbol->hash & mask;
    while (symbol_in(entries[gap]) != symbol) gap = (gap + 1) & mask;
    FOR_EACH_PROBE (i, gap + 1, mask) {
        if (!entries[i]) break;
        if (!probe_may_move_to_gap(symbol_in(entries[i])->hash, i, gap, mask)) continue;
        entries[gap] = entries[i];
        gap = i;
    }
    entries[gap] = 0;
    count--;
    give_back_place(symbol);
}

Symbol *symbol_intern(const char *text, size_t length) {
    uint32_t hash = text_hash(text, length);
    Symbol *recent = find_recent(text, length, hash);
    if (recent) return recent;
    LOCK_SCOPE(&lock);
    return note_recent(intern(text, length, hash));
}

void symbol_intern_all(SymbolRequest *requests, int request_count) {
    SymbolRequest *end = requests + request_count;
    LOCK_SCOPE(&lock);
    if (!capacity) grow();
    for (SymbolRequest *request = requests; request != end; request++) {
        request->hash = text_hash(request->text, request->length);
        __builtin_prefetch(&entries[request->hash & (capacity - 1)]);
    }
    for (const SymbolRequest *request = requests; request != end; request++)
        __builtin_prefetch(symbol_in(entries[request->hash & (capacity - 1)]));
    for (const SymbolRequest *request = requests; request != end; request++)
        *request->result = meta_ref(intern(request->text, request->length, request->hash));
}

Symbol *symbol_permanent(const char *text) {
    LOCK_SCOPE(&lock);
    Symbol *symbol = make_permanent(intern(text, strlen(text), text_hash(text, strlen(text))));
    WEAK_MEMORY_FENCE(__ATOMIC_RELEASE); /* SYMBOL publishes it with a plain store, which may pass the unlocking. */
    return symbol;
}

void symbols_seed(const void *start, size_t bytes) {
    LOCK_SCOPE(&lock);
    ASSERT(capacity == 0);
    seeds = start;
    seeds_end = seeds + bytes;
}

void symbols_adopt(Symbol **symbols, int symbol_count) {
    LOCK_SCOPE(&lock);
    for (int i = 0; i < symbol_count; i++) __builtin_prefetch(&entries[symbols[i]->hash & (capacity - 1)]);
    for (int i = 0; i < symbol_count; i++) {
        if (UNLIKELY(count >= capacity / 4 * 3)) grow();
        uint32_t *entry = entry_for(symbols[i]->text, symbols[i]->length, symbols[i]->hash);
        count += !*entry;
        if (!*entry) *entry = meta_ref(symbols[i]) | check_of(symbols[i]->hash);
        symbols[i] = make_permanent(symbol_in(*entry));
    }
}

Symbol *symbol_find(const char *text, size_t length) {
    uint32_t hash = text_hash(text, length);
    Symbol *recent = find_recent(text, length, hash);
    if (recent) return recent;
    LOCK_SCOPE(&lock);
    return count ? note_recent(symbol_in(*entry_for(text, length, hash))) : NULL;
}

void symbol_make_permanent(Symbol *symbol) {
    if (is_permanent(symbol)) return;
    LOCK_SCOPE(&lock);
    make_permanent(symbol);
}

Symbol *symbol_retain(Symbol *symbol) {
    if (is_permanent(symbol)) return symbol;
    LOCK_SCOPE(&lock);
    return retain(symbol);
}

void symbol_release(Symbol *symbol) {
    if (!symbol || is_permanent(symbol)) return;
    LOCK_SCOPE(&lock);
    symbol_batch_release(symbol);
}

size_t symbol_count(void) { return LOAD_HINT(count); }
