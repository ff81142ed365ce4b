#include "inspect/explain/plain_text.h"

#include "inspect/json.h"

#include <stdarg.h>
#include <stdlib.h>

static bool is_surrogate(uint32_t character, uint32_t first) { return character - first < 0x400; }

static void print_character(FILE *out, uint32_t character) {
    if (character < ' ' || (character >= 0x7f && character < 0xa0) || character - 0xd800 < 0x800) {
        fprintf(out, "\\u%04x", character);
        return;
    }
    int continuations = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    fputc((int)((continuations ? 0xff80u >> continuations & 0xff : 0) | character >> 6 * continuations), out);
    while (continuations-- > 0) fputc((int)(0x80 | (character >> 6 * continuations & 0x3f)), out);
}

void print_line(FILE *out, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *line;
    int length = vasprintf(&line, format, values);
    va_end(values);
    if (length < 0) return;
    for (const char *text = line; *text;) {
        uint32_t character = text_next_character(&text);
        const char *after = text;
        uint32_t low = is_surrogate(character, 0xd800) && *after ? text_next_character(&after) : 0;
        if (is_surrogate(low, 0xdc00)) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
            text = after;
        }
        print_character(out, character);
    }
    fputc('\n', out);
    free(line);
}
