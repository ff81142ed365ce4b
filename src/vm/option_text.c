/* Options that come as one text: from a file, or from the environment. */
#include "vm/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const char *option_file_read(const char *path, const char **text) {
    FILE *file = fopen(path, "re");
    if (!file) return strerror(errno);
    char *content = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&content, &capacity, '\0', file);
    const char *problem = ferror(file) ? strerror(errno) : NULL;
    if (length > 0 && !content[length - 1]) problem = "it is not text; save it as UTF-8";
    *text = arena_format(&options_arena, "%s", length > 0 ? content : "");
    if (strncmp(*text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) *text += strlen(BYTE_ORDER_MARK);
    free(content);
    fclose(file);
    return problem;
}

bool option_text_split(OptionList *list, const char *text, const char *origin) {
    char *out = arena_allocate(&options_arena, strlen(text) + 1);
    for (;;) {
        while (isspace((unsigned char)*text) || *text == '#') text += *text == '#' ? strcspn(text, "\r\n") : 1;
        if (!*text) return true;
        VECTOR_PUSH(list, out);
        char quote = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                *out++ = *text;
        }
        *out++ = '\0';
        if (quote) return option_refuse("Unmatched quote in %s", origin) == OPTION_TAKEN;
    }
}

bool option_file_split(OptionList *list, const char *path) {
    const char *text, *problem = option_file_read(path, &text);
    if (problem) return option_refuse("Cannot read the options file %s: %s", path, problem) == OPTION_TAKEN;
    return option_text_split(list, text, path);
}
