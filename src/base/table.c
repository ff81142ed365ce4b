#include "base/table.h"

#include "base/os.h"
#include "base/probing.h"

static uint32_t hash_of(const void *key) { return (uint32_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32); }

/* The entry that has the key, or the empty one where it belongs. */
static TableEntry *entry_for(const Table *table, const void *key) {
    FOR_EACH_PROBE (i, hash_of(key), table->capacity - 1)
        if (!table->entries[i].key || table->entries[i].key == key) return &table->entries[i];
}

void *table_get(const Table *table, const void *key) { return table->count ? entry_for(table, key)->value : NULL; }

size_t table_growth_bytes(const Table *table) {
    return table->count < table->capacity / 4 * 3 ? 0 : MAX((size_t)2 * table->capacity, 4) * sizeof(TableEntry);
}

static void grow(Table *table, size_t bytes) {
    Table old = *table;
    table->capacity = (uint32_t)(bytes / sizeof(TableEntry));
    table->entries = os_allocate(bytes);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *entry_for(table, old.entries[i].key) = old.entries[i];
    os_free(old.entries);
}

void table_put(Table *table, const void *key, void *value) {
    DEBUG_ASSERT(key);
    TableEntry *entry = table->capacity ? entry_for(table, key) : NULL;
    if (!entry || !entry->key) {
        size_t growth = table_growth_bytes(table);
        if (growth) grow(table, growth);
        entry = entry_for(table, key);
        table->count++;
    }
    *entry = (TableEntry){key, value};
}

void table_remove(Table *table, const void *key) {
    if (!table->count) return;
    TableEntry *entries = table->entries;
    uint32_t gap = (uint32_t)(entry_for(table, key) - entries), mask = table->capacity - 1;
    if (!entries[gap].key) return;
    FOR_EACH_PROBE (i, gap + 1, mask) {
        if (!entries[i].key) break;
        if (!probe_may_move_to_gap(hash_of(entries[i].key), i, gap, mask)) continue;
        entries[gap] = entries[i];
        gap = i;
    }
    entries[gap] = (TableEntry){0};
    table->count--;
}

void table_free(Table *table) {
    os_free(table->entries);
    *table = (Table){0};
}
