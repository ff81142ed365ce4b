/* Annotations (JVMS 4.7.16) are the class library's to check. The VM only looks for those that direct it. */
#include "classfile/parser.h"

#include <string.h>

#define DEEPEST_NESTING 64
#define VM_ANNOTATION(name) "Ljdk/internal/vm/annotation/" name ";"

static uint16_t bit_of(const Symbol *type) {
#define ROW(descriptor, bit) \
    { descriptor, sizeof(descriptor) - 1, bit }
    static const struct {
        char descriptor[52];
        uint16_t length, bit;
    } known[] = {
        ROW("Ljdk/internal/reflect/CallerSensitive;", ANNOTATION_CALLER_SENSITIVE),
        ROW("Ljava/lang/invoke/LambdaForm$Compiled;", ANNOTATION_LAMBDA_FORM),
        ROW("Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", ANNOTATION_SCOPED),
        ROW(VM_ANNOTATION("Hidden"), ANNOTATION_HIDDEN),
        ROW(VM_ANNOTATION("ForceInline"), ANNOTATION_FORCE_INLINE),
        ROW(VM_ANNOTATION("DontInline"), ANNOTATION_DONT_INLINE),
        ROW(VM_ANNOTATION("IntrinsicCandidate"), ANNOTATION_INTRINSIC_CANDIDATE),
        ROW(VM_ANNOTATION("ReservedStackAccess"), ANNOTATION_RESERVED_STACK),
        ROW(VM_ANNOTATION("ChangesCurrentThread"), ANNOTATION_CHANGES_THREAD),
        ROW(VM_ANNOTATION("Stable"), ANNOTATION_STABLE),
        ROW(VM_ANNOTATION("Contended"), ANNOTATION_CONTENDED),
    };
#undef ROW
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].length == type->length && memcmp(known[i].descriptor, type->text, type->length) == 0)
            return known[i].bit;
    return 0;
}

/* Skips a count and that many values, each after a name if `are_named`. Returns where they end, or SIZE_MAX. */
static size_t skip_values(Bytes content, size_t at, bool are_named, int depth) {
    if (at + 2 > content.length || depth > DEEPEST_NESTING) return SIZE_MAX;
    int count = read_u16(content.data + at);
    for (at += 2; count > 0; count--) {
        at += are_named ? 2 : 0;
        if (at >= content.length) return SIZE_MAX;
        switch (content.data[at++]) {
        case '@': at = skip_values(content, at + 2, true, depth + 1); break;
        case '[': at = skip_values(content, at, false, depth + 1); break;
        case 'e': at += 4; break;
        default: at += 2; break;
        }
        if (at > content.length) return SIZE_MAX;
    }
    return at;
}

/* Returns the bits of all the annotations. `*place` gets the offset of the one that has `sought` as its bit. */
static uint16_t scan(const Constants *constants, Bytes content, uint16_t sought, size_t *place) {
    uint16_t bits = 0;
    size_t at = 2;
    for (int count = content.length >= 2 ? read_u16(content.data) : 0; count > 0; count--) {
        size_t next = skip_values(content, at + 2, true, 0);
        if (next == SIZE_MAX) break;
        int type = read_u16(content.data + at);
        uint16_t bit = constant_tag(constants, type) == CONSTANT_Utf8 ? bit_of(constant_utf8(constants, type)) : 0;
        if (bit & sought) *place = at;
        bits |= bit;
        at = next;
    }
    return bits;
}

uint16_t parse_annotations(const Constants *constants, Bytes content) {
    return scan(constants, content, 0, &(size_t){0});
}

int contention_group(const Constants *constants, Attributes attributes) {
    enum { COUNT_AT = 2, TAG_AT = 6, VALUE_AT = 7 }; /* In an annotation whose first element is a constant. */
    Bytes content = attribute_find(attributes, ATTRIBUTE_RuntimeVisibleAnnotations);
    size_t at = 0;
    if (!(scan(constants, content, ANNOTATION_CONTENDED, &at) & ANNOTATION_CONTENDED)) return NOT_CONTENDED;
    const uint8_t *annotation = content.data + at;
    if (read_u16(annotation + COUNT_AT) != 1 || annotation[TAG_AT] != 's') return CONTENDED_ALONE;
    int name = read_u16(annotation + VALUE_AT);
    return constant_tag(constants, name) == CONSTANT_Utf8 && constant_utf8(constants, name)->length ? name
                                                                                                    : CONTENDED_ALONE;
}
