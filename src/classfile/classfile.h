/* The checked, immutable description of a class file (JVMS 4). It lives in the arena given to the parser and holds
 * nothing that a run changes. Everything in it has passed the format checks of JVMS 4.8. */
#pragma once

#include "base/arena.h"
#include "base/metaspace.h"
#include "base/symbol.h"

enum {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_PROTECTED = 0x0004,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SUPER = 0x0020,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_VARARGS = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_ABSTRACT = 0x0400,
    ACC_STRICT = 0x0800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

/* The major version of each release's class files. */
enum { JAVA_1 = 45, JAVA_4 = 48, JAVA_5, JAVA_6, JAVA_7, JAVA_8, JAVA_9, JAVA_11 = 55, JAVA_12, JAVA_16 = 60, JAVA_17 };

typedef enum {
    CONSTANT_Unusable = 0,
    CONSTANT_Utf8 = 1,
    CONSTANT_Integer = 3,
    CONSTANT_Float = 4,
    CONSTANT_Long = 5,
    CONSTANT_Double = 6,
    CONSTANT_Class = 7,
    CONSTANT_String = 8,
    CONSTANT_Fieldref = 9,
    CONSTANT_Methodref = 10,
    CONSTANT_InterfaceMethodref = 11,
    CONSTANT_NameAndType = 12,
    CONSTANT_MethodHandle = 15,
    CONSTANT_MethodType = 16,
    CONSTANT_Dynamic = 17,
    CONSTANT_InvokeDynamic = 18,
} ConstantTag;

typedef enum {
    REF_getField = 1,
    REF_getStatic,
    REF_putField,
    REF_putStatic,
    REF_invokeVirtual,
    REF_invokeStatic,
    REF_invokeSpecial,
    REF_newInvokeSpecial,
    REF_invokeInterface,
} ReferenceKind;

/* The JDK's annotations that direct the VM. They are recorded only for privileged classes. */
enum {
    ANNOTATION_CALLER_SENSITIVE = 1 << 0,
    ANNOTATION_HIDDEN = 1 << 1,
    ANNOTATION_LAMBDA_FORM = 1 << 2, /* @LambdaForm.Compiled */
    ANNOTATION_FORCE_INLINE = 1 << 3,
    ANNOTATION_DONT_INLINE = 1 << 4,
    ANNOTATION_INTRINSIC_CANDIDATE = 1 << 5,
    ANNOTATION_SCOPED = 1 << 6,
    ANNOTATION_RESERVED_STACK = 1 << 7,
    ANNOTATION_STABLE = 1 << 8,
    ANNOTATION_CONTENDED = 1 << 9,
    ANNOTATION_CHANGES_THREAD = 1 << 10, /* @ChangesCurrentThread */
};

/* One 32-bit word an entry: a symbol's address (Utf8), a number (a long or double fills two entries, low word first),
 * or one or two 16-bit operands in the order of JVMS 4.4, the first in the low half. */
typedef struct {
    const uint8_t *tags;
    const uint32_t *words;
    uint16_t count;
} Constants;

static inline ConstantTag constant_tag(const Constants *c, int index) { /* For any index from 0 up. */
    return index < c->count ? c->tags[index] : CONSTANT_Unusable;
}
static inline uint16_t constant_first(const Constants *c, int index) { return (uint16_t)c->words[index]; }
static inline uint16_t constant_second(const Constants *c, int index) { return (uint16_t)(c->words[index] >> 16); }
static inline Symbol *constant_utf8(const Constants *c, int index) { return meta_pointer(c->words[index]); }
/* The text of a Class, String or MethodType entry. */
static inline Symbol *constant_text(const Constants *c, int index) {
    return constant_utf8(c, constant_first(c, index));
}
static inline uint64_t constant_wide(const Constants *c, int index) {
    return c->words[index] | (uint64_t)c->words[index + 1] << 32;
}
/* The Class entry of a field or method entry; a Class entry itself. */
static inline int class_index_of(const Constants *c, int index) {
    return c->tags[index] == CONSTANT_Class ? index : constant_first(c, index);
}
/* These two serve field, method and dynamic entries, whose second operand is a NameAndType. */
static inline Symbol *constant_member_name(const Constants *c, int index) {
    return constant_utf8(c, constant_first(c, constant_second(c, index)));
}
static inline Symbol *constant_member_descriptor(const Constants *c, int index) {
    return constant_utf8(c, constant_second(c, constant_second(c, index)));
}

/* Attributes that are seldom read stay as checked bytes in the class file's own format, to be decoded on demand. */
typedef MetaRef Attributes;

typedef struct {
    const uint8_t *data; /* NULL if absent. */
    uint32_t length;
} Bytes;

#define KEPT_ATTRIBUTES(X)                \
    X(ConstantValue)                      \
    X(StackMapTable)                      \
    X(Exceptions)                         \
    X(InnerClasses)                       \
    X(EnclosingMethod)                    \
    X(Signature)                          \
    X(SourceFile)                         \
    X(SourceDebugExtension)               \
    X(LineNumberTable)                    \
    X(LocalVariableTable)                 \
    X(RuntimeVisibleAnnotations)          \
    X(RuntimeVisibleParameterAnnotations) \
    X(RuntimeVisibleTypeAnnotations)      \
    X(AnnotationDefault)                  \
    X(MethodParameters)                   \
    X(NestHost)                           \
    X(NestMembers)                        \
    X(PermittedSubclasses)                \
    X(LocalVariableTypeTable)

#define AS_KIND(name) ATTRIBUTE_##name,
typedef enum { KEPT_ATTRIBUTES(AS_KIND) ATTRIBUTE_KINDS } AttributeKind;
#undef AS_KIND

enum { LINE_ENTRY_BYTES = 4, VARIABLE_ENTRY_BYTES = 10 };

/* The attribute's content, after its name and length. Repeated line and variable tables are merged. */
Bytes attribute_find(Attributes attributes, AttributeKind kind);

typedef struct {
    AttributeKind kind;
    Bytes content;
} Attribute;

enum { NOT_CONTENDED = -1, CONTENDED_ALONE = 0 };
/* What @Contended says of a class or a field: one of those, or the index of the constant that names its group. */
int contention_group(const Constants *constants, Attributes attributes);

Attributes attributes_store(Arena *arena, const Attribute *list, int count); /* 0 for none. */

static inline uint16_t read_u16(const uint8_t *p) { return (uint16_t)(p[0] << 8 | p[1]); }
static inline uint32_t read_u32(const uint8_t *p) { return (uint32_t)read_u16(p) << 16 | read_u16(p + 2); }

typedef struct {
    uint16_t start, end, target;
    uint16_t catch_type; /* 0 catches everything. */
} Handler;

/* A Code attribute. */
typedef struct {
    Attributes attributes;
    uint16_t max_stack, max_locals, length, handler_count;
    uint8_t bytes[]; /* The instructions; then, aligned, the handlers. */
} Bytecode;

static inline const Handler *bytecode_handlers(const Bytecode *code) {
    return (const Handler *)(code->bytes + align_up(code->length, _Alignof(Handler)));
}
/* With room for the instructions and the handlers, which the caller fills. */
Bytecode *bytecode_new(Arena *arena, const Bytecode *header);
int bytecode_line(const Bytecode *code, int bci); /* -1 if unknown. */

/* A field, a method or a record component. */
typedef struct {
    uint16_t access, annotations;
    uint16_t name, descriptor; /* Utf8 indices. */
    Attributes attributes;
    MetaRef bytecode; /* A Bytecode, or 0. */
} MemberInfo;

typedef struct {
    uint16_t method_handle, argument_count;
    const uint16_t *arguments;
} BootstrapMethod;

typedef struct ClassFile {
    Constants constants;
    uint64_t content_hash; /* Of the bytes that were parsed. */
    uint16_t major, minor, access, annotations;
    uint16_t this_class, super_class; /* Class indices; super_class is 0 for Object. */
    uint16_t interface_count, field_count, method_count, bootstrap_count, component_count;
    bool is_record; /* Final, a subclass of java.lang.Record, and with a Record attribute. */
    Attributes attributes;
    const uint16_t *interfaces;
    const MemberInfo *fields, *methods, *components;
    const BootstrapMethod *bootstraps;
} ClassFile;

typedef struct {
    bool trusted;        /* Will not be verified: skip the checks of names and descriptors, and drop stack maps. */
    bool is_well_formed; /* These bytes are known to pass those checks. */
    bool relaxed_names;  /* Let names hold any character, as HotSpot does for the platform and application loaders. */
    bool privileged;     /* Record the ANNOTATION_ bits. */
    bool allow_preview;  /* --enable-preview */
    bool keeps_variable_types; /* Only a debugger reads them. */
    const char *name;          /* The expected name, for messages; may be NULL. */
} ParseOptions;

typedef struct {
    const char *exception; /* Such as "java/lang/ClassFormatError". */
    char message[512];
} ClassError;

/* `arena` is in the method area, and the result keeps no pointer into `input`. On failure returns NULL, having
 * released the symbols that it interned. */
const ClassFile *classfile_parse(Arena *arena, Bytes input, const ParseOptions *options, ClassError *error);
void classfile_release_symbols(const ClassFile *file);
