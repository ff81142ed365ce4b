#include "inspect/json.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffd

uint32_t text_next_character(const char **text) {
    uint32_t character = utf8_next(text, NULL);
    return character == UTF8_MALFORMED ? REPLACEMENT_CHARACTER : character;
}

static void write_text(FILE *out, const char *text) {
    fputc('"', out);
    while (*text) {
        uint32_t character = text_next_character(&text);
        if (character > 0xffff)
            fprintf(out, "\\u%04x\\u%04x", 0xd7c0 + (character >> 10), 0xdc00 + (character & 0x3ff));
        else if (character < ' ' || character > '~' || strchr("\"\\<", (int)character))
            fprintf(out, "\\u%04x", character);
        else
            fputc((int)character, out);
    }
    fputc('"', out);
}

static void begin_value(Json *json, const char *key) {
    if (json->needs_comma) fputc(',', json->out);
    json->needs_comma = true;
    if (!key) return;
    write_text(json->out, key);
    fputc(':', json->out);
}

void json_open(Json *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->out);
    json->needs_comma = false;
}

void json_close(Json *json, char bracket) {
    fputc(bracket, json->out);
    json->needs_comma = true;
}

void json_text(Json *json, const char *key, const char *text) {
    begin_value(json, key);
    if (text)
        write_text(json->out, text);
    else
        fputs("null", json->out);
}

void json_number(Json *json, const char *key, int64_t number) {
    begin_value(json, key);
    fprintf(json->out, "%" PRId64, number);
}

/* %f would follow the program's locale. */
void json_decimal(Json *json, const char *key, double number) {
    begin_value(json, key);
    int64_t thousandths = (int64_t)(number * 1000);
    fprintf(json->out, "%" PRId64 ".%03" PRId64, thousandths / 1000, thousandths % 1000);
}

void json_bool(Json *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}
