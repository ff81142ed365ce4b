/* The constant pool (JVMS 4.4). */
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "classfile/parser.h"

#include <string.h>

enum { CONSTANT_Module = 19, CONSTANT_Package = 20 };

static bool checks_names(const Parser *p) { return !skips_checks(p) && !p->options.relaxed_names; }

static bool illegal_name(Parser *p, const char *kind, const Symbol *name) {
    return parser_fail_with(p, CLASS_FORMAT_ERROR, "Illegal %s name \"%s\" in class %s", kind, name->text,
                            p->options.name);
}

static bool has_illegal_class_name(const char *descriptor) {
    for (const char *letter = strchr(descriptor, 'L'); letter;) {
        const char *name = letter + 1, *end = strchr(name, ';');
        if (!end) break;
        if (*name == '[' || !class_name_is_valid(name, (size_t)(end - name))) return true;
        letter = strchr(end, 'L');
    }
    return false;
}

static bool illegal_descriptor(Parser *p, const char *kind, const char *name, const Symbol *descriptor) {
    REQUIRE(p, !has_illegal_class_name(descriptor->text),
            "Class name is empty or contains illegal character in descriptor");
    return parser_fail_with(p, CLASS_FORMAT_ERROR, "%s \"%s\" in class %s has illegal signature \"%s\"", kind, name,
                            p->options.name, descriptor->text);
}

bool check_field(Parser *p, const Symbol *name, const Symbol *descriptor) {
    if (skips_checks(p)) return true;
    if (checks_names(p) && !field_name_is_valid(name->text, name->length)) return illegal_name(p, "field", name);
    return field_descriptor_is_valid(descriptor->text, descriptor->length) ||
           illegal_descriptor(p, "Field", name->text, descriptor);
}

bool check_method(Parser *p, const Symbol *name, const Symbol *descriptor) {
    if (skips_checks(p)) return true;
    if (checks_names(p) && !method_name_is_valid(name->text, name->length)) return illegal_name(p, "method", name);
    bool is_valid = method_descriptor_check(descriptor->text, descriptor->length) >= 0;
    if (is_valid && name->text[0] == '<') {
        bool takes_nothing = p->file.major >= JAVA_7 && strcmp(name->text, "<clinit>") == 0;
        is_valid = *descriptor_result(descriptor->text) == 'V' && (!takes_nothing || descriptor->text[1] == ')');
    }
    return is_valid || illegal_descriptor(p, "Method", name->text, descriptor);
}

typedef struct {
    SymbolRequest requests[32];
    int count;
} PendingTexts;

static void intern_pending(PendingTexts *pending) {
    symbol_intern_all(pending->requests, pending->count);
    pending->count = 0;
}

static bool read_utf8(Parser *p, PendingTexts *pending, uint32_t *word) {
    uint16_t length = take_u16(p);
    const uint8_t *text = TRY(take_bytes(p, length));
    REQUIRE(p, skips_checks(p) || utf8_is_valid(text, length, p->file.major < JAVA_4),
            "Illegal UTF8 string in constant pool");
    pending->requests[pending->count++] = (SymbolRequest){.text = (const char *)text, .length = length, .result = word};
    if (pending->count == COUNT_OF(pending->requests)) intern_pending(pending);
    return true;
}

static int first_version_with(int tag) {
    if (tag == CONSTANT_Dynamic) return JAVA_11;
    return tag == CONSTANT_MethodHandle || tag == CONSTANT_MethodType || tag == CONSTANT_InvokeDynamic ? JAVA_7 : 0;
}

