#include "cache/record_index.h"

#include "base/os.h"

#define FIRST_COUNT 190 /* Fills a page. */

/* The key's slot, or the free one for it. NULL only in a full table, which no sound file has. */
static RecordEntry *slot_for(const RecordIndex *index, uint64_t key) {
    uint32_t place = (uint32_t)((key >> 32) * index->capacity >> 32);
    for (uint32_t left = index->capacity; left; left--) {
        RecordEntry *slot = &index->slots[place];
        if (slot->key == key || !slot->key) return slot;
        if (++place == index->capacity) place = 0;
    }
    return NULL;
}

RecordEntry *record_index_find(const RecordIndex *index, uint64_t key) {
    RecordEntry *slot = slot_for(index, key);
    return slot && slot->key ? slot : NULL;
}

bool record_index_allocate(RecordIndex *index, uint32_t capacity) {
    RecordEntry *slots = TRY(os_map(AREA_CACHE, NULL, capacity * sizeof *slots));
    *index = (RecordIndex){slots, capacity, 0};
    os_populate(slots, record_index_bytes(index));
    return true;
}

static uint32_t capacity_for(uint32_t count) { return count + count / 3 + 1; }

bool record_index_reserve(RecordIndex *index, uint32_t count) {
    RecordIndex larger;
    TRY(record_index_allocate(&larger, capacity_for(count)));
    RECORD_INDEX_FOR_EACH(index, entry) record_index_put(&larger, *entry);
    record_index_free(index);
    *index = larger;
    return true;
}

bool record_index_put(RecordIndex *index, RecordEntry entry) {
    /* An index that was read has room for a few more, so that a run that learns little does not copy it. */
    if (index->count + index->count / 6 >= index->capacity)
        TRY(record_index_reserve(index, MAX(index->count + index->count / 2, FIRST_COUNT)));
    RecordEntry *slot = TRY(slot_for(index, entry.key));
    index->count += !slot->key;
    *slot = entry;
    return true;
}

void record_index_free(RecordIndex *index) {
    if (index->slots) os_unmap(AREA_CACHE, index->slots, record_index_bytes(index));
    *index = (RecordIndex){0};
}
