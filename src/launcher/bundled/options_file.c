#include "launcher/bundled/options_file.h"

#include "base/text.h"
#include "launcher/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUNDLE_MARK "$BUNDLE"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void words_add(Words *words, char *word) {
    if (words->count == words->capacity) {
        words->capacity = 2 * words->capacity + 16;
        char **items = reallocarray(words->items, words->capacity, sizeof *items);
        if (!items) fail("out of memory");
        words->items = items;
    }
    words->items[words->count++] = word;
}

static char *expand(const char *line, const char *bundle) {
    char *word;
    size_t length;
    FILE *out = open_memstream(&word, &length);
    if (!out) fail("out of memory");
    while (*line) {
        if (starts_with(line, BUNDLE_MARK)) {
            fputs(bundle, out);
            line += strlen(BUNDLE_MARK);
        } else if (line[0] == '\\' && line[1]) {
            fputc(line[1] == 'n' ? '\n' : line[1] == 'r' ? '\r' : line[1], out);
            line += 2;
        } else {
            fputc(*line++, out);
        }
    }
    if (fclose(out) != 0) fail("out of memory");
    return word;
}

bool options_file_read(const char *path, const char *bundle, Words *options, Words *program) {
    FILE *file = fopen(path, "re");
    if (!file && errno == ENOENT) return false;
    if (!file) fail("cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    for (Words *words = options; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\r\n")] = '\0';
        const char *start = line + (starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
        if (*start)
            words_add(words, expand(start, bundle));
        else
            words = program;
    }
    free(line);
    fclose(file);
    if (!program->count) fail("%s names no program after an empty line.", path);
    return true;
}