/* An entry gets its tag once it is whole, so that a failure releases exactly the symbols that were made. */
static bool read_entries(Parser *p, PendingTexts *pending, uint8_t *tags, uint32_t *words, int count) {
    for (int i = 1; i < count; i++) {
        int tag = take_u8(p);
        REQUIRE(p, p->file.major >= first_version_with(tag), "Class file version does not support constant tag %d",
                tag);
        switch (tag) {
        case CONSTANT_Utf8: TRY(read_utf8(p, pending, &words[i])); break;
        case CONSTANT_Integer:
        case CONSTANT_Float: words[i] = take_u32(p); break;
        case CONSTANT_Long:
        case CONSTANT_Double:
            REQUIRE(p, i + 1 < count, "Invalid constant pool entry %d", i);
            words[i + 1] = take_u32(p);
            words[i] = take_u32(p);
            break;
        case CONSTANT_Class:
        case CONSTANT_String:
        case CONSTANT_MethodType: words[i] = take_u16(p); break;
        case CONSTANT_Fieldref:
        case CONSTANT_Methodref:
        case CONSTANT_InterfaceMethodref:
        case CONSTANT_NameAndType:
        case CONSTANT_Dynamic:
        case CONSTANT_InvokeDynamic:
        case CONSTANT_MethodHandle:
            words[i] = tag == CONSTANT_MethodHandle ? take_u8(p) : take_u16(p);
            words[i] |= (uint32_t)take_u16(p) << 16;
            break;
        default:
            REQUIRE(p, (tag == CONSTANT_Module || tag == CONSTANT_Package) && p->file.major >= JAVA_9,
                    "Unknown constant tag %d", tag);
            if (!p->module_tag) p->module_tag = tag;
            take_u16(p);
            continue;
        }
        tags[i] = (uint8_t)tag;
        i += tag == CONSTANT_Long || tag == CONSTANT_Double;
    }
    return parser_is_ok(p);
}

static bool check_operand(Parser *p, int operand, ConstantTag tag) {
    REQUIRE(p, has_tag(p, operand, tag), "Invalid constant pool index %d", operand);
    return true;
}

static bool check_handle_operands(Parser *p, int index, int kind, int member) {
    ConstantTag tag = constant_tag(&p->file.constants, member);
    REQUIRE(p, member > 0 && member < p->file.constants.count, "Invalid constant pool index %d", member);
    REQUIRE(p, kind >= REF_getField && kind <= REF_invokeInterface, "Bad method handle kind at constant pool index %d",
            index);
    const char *wanted = "a method";
    bool fits = tag == CONSTANT_Methodref;
    if (kind <= REF_putStatic) {
        wanted = "a field";
        fits = tag == CONSTANT_Fieldref;
    } else if (kind == REF_invokeInterface) {
        wanted = "an interface method";
        fits = tag == CONSTANT_InterfaceMethodref;
    } else if (kind == REF_invokeStatic || kind == REF_invokeSpecial) {
        fits |= tag == CONSTANT_InterfaceMethodref && p->file.major >= JAVA_8;
    }
    return fits || parser_fail_with(p, CLASS_FORMAT_ERROR, "Invalid constant pool index %d in class file %s (not %s)",
                                    member, p->options.name, wanted);
}

static bool check_operands(Parser *p, int index) {
    int first = constant_first(&p->file.constants, index), second = constant_second(&p->file.constants, index);
    switch (p->file.constants.tags[index]) {
    case CONSTANT_Class:
    case CONSTANT_String:
    case CONSTANT_MethodType: return check_operand(p, first, CONSTANT_Utf8);
    case CONSTANT_Fieldref:
    case CONSTANT_Methodref:
    case CONSTANT_InterfaceMethodref:
        return check_operand(p, first, CONSTANT_Class) && check_operand(p, second, CONSTANT_NameAndType);
    case CONSTANT_NameAndType: return check_operand(p, first, CONSTANT_Utf8) && check_operand(p, second, CONSTANT_Utf8);
    case CONSTANT_Dynamic:
    case CONSTANT_InvokeDynamic:
        p->bootstraps_needed = MAX(p->bootstraps_needed, first + 1);
        return check_operand(p, second, CONSTANT_NameAndType);
    case CONSTANT_MethodHandle: return check_handle_operands(p, index, first, second);
    default: return true;
    }
}

