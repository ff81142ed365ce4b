/* What the parts of the class file parser share.
 *
 * The first failure is the one reported. Reading past the end is such a failure, and yields zeros, which the next
 * check refuses: so single reads need no test. */
#pragma once

#include "classfile/classfile.h"

typedef struct {
    const uint8_t *position, *end;
    Arena *arena, *scratch;
    ClassFile file;
    ParseOptions options; /* Its name becomes the class's own once that is known. */
    ClassError *error;
    uint8_t *attribute_rows; /* For each Utf8 that has named an attribute, 1 + its row in the table of them. */
    int bootstraps_needed;   /* By the constant pool. */
    int module_tag;          /* The first tag seen that only module-info may have. */
} Parser;

/* Both record a failure and return false. The second, a ClassFormatError, ends with " in class file NAME". */
bool parser_fail_with(Parser *p, const char *exception, const char *format, ...) PRINTF_LIKE(3, 4);
bool parser_fail(Parser *p, const char *format, ...) PRINTF_LIKE(2, 3);

#define CLASS_FORMAT_ERROR "java/lang/ClassFormatError"
#define REQUIRE(p, condition, ...)                                      \
    do {                                                                \
        if (UNLIKELY(!(condition))) return parser_fail(p, __VA_ARGS__); \
    } while (0)

static inline bool skips_checks(const Parser *p) { return p->options.trusted || p->options.is_well_formed; }

static inline bool parser_is_ok(const Parser *p) { return !p->error->exception; }

/* NULL if there are not so many. */
static inline const uint8_t *take_bytes(Parser *p, size_t count) {
    if (UNLIKELY(count > (size_t)(p->end - p->position))) {
        parser_fail_with(p, CLASS_FORMAT_ERROR, "Truncated class file");
        p->position = p->end;
        return NULL;
    }
    p->position += count;
    return p->position - count;
}
static inline uint8_t take_u8(Parser *p) {
    const uint8_t *bytes = take_bytes(p, 1);
    return bytes ? *bytes : 0;
}
static inline uint16_t take_u16(Parser *p) {
    const uint8_t *bytes = take_bytes(p, 2);
    return bytes ? read_u16(bytes) : 0;
}
static inline uint32_t take_u32(Parser *p) {
    const uint8_t *bytes = take_bytes(p, 4);
    return bytes ? read_u32(bytes) : 0;
}

static inline bool has_tag(const Parser *p, int index, ConstantTag tag) {
    return constant_tag(&p->file.constants, index) == tag;
}
static inline Symbol *utf8_at(const Parser *p, int index) { return constant_utf8(&p->file.constants, index); }
static inline Symbol *text_at(const Parser *p, int index) { return constant_text(&p->file.constants, index); }

/* For finding duplicates among at most `count` non-zero keys. */
typedef struct {
    uint64_t *keys;
    uint32_t mask;
} KeySet;

KeySet key_set_new(Arena *scratch, size_t count);
uint64_t *key_set_place(const KeySet *set, uint64_t key); /* Holds the key, or 0. */
static inline bool key_set_add(KeySet *set, uint64_t key) {
    uint64_t *place = key_set_place(set, key);
    if (*place) return false;
    *place = key;
    return key != 0;
}

/* parse_constants.c. The checks pass everything if they are skipped. */
bool parse_constants(Parser *p);
bool check_field(Parser *p, const Symbol *name, const Symbol *descriptor);
bool check_method(Parser *p, const Symbol *name, const Symbol *descriptor);

/* parse_class.c. Drops unknown bits, and supplies those that old compilers left out. */
bool check_class_access(Parser *p, uint16_t *access);

/* parse_attributes.c. Each reads a count and that many attributes. */
bool parse_class_attributes(Parser *p);
bool parse_field_attributes(Parser *p, MemberInfo *field);
bool parse_method_attributes(Parser *p, MemberInfo *method);

/* parse_annotations.c. The ANNOTATION_ bits in a RuntimeVisibleAnnotations attribute, which may be ill formed. */
uint16_t parse_annotations(const Constants *constants, Bytes content);
