/* A hash table from non-null pointers (symbols, classes) to pointers. Zero-filled memory is an empty table.
 * Its user does the locking. */
#pragma once

#include "base/base.h"

typedef struct {
    const void *key;
    void *value;
} TableEntry;

typedef struct {
    TableEntry *entries;
    uint32_t count, capacity;
} Table;

void *table_get(const Table *table, const void *key); /* NULL if absent. */
void table_put(Table *table, const void *key, void *value);
void table_remove(Table *table, const void *key);
size_t table_growth_bytes(const Table *table); /* What the next new key would allocate. */
void table_free(Table *table);

/* The body may change values, but may not add or remove. */
#define TABLE_FOR_EACH(table, entry)                                                                   \
    for (TableEntry *entry = (table)->entries; entry != (table)->entries + (table)->capacity; entry++) \
        if (entry->key)