static bool check_name_and_type(Parser *p, int name_index, int descriptor_index) {
    const Symbol *name = utf8_at(p, name_index), *descriptor = utf8_at(p, descriptor_index);
    if (!name->length || !descriptor->length)
        return parser_fail_with(p, CLASS_FORMAT_ERROR, "Illegal zero length constant pool entry at %d in class %s",
                                descriptor->length ? name_index : descriptor_index, p->options.name);
    return descriptor->text[0] == '(' ? check_method(p, name, descriptor) : check_field(p, name, descriptor);
}

/* Its NameAndType is checked on its own, as whichever kind the descriptor suggests. */
static bool check_member(Parser *p, int index, bool is_method) {
    const Constants *constants = &p->file.constants;
    const Symbol *name = constant_member_name(constants, index);
    const Symbol *descriptor = constant_member_descriptor(constants, index);
    if ((descriptor->text[0] == '(') != is_method)
        return illegal_descriptor(p, is_method ? "Method" : "Field", name->text, descriptor);
    REQUIRE(p, !has_tag(p, index, CONSTANT_Methodref) || name->text[0] != '<' || strcmp(name->text, "<init>") == 0,
            "Bad method name at constant pool index %d", constant_first(constants, constant_second(constants, index)));
    return true;
}

static bool check_handle_name(Parser *p, int kind, int member) {
    if (kind <= REF_putStatic) return true;
    int name = constant_first(&p->file.constants, constant_second(&p->file.constants, member));
    bool constructs = kind == REF_newInvokeSpecial;
    REQUIRE(p, constructs == (strcmp(utf8_at(p, name)->text, "<init>") == 0), "Bad %s name at constant pool index %d",
            constructs ? "constructor" : "method", name);
    return true;
}

static bool check_texts(Parser *p, int index) {
    int first = constant_first(&p->file.constants, index), second = constant_second(&p->file.constants, index);
    switch (p->file.constants.tags[index]) {
    case CONSTANT_Class: {
        const Symbol *name = utf8_at(p, first);
        bool is_exempt = !checks_names(p) && name->length && name->text[0] != '[';
        REQUIRE(p, is_exempt || class_name_is_valid(name->text, name->length), "Illegal class name \"%s\"", name->text);
        return true;
    }
    case CONSTANT_NameAndType: return check_name_and_type(p, first, second);
    case CONSTANT_Fieldref:
    case CONSTANT_Dynamic: return check_member(p, index, false);
    case CONSTANT_Methodref:
    case CONSTANT_InterfaceMethodref:
    case CONSTANT_InvokeDynamic: return check_member(p, index, true);
    case CONSTANT_MethodHandle: return check_handle_name(p, first, second);
    case CONSTANT_MethodType: {
        const Symbol *descriptor = utf8_at(p, first);
        return method_descriptor_check(descriptor->text, descriptor->length) >= 0 ||
               illegal_descriptor(p, "Method", "", descriptor);
    }
    default: return true;
    }
}

bool parse_constants(Parser *p) {
    uint16_t count = take_u16(p);
    REQUIRE(p, count >= 1, "Illegal constant pool size %d", count);
    uint32_t *words = arena_allocate_aligned(p->arena, count * (sizeof *words + 1), sizeof *words);
    uint8_t *tags = (uint8_t *)(words + count);
    p->file.constants = (Constants){tags, words, count};
    PendingTexts pending = {0};
    bool is_read = read_entries(p, &pending, tags, words, count);
    intern_pending(&pending);
    if (!is_read || p->module_tag) return is_read;
    for (int i = 1; i < count; i++) TRY(check_operands(p, i));
    for (int i = 1; i < count && !skips_checks(p); i++) TRY(check_texts(p, i));
    return true;
}

void classfile_release_symbols(const ClassFile *file) {
    symbol_batch_begin();
    for (int i = 1; i < file->constants.count; i++)
        if (file->constants.tags[i] == CONSTANT_Utf8) symbol_batch_release(constant_utf8(&file->constants, i));
    symbol_batch_end();
}
