/* The ClassFile structure, its fields and its methods (JVMS 4.1, 4.5, 4.6). Messages are those that HotSpot gives. */
#include "base/hash.h"
#include "base/probing.h"
#include "base/release.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "classfile/parser.h"

#include <stdarg.h>
#include <stdio.h>

#define MAGIC 0xcafebabe
#define NEWEST_MAJOR release_class_file_version()
#define PREVIEW_MINOR 65535

#define VISIBILITY (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)
#define CLASS_BITS \
    (ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM)
#define FIELD_BITS (VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM)
#define METHOD_BITS                                                                                                  \
    (VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | \
     ACC_STRICT | ACC_SYNTHETIC)

bool parser_fail_with(Parser *p, const char *exception, const char *format, ...) {
    if (!parser_is_ok(p)) return false;
    p->error->exception = exception;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error->message, sizeof p->error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool parser_fail(Parser *p, const char *format, ...) {
    char problem[sizeof p->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return parser_fail_with(p, CLASS_FORMAT_ERROR, "%s in class file %s", problem, p->options.name);
}

KeySet key_set_new(Arena *scratch, size_t count) {
    uint32_t capacity = 1;
    while (capacity <= count + count / 2) capacity *= 2;
    return (KeySet){ARENA_ARRAY(scratch, uint64_t, capacity), capacity - 1};
}

uint64_t *key_set_place(const KeySet *set, uint64_t key) {
    FOR_EACH_PROBE (i, text_hash((const char *)&key, sizeof key), set->mask)
        if (!set->keys[i] || set->keys[i] == key) return &set->keys[i];
}

static bool parse_version(Parser *p) {
    const uint8_t *header = TRY(take_bytes(p, 8));
    REQUIRE(p, read_u32(header) == MAGIC, "Incompatible magic value %u", read_u32(header));
    int minor = p->file.minor = read_u16(header + 4), major = p->file.major = read_u16(header + 6);
    const char *error = "java/lang/UnsupportedClassVersionError", *name = p->options.name;
    if (major < JAVA_1)
        return parser_fail_with(p, error, "%s (class file version %d.%d) was compiled with an invalid major version",
                                name, major, minor);
    if (major > NEWEST_MAJOR)
        return parser_fail_with(
            p, error,
            "%s has been compiled by a more recent version of the Java Runtime (class file version "
            "%d.%d), this version of the Java Runtime only recognizes class file versions up to %d.0",
            name, major, minor, NEWEST_MAJOR);
    if (major < JAVA_12 || minor == 0) return true;
    if (minor != PREVIEW_MINOR)
        return parser_fail_with(p, error,
                                "%s (class file version %d.%d) was compiled with an invalid non-zero minor version",
                                name, major, minor);
    if (major != NEWEST_MAJOR)
        return parser_fail_with(
            p, error,
            "%s (class file version %d.%d) was compiled with preview features that are unsupported. "
            "This version of the Java Runtime only recognizes preview features for class file "
            "version %d.%d",
            name, major, minor, NEWEST_MAJOR, PREVIEW_MINOR);
    return p->options.allow_preview ||
           parser_fail_with(p, error,
                            "Preview features are not enabled for %s (class file version %d.%d). Try running with "
                            "'--enable-preview'",
                            name, major, minor);
}

/* The bits that mean something since a version, or until one. */
static int since(const Parser *p, int version, int bits) { return p->file.major >= version ? bits : 0; }
static int before(const Parser *p, int version, int bits) { return p->file.major < version ? bits : 0; }
static bool has_all(int access, int bits) { return (access & bits) == bits; }
static bool has_several(int bits) { return bits & (bits - 1); }

bool check_class_access(Parser *p, uint16_t *access) {
    if (*access & since(p, JAVA_9, ACC_MODULE))
        return parser_fail_with(p, "java/lang/NoClassDefFoundError",
                                "%s is not a class because access_flag ACC_MODULE is set", p->options.name);
    *access &= CLASS_BITS | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC;
    if (*access & ACC_INTERFACE) *access |= before(p, JAVA_6, ACC_ABSTRACT);
    bool is_legal = *access & ACC_INTERFACE
                        ? *access & ACC_ABSTRACT && !(*access & since(p, JAVA_5, ACC_SUPER | ACC_ENUM))
                        : !(*access & since(p, JAVA_5, ACC_ANNOTATION));
    return skips_checks(p) || (is_legal && !has_all(*access, ACC_ABSTRACT | ACC_FINAL)) ||
           parser_fail_with(p, CLASS_FORMAT_ERROR, "Illegal class modifiers in class %s: 0x%X", p->options.name,
                            *access);
}

static bool field_access_is_legal(const Parser *p, int access) {
    if (has_several(access & VISIBILITY) || has_all(access, ACC_FINAL | ACC_VOLATILE)) return false;
    if (!(p->file.access & ACC_INTERFACE)) return true;
    return has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
           !(access & (ACC_TRANSIENT | since(p, JAVA_5, ACC_ENUM)));
}

static bool method_access_is_legal(const Parser *p, int access, bool is_constructor) {
    int not_with_abstract = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC |
                            since(p, JAVA_5, ACC_SYNCHRONIZED | before(p, JAVA_17, ACC_STRICT));
    if (p->file.access & ACC_INTERFACE) {
        if (p->file.major < JAVA_5)
            return has_all(access, ACC_PUBLIC | ACC_ABSTRACT) && !(access & (ACC_STATIC | ACC_FINAL | ACC_NATIVE));
        if (!(access & VISIBILITY) || !has_all(access, before(p, JAVA_8, ACC_PUBLIC | ACC_ABSTRACT))) return false;
        if (access & (ACC_PROTECTED | ACC_FINAL | ACC_NATIVE | ACC_SYNCHRONIZED)) return false;
    } else if (is_constructor) {
        if (access & (ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT)) return false;
        if (access & since(p, JAVA_5, ACC_BRIDGE)) return false;
    }
    return !has_several(access & VISIBILITY) && !(access & ACC_ABSTRACT && access & not_with_abstract);
}

static bool parse_names(Parser *p) {
    ClassFile *file = &p->file;
    const uint8_t *bytes = TRY(take_bytes(p, 8));
    file->access = read_u16(bytes) & (CLASS_BITS | ACC_MODULE);
    file->this_class = read_u16(bytes + 2);
    file->super_class = read_u16(bytes + 4);
    file->interface_count = read_u16(bytes + 6);
    TRY(check_class_access(p, &file->access));
    REQUIRE(p, !p->module_tag, "Unknown constant tag %d", p->module_tag);
    REQUIRE(p, has_tag(p, file->this_class, CONSTANT_Class), "Invalid this class index %d in constant pool",
            file->this_class);
    REQUIRE(p, text_at(p, file->this_class)->text[0] != '[', "Bad class name");
    p->options.name = text_at(p, file->this_class)->text;

    const Symbol *object = SYMBOL("java/lang/Object");
    REQUIRE(p,
            file->super_class ? has_tag(p, file->super_class, CONSTANT_Class) : text_at(p, file->this_class) == object,
            "Invalid superclass index %d", file->super_class);
    if (!file->super_class) return true;
    REQUIRE(p, text_at(p, file->super_class)->text[0] != '[', "Bad superclass name");
    REQUIRE(p, !(file->access & ACC_INTERFACE) || text_at(p, file->super_class) == object,
            "Interfaces must have java.lang.Object as superclass");
    return true;
}

static bool parse_interfaces(Parser *p) {
    int count = p->file.interface_count;
    REQUIRE(p, !count || p->file.super_class, "java.lang.Object cannot implement an interface");
    const uint8_t *bytes = TRY(take_bytes(p, 2 * (size_t)count));
    uint16_t *interfaces = arena_allocate_aligned(p->arena, 2 * (size_t)count, 2);
    p->file.interfaces = interfaces;
    KeySet seen = key_set_new(p->scratch, count);
    for (int i = 0; i < count; i++) {
        int index = interfaces[i] = read_u16(bytes + 2 * i);
        REQUIRE(p, has_tag(p, index, CONSTANT_Class), "Interface name has bad constant pool index %d", index);
        const Symbol *name = text_at(p, index);
        REQUIRE(p, name->text[0] != '[', "Bad interface name");
        REQUIRE(p, key_set_add(&seen, meta_ref(name)), "Duplicate interface name \"%s\"", name->text);
    }
    return true;
}

static bool parse_field(Parser *p, MemberInfo *field) {
    field->access &= FIELD_BITS;
    if (!skips_checks(p) && !field_access_is_legal(p, field->access))
        return parser_fail_with(p, CLASS_FORMAT_ERROR, "Illegal field modifiers in class %s: 0x%X", p->options.name,
                                field->access);
    REQUIRE(p, has_tag(p, field->name, CONSTANT_Utf8), "Invalid constant pool index %d for field name", field->name);
    REQUIRE(p, has_tag(p, field->descriptor, CONSTANT_Utf8), "Invalid constant pool index %d for field signature",
            field->descriptor);
    return check_field(p, utf8_at(p, field->name), utf8_at(p, field->descriptor)) && parse_field_attributes(p, field);
}

static bool parse_method(Parser *p, MemberInfo *method) {
    REQUIRE(p, has_tag(p, method->name, CONSTANT_Utf8), "Illegal constant pool index %d for method name", method->name);
    REQUIRE(p, has_tag(p, method->descriptor, CONSTANT_Utf8), "Illegal constant pool index %d for method signature",
            method->descriptor);
    const Symbol *name = utf8_at(p, method->name), *descriptor = utf8_at(p, method->descriptor);
    bool is_constructor = name == SYMBOL("<init>");
    if (name == SYMBOL("<clinit>")) {
        REQUIRE(p, method->access & ACC_STATIC || p->file.major < JAVA_7, "Method <clinit> is not static");
        method->access = ACC_STATIC | (method->access & since(p, JAVA_7, before(p, JAVA_17, ACC_STRICT)));
    } else if (!skips_checks(p) && !method_access_is_legal(p, method->access, is_constructor)) {
        return parser_fail_with(p, CLASS_FORMAT_ERROR, "Method %s in class %s has illegal modifiers: 0x%X", name->text,
                                p->options.name, method->access);
    }
    method->access &= METHOD_BITS;
    REQUIRE(p, !is_constructor || !(p->file.access & ACC_INTERFACE), "Interface cannot have a method named <init>");
    TRY(check_method(p, name, descriptor));
    REQUIRE(p,
            skips_checks(p) ||
                descriptor_parameter_slots(descriptor->text) + !(method->access & ACC_STATIC) <= MAX_ARGUMENT_SLOTS,
            "Too many arguments in method signature");
    return parse_method_attributes(p, method);
}

static bool check_distinct(Parser *p, const MemberInfo *members, int count, const char *kind) {
    KeySet seen = key_set_new(p->scratch, count);
    for (int i = 0; i < count; i++) {
        const Symbol *name = utf8_at(p, members[i].name), *descriptor = utf8_at(p, members[i].descriptor);
        REQUIRE(p, key_set_add(&seen, (uint64_t)meta_ref(name) << 32 | meta_ref(descriptor)),
                "Duplicate %s name \"%s\" with signature \"%s\"", kind, name->text, descriptor->text);
    }
    return true;
}

static const MemberInfo *parse_members(Parser *p, uint16_t *count, bool (*parse)(Parser *, MemberInfo *),
                                       const char *kind) {
    *count = take_u16(p);
    MemberInfo *members = arena_allocate_aligned(p->arena, *count * sizeof *members, _Alignof(MemberInfo));
    for (int i = 0; i < *count; i++) {
        const uint8_t *bytes = TRY(take_bytes(p, 6));
        members[i] =
            (MemberInfo){.access = read_u16(bytes), .name = read_u16(bytes + 2), .descriptor = read_u16(bytes + 4)};
        TRY(parse(p, &members[i]));
    }
    return skips_checks(p) || check_distinct(p, members, *count, kind) ? members : NULL;
}

static bool parse_class(Parser *p) {
    TRY(parse_version(p) && parse_constants(p) && parse_names(p) && parse_interfaces(p));
    p->attribute_rows = arena_allocate(p->scratch, p->file.constants.count);
    p->file.fields = TRY(parse_members(p, &p->file.field_count, parse_field, "field"));
    p->file.methods = TRY(parse_members(p, &p->file.method_count, parse_method, "method"));
    TRY(parse_class_attributes(p));
    return p->position == p->end ||
           parser_fail_with(p, CLASS_FORMAT_ERROR, "Extra bytes at the end of class file %s", p->options.name);
}

const ClassFile *classfile_parse(Arena *arena, Bytes input, const ParseOptions *options, ClassError *error) {
    SCRATCH_ARENA(scratch);
    Parser p = {.position = input.data, .arena = arena, .scratch = &scratch, .options = *options, .error = error};
    p.end = input.length ? input.data + input.length : input.data;
    if (!options->name) p.options.name = "<Unknown>";
    error->exception = NULL;
    p.file.content_hash = hash_content(0, input.data, input.length);
    if (parse_class(&p)) return arena_copy(arena, &p.file, sizeof p.file);
    classfile_release_symbols(&p.file);
    return NULL;
}
