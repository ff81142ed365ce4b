#include "inspect/plain_text.h"

#include "base/utf8.h"
#include "inspect/json.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define ESCAPE_BYTES 6 /* No character takes more. */

static bool is_surrogate(uint32_t character, uint32_t first) { return character - first < 0x400; }

static uint32_t next_character(const char **text) {
    uint32_t character = text_next_character(text);
    const char *after = *text;
    uint32_t low = is_surrogate(character, 0xd800) && *after ? text_next_character(&after) : 0;
    if (!is_surrogate(low, 0xdc00)) return character;
    *text = after;
    return FIRST_SUPPLEMENTARY + ((character & 0x3ff) << 10 | (low & 0x3ff));
}

/* The control characters of ASCII and Latin-1, Unicode's separators of lines and paragraphs, and the characters that
 * change the direction of text. */
static bool is_control(uint32_t character) {
    return character < ' ' || character - 0x7f < 0x21 || character == 0x61c || character - 0x200e < 2 ||
           character - 0x2028 < 7 || character - 0x2066 < 4;
}

/* Returns its length. A terminator may follow it. */
static size_t put_character(char *to, uint32_t character) {
    if (is_control(character) || character - 0xd800 < 0x800)
        return (size_t)snprintf(to, ESCAPE_BYTES + 1, "\\u%04x", character);
    return (size_t)utf8_put(to, character);
}

const char *plain_text(Arena *scratch, const char *text) {
    const char *odd = text;
    while (*odd >= ' ' && *odd <= '~') odd++;
    if (!*odd) return text;
    char *result = arena_allocate(scratch, strlen(text) * ESCAPE_BYTES + 1);
    for (char *to = result; *text;) to += put_character(to, next_character(&text));
    return result;
}

void plain_text_print(FILE *out, const char *text) {
    char shown[ESCAPE_BYTES + 1];
    while (*text) fwrite(shown, 1, put_character(shown, next_character(&text)), out);
}

void print_line(FILE *out, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *line;
    int length = vasprintf(&line, format, values);
    va_end(values);
    if (length < 0) return;
    plain_text_print(out, line);
    fputc('\n', out);
    free(line);
}
