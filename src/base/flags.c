#include "base/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_DEFAULT(type, name, value, ...) .name = value,
static const Flags defaults = {FLAGS(AS_DEFAULT)};
Flags flags = {FLAGS(AS_DEFAULT)};
FlagsGiven flags_given;

#define KIND_Bool FLAG_BOOL, false, 0, 0
#define KIND_Int FLAG_INT, false, INT32_MIN, INT32_MAX
#define KIND_Count FLAG_INT, false, 0, INT32_MAX
#define KIND_Positive FLAG_INT, false, 1, INT32_MAX
#define KIND_Percent FLAG_INT, false, 0, 100
#define KIND_Age FLAG_INT, false, 0, 16
#define KIND_Size FLAG_SIZE, false, 0, 0
#define KIND_Double FLAG_DOUBLE, false, 0, 100
#define KIND_Text FLAG_TEXT, false, 0, 0
#define KIND_Lines FLAG_TEXT, true, 0, 0

/* The rows hold no pointers, so they need no relocation, and a run without flags never touches them. */
typedef struct {
    char name[48], meaning[112];
    FlagKind kind;
    bool adds_lines;
    int32_t least, most;
    uint16_t offset;
} Row;

#define AS_ROW(type, name, value, meaning) {#name, meaning, KIND_##type, offsetof(Flags, name)},
static const Row rows[] = {FLAGS(AS_ROW)};

static bool *given(int index) { return (bool *)&flags_given + index; }

FILE *vm_output(void) { return flags.DisplayVMOutputToStderr ? console_errors() : console_output(); }
int vm_output_descriptor(void) { return flags.DisplayVMOutputToStderr ? STDERR_FILENO : STDOUT_FILENO; }

int flag_count(void) { return COUNT_OF(rows); }

Flag flag_at(int index) {
    const Row *row = &rows[index];
    return (Flag){.name = row->name,
                  .meaning = row->meaning,
                  .kind = row->kind,
                  .adds_lines = row->adds_lines,
                  .least = row->least,
                  .most = row->most,
                  .value = (char *)&flags + row->offset,
                  .default_value = (const char *)&defaults + row->offset,
                  .is_given = *given(index)};
}

int flag_index(const char *name, size_t length) {
    for (int i = 0; i < flag_count(); i++)
        if (strlen(rows[i].name) == length && memcmp(rows[i].name, name, length) == 0) return i;
    return -1;
}

bool parse_size(const char *text, size_t *size) {
    static const char suffixes[] = "kmgt";
    if (!isdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    size_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    const char *suffix = *end ? strchr(suffixes, tolower((unsigned char)*end)) : NULL;
    if (errno || (*end && (!suffix || end[1]))) return false;
    return !__builtin_mul_overflow(number, suffix ? KB << 10 * (suffix - suffixes) : 1, size);
}

static bool parse_int(const Flag *flag, const char *text, int64_t *result) {
    bool is_negative = *text == '-';
    size_t size;
    if (!parse_size(text + is_negative, &size) || size > INT64_MAX) return false;
    int64_t number = is_negative ? -(int64_t)size : (int64_t)size;
    if (number < flag->least || number > flag->most) return false;
    *result = number;
    return true;
}

/* The JDK sets the user's locale, whose point may be a comma. glibc has this one ready, and need not free it. */
static locale_t plain_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

static void format_double(double number, char buffer[FLAG_TEXT_BYTES]) {
    locale_t earlier = uselocale(plain_locale());
    snprintf(buffer, FLAG_TEXT_BYTES, "%f", number);
    uselocale(earlier);
}

static bool parse_double(const Flag *flag, const char *text, double *result) {
    char *end;
    double number = strtod_l(text, &end, plain_locale());
    if (end == text || *end || !(number >= (double)flag->least && number <= (double)flag->most)) return false;
    *result = number;
    return true;
}

bool flag_parse(const Flag *flag, const char *text, void *value) {
    switch (flag->kind) {
    case FLAG_BOOL:
        if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0) return false;
        *(bool *)value = *text == 't';
        return true;
    case FLAG_INT: return parse_int(flag, text, value);
    case FLAG_SIZE: return parse_size(text, value);
    case FLAG_DOUBLE: return parse_double(flag, text, value);
    case FLAG_TEXT: *(const char **)value = text; return true;
    }
    UNREACHABLE();
}

bool flag_set(int index, const char *text) {
    Flag flag = flag_at(index);
    TRY(flag_parse(&flag, text, flag.value));
    *given(index) = true;
    return true;
}

const char *flag_text(const Flag *flag, const void *value, char buffer[FLAG_TEXT_BYTES]) {
    switch (flag->kind) {
    case FLAG_BOOL: return *(const bool *)value ? "true" : "false";
    case FLAG_TEXT: return *(const char *const *)value ? *(const char *const *)value : "";
    case FLAG_INT: snprintf(buffer, FLAG_TEXT_BYTES, "%" PRId64, *(const int64_t *)value); break;
    case FLAG_SIZE: snprintf(buffer, FLAG_TEXT_BYTES, "%zu", *(const size_t *)value); break;
    case FLAG_DOUBLE: format_double(*(const double *)value, buffer); break;
    }
    return buffer;
}

bool flag_has_default_value(const Flag *flag) {
    char now[FLAG_TEXT_BYTES], original[FLAG_TEXT_BYTES];
    return strcmp(flag_text(flag, flag->value, now), flag_text(flag, flag->default_value, original)) == 0;
}
