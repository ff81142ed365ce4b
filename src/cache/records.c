#include "base/flags.h"
#include "base/ledger.h"
#include "cache/store.h"

Store store;

#define COUNT(key, what) __atomic_fetch_add(&store.counts[(key)&RECORD_KIND_MASK].what, 1, RELAXED_COUNT)

size_t store_budget(void) {
    return MIN(store.is_for_jdk ? GB : MIN(flags.CacheFileSize, flags.CacheFolderSize), GB) / 2;
}

void store_stop_writing(const char *reason) {
    store.failure = store.failure ?: reason;
    STORE_ORDERED_BY(store.lock, store.is_written, false);
}

static size_t entry_bytes(const RecordEntry *entry) { return record_stored_bytes(entry->length) + 2 * sizeof *entry; }

/* A run that needs more than fits stops writing, or each run would push out what the next one needs. */
static bool charge(const RecordEntry *entry) {
    store.used_bytes += entry_bytes(entry);
    if (store.used_bytes <= store_budget()) return true;
    store_stop_writing("the file is full");
    return false;
}

static RecordEntry *use_entry(uint64_t key) {
    RecordEntry *entry = TRY(record_index_find(&store.index, key));
    if (!entry->is_used) charge(entry);
    entry->is_used = true;
    return entry;
}

bool record_exists(uint64_t key) {
    if (LOAD_RECHECKED_BY(store.lock, store.index.count)) {
        LOCK_SCOPE(&store.lock);
        const RecordEntry *entry = use_entry(key);
        if (entry) return entry->offset != 0;
    }
    return record_index_find(&store.jdk_index, key) != NULL;
}

static Bytes copy_pending(Arena *arena, const RecordEntry *entry) {
    uint32_t position = entry->offset & ~OFFSET_PENDING;
    const Batch *batch = position >= store.filling.start ? &store.filling : &store.leaving;
    if (!batch->data || position < batch->start || position - batch->start + entry->length > batch->bytes)
        return (Bytes){0};
    if (!ledger_take(entry->length, LINE_OPTIONAL)) return (Bytes){0};
    return (Bytes){arena_copy(arena, batch->data + (position - batch->start), entry->length), entry->length};
}

static Bytes read_stored(const RecordFile *file, Arena *arena, RecordEntry entry) {
    if (!ledger_take(entry.length, LINE_OPTIONAL)) return (Bytes){0};
    Bytes content = record_file_read(file, arena, entry);
    if (content.data) {
        if (file == &store.jdk_file)
            COUNT(entry.key, read_from_jdk);
        else
            COUNT(entry.key, read);
        return content;
    }
    COUNT(entry.key, damaged);
    LOCK_SCOPE(&store.lock);
    RecordEntry *own = record_index_find(&store.index, entry.key);
    if (own && own->offset == entry.offset) own->offset = 0;
    return content;
}

Bytes record_read(Arena *arena, uint64_t key) {
    lock_acquire(&store.lock);
    const RecordEntry *own = use_entry(key);
    RecordEntry entry = own ? *own : (RecordEntry){0};
    RecordFile file = store.file;
    Bytes pending = entry.offset & OFFSET_PENDING ? copy_pending(arena, &entry) : (Bytes){0};
    lock_release(&store.lock);
    if (own) return entry.offset && entry.offset < OFFSET_PENDING ? read_stored(&file, arena, entry) : pending;
    const RecordEntry *shared = record_index_find(&store.jdk_index, key);
    Bytes content = shared ? read_stored(&store.jdk_file, arena, *shared) : (Bytes){0};
    /* A bundle's JDK's part is trained on fewer modules, and may lack this record. */
    if (content.data && flags.WriteBundleRecords) record_write(key, content);
    return content;
}

void record_refuse(uint64_t key) { COUNT(key, refused); }

bool records_are_written(void) { return LOAD_RECHECKED_BY(store.lock, store.is_written); }

bool records_are_for_jdk(void) { return store.is_for_jdk; }

static bool drop(uint64_t key) {
    const RecordEntry *old = record_index_find(&store.index, key);
    if (old ? !old->offset : !record_index_find(&store.jdk_index, key)) return false;
    TRY(record_index_put(&store.index, (RecordEntry){.key = key, .is_used = true}));
    flusher_note_change();
    return true;
}

void record_drop(uint64_t key) {
    LOCK_SCOPE(&store.lock);
    if (drop(key)) COUNT(key, dropped);
}

static bool add(uint64_t key, Bytes content) {
    TRY(store.is_written && content.length <= LONGEST_RECORD);
    const RecordEntry *old = record_index_find(&store.index, key);
    if (old && old->is_used) store.used_bytes -= MIN(entry_bytes(old), store.used_bytes);
    uint32_t position = store.filling.start + store.filling.bytes;
    RecordEntry entry = {.key = key, .offset = OFFSET_PENDING | position, .length = content.length, .is_used = true};
    TRY(charge(&entry));
    record_store(TRY(flusher_reserve(record_stored_bytes(content.length))), store.salt, key, content);
    TRY(record_index_put(&store.index, entry));
    flusher_note_change();
    return true;
}

void record_write(uint64_t key, Bytes content) {
    LOCK_SCOPE(&store.lock);
    if (add(key, content))
        COUNT(key, written);
    else
        drop(key);
}
