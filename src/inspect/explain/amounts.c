#include "inspect/explain/report.h"

#include <stdlib.h>
#include <string.h>

void amounts_add(Arena *arena, Amounts *amounts, const char *name, size_t bytes, size_t count) {
    for (Amount *amount = amounts->items; amount != amounts->items + amounts->count; amount++) {
        if (amount->name != name && strcmp(amount->name, name) != 0) continue;
        amount->bytes += bytes;
        amount->count += count;
        return;
    }
    VECTOR_PUSH_IN(arena, amounts, ((Amount){name, bytes, count}));
}

static int larger_first(const void *first, const void *second) {
    const Amount *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

void amounts_keep_largest(Amounts *amounts, uint32_t most) {
    if (amounts->count) qsort(amounts->items, amounts->count, sizeof(Amount), larger_first);
    amounts->count = MIN(amounts->count, most);
}

/* Whole numbers only: the program may have set a locale with another decimal mark. */
const char *size_text(Arena *arena, size_t bytes) {
    if (bytes < KB) return arena_format(arena, "%zu B", bytes);
    if (bytes < MB) return arena_format(arena, "%zu KB", bytes / KB);
    if (bytes >= GB) {
        size_t hundredths = (bytes / KB * 100 + MB / 2) / MB;
        return arena_format(arena, "%zu.%02zu GB", hundredths / 100, hundredths % 100);
    }
    size_t tenths = (bytes * 10 + MB / 2) / MB;
    return arena_format(arena, "%zu.%zu MB", tenths / 10, tenths % 10);
}
