#include "base/text_stream.h"

#include "base/ledger.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BYTES (4 * KB)
#define UNREFUSED_BYTES (256 * KB) /* A process at its limit is one whose reports are wanted. */
#define CUT_NOTICE "\n[The rest is left out: the process has reached its memory limit.]\n"

static bool has_room(const GatheredText *gathered, size_t bytes) {
    if (gathered->length >= UNREFUSED_BYTES) return ledger_take(bytes, LINE_OPTIONAL);
    ledger_note(bytes);
    return true;
}

/* It always leaves room for the notice. */
static bool make_room(GatheredText *gathered, size_t bytes) {
    size_t needed = gathered->length + bytes + sizeof CUT_NOTICE;
    if (needed > gathered->capacity) {
        TRY(has_room(gathered, gathered->length)); /* realloc may make a copy. */
        gathered->text = TRY(realloc(gathered->text, 2 * needed));
        gathered->capacity = 2 * needed;
    }
    return has_room(gathered, bytes);
}

static void append(GatheredText *gathered, const char *text, size_t bytes) {
    memcpy(gathered->text + gathered->length, text, bytes);
    gathered->length += bytes;
    gathered->text[gathered->length] = '\0';
}

static ssize_t gather(void *cookie, const char *text, size_t bytes) {
    GatheredText *gathered = cookie;
    if (gathered->is_cut) return (ssize_t)bytes;
    gathered->is_cut = !make_room(gathered, bytes);
    if (gathered->is_cut)
        append(gathered, CUT_NOTICE, strlen(CUT_NOTICE));
    else
        append(gathered, text, bytes);
    return (ssize_t)bytes;
}

FILE *text_stream_open(GatheredText *gathered) {
    *gathered = (GatheredText){.text = calloc(1, FIRST_BYTES), .capacity = FIRST_BYTES};
    FILE *out = gathered->text ? fopencookie(gathered, "w", (cookie_io_functions_t){.write = gather}) : NULL;
    if (!out) {
        free(gathered->text);
        gathered->text = NULL;
    }
    return out;
}
