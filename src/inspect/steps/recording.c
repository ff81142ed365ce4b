#include "inspect/steps/recording.h"

#include "base/table.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Json json;
    char *text;
    size_t length;
} Buffer;

static Buffer steps, entry;
static Table latest; /* From an entry's key to its text. */
static uint32_t count;

static void buffer_open(Buffer *buffer) {
    buffer->json = (Json){.out = open_memstream(&buffer->text, &buffer->length)};
    if (!buffer->json.out) fatal("no memory to record a step");
}

static const void *key_of(char kind, uint32_t number) { return (void *)((uintptr_t)number << 8 | (uint8_t)kind); }

/* `text` is JSON. */
static void write_change(char kind, uint32_t number, const char *text) {
    fprintf(steps.json.out, "%s\"%c%u\":%s", steps.json.needs_comma ? "," : "", kind, number, text);
    steps.json.needs_comma = true;
}

Json *entry_begin(void) {
    buffer_open(&entry);
    json_open(&entry.json, NULL, '{');
    return &entry.json;
}

void entry_end(char kind, uint32_t number) {
    json_close(&entry.json, '}');
    if (fclose(entry.json.out) != 0) fatal("no memory to record a step");
    char *before = table_get(&latest, key_of(kind, number));
    if (!before || strcmp(before, entry.text) != 0) write_change(kind, number, entry.text);
    table_put(&latest, key_of(kind, number), entry.text);
    free(before);
}

void entry_remove(char kind, uint32_t number) {
    char *before = table_get(&latest, key_of(kind, number));
    if (!before) return;
    write_change(kind, number, "null");
    table_remove(&latest, key_of(kind, number));
    free(before);
}

void step_begin(void) {
    if (!count++) buffer_open(&steps);
    json_open(&steps.json, NULL, '{');
    json_open(&steps.json, "changes", '{');
}

Json *step_end_changes(void) {
    json_close(&steps.json, '}');
    return &steps.json;
}

void step_end(void) {
    json_close(&steps.json, '}');
    fflush(steps.json.out);
}

uint32_t step_count(void) { return count; }
size_t recording_bytes(void) { return steps.length; }
void recording_write(FILE *out) { fwrite(steps.text, 1, steps.length, out); }
