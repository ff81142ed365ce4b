/* Class files made to order: `class Subject extends other.Parent`, with a fixed constant pool, an int field and one
 * method. A made-up hierarchy answers the verifier's questions about them. */
#pragma once

#include "classfile/descriptor.h"
#include "classfile/flow.h"
#include "classfile/stack_effect.h"
#include "classfile/verifier.h"

#include <string.h>

#define BYTES(...) ((Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})
#define U16(value) (uint8_t)((value) >> 8), (uint8_t)(value)
#define U32(value) U16((value) >> 16), U16(value)

/*    constant  name */
#define SUBJECT_CLASSES(X)              \
    X(SUBJECT, "Subject")               \
    X(PARENT, "other/Parent")           \
    X(SIBLING, "Sibling")               \
    X(FACE, "Face")                     \
    X(MISSING, "Missing")               \
    X(OBJECT, "java/lang/Object")       \
    X(STRING, "java/lang/String")       \
    X(THROWABLE, "java/lang/Throwable") \
    X(INT_GRID, "[[I")

/*    constant  tag  holder  name  descriptor */
#define SUBJECT_MEMBERS(X)                                                     \
    X(OWN_FIELD, Fieldref, SUBJECT, "count", "I")                              \
    X(NEXT_FIELD, Fieldref, SUBJECT, "next", "LSubject;")                      \
    X(PROTECTED_FIELD, Fieldref, PARENT, "guarded", "J")                       \
    X(PARENT_INIT, Methodref, PARENT, "<init>", "()V")                         \
    X(PROTECTED_INIT, Methodref, PARENT, "<init>", "(J)V")                     \
    X(STRING_INIT, Methodref, STRING, "<init>", "()V")                         \
    X(CLONE, Methodref, OBJECT, "clone", "()Ljava/lang/Object;")               \
    X(LENGTH, Methodref, STRING, "length", "()I")                              \
    X(MIX, Methodref, SUBJECT, "mix", "(JLjava/lang/String;[I)Lother/Parent;") \
    X(FACE_METHOD, InterfaceMethodref, FACE, "show", "(D)V")

#define AS_CONSTANT(constant, ...) constant,
enum {
    NO_CONSTANT,
    SUBJECT_CLASSES(AS_CONSTANT) SUBJECT_MEMBERS(AS_CONSTANT) AN_INT,
    A_LONG,
    FIRST_SPARE = A_LONG + 2
};
#undef AS_CONSTANT

typedef struct {
    int major;                     /* 0 for Java 17. */
    const char *name, *descriptor; /* NULL for a static m; "()V". */
    int max_stack, max_locals;     /* 0 for 8. */
    Bytes code, handlers, frames, lines;
} Subject;

typedef struct {
    uint8_t bytes[192 * KB];
    uint32_t length;
} Buffer;

static inline void buffer_put(Buffer *buffer, Bytes bytes) {
    ASSERT(bytes.length <= sizeof buffer->bytes - buffer->length);
    if (bytes.length) memcpy(buffer->bytes + buffer->length, bytes.data, bytes.length);
    buffer->length += bytes.length;
}
#define PUT(buffer, ...) buffer_put(buffer, BYTES(__VA_ARGS__))

static inline Bytes buffer_bytes(const Buffer *buffer) { return (Bytes){buffer->bytes, buffer->length}; }

/* The constants that follow the fixed ones. */
typedef struct {
    Buffer entries;
    int next;
} SparePool;

static inline int pool_text(SparePool *pool, const char *text) {
    uint32_t length = (uint32_t)strlen(text);
    PUT(&pool->entries, CONSTANT_Utf8, U16(length));
    buffer_put(&pool->entries, (Bytes){(const uint8_t *)text, length});
    return pool->next++;
}

static inline void put_text(Buffer *out, SparePool *pool, const char *text) {
    int index = pool_text(pool, text);
    PUT(out, U16(index));
}

static inline void put_member(Buffer *out, SparePool *pool, int tag, int holder, const char *name, const char *type) {
    int name_index = pool_text(pool, name), type_index = pool_text(pool, type), pair = pool->next++;
    PUT(&pool->entries, CONSTANT_NameAndType, U16(name_index), U16(type_index));
    PUT(out, tag, U16(holder), U16(pair));
}

static inline void put_attribute(Buffer *out, SparePool *pool, const char *name, Bytes content) {
    put_text(out, pool, name);
    PUT(out, U32(content.length));
    buffer_put(out, content);
}

static inline void put_method(Buffer *out, SparePool *pool, const Subject *subject) {
    static Buffer code;
    code.length = 0;
    PUT(&code, U16(subject->max_stack ?: 8), U16(subject->max_locals ?: 8), U32(subject->code.length));
    buffer_put(&code, subject->code);
    PUT(&code, U16(subject->handlers.length / sizeof(Handler)));
    buffer_put(&code, subject->handlers);
    PUT(&code, U16(1 + !!subject->lines.length));
    put_attribute(&code, pool, "StackMapTable", subject->frames);
    if (subject->lines.length) put_attribute(&code, pool, "LineNumberTable", subject->lines);

    PUT(out, U16(subject->name ? 0 : ACC_STATIC));
    put_text(out, pool, subject->name ?: "m");
    put_text(out, pool, subject->descriptor ?: "()V");
    PUT(out, U16(1));
    put_attribute(out, pool, "Code", buffer_bytes(&code));
}

/* The result lasts until the next call. */
static inline Buffer *subject_write(const Subject *subject) {
    static SparePool pool;
    static Buffer file, fixed, body;
    pool.entries.length = file.length = fixed.length = body.length = 0;
    pool.next = FIRST_SPARE;
#define AS_CLASS(constant, name) PUT(&fixed, CONSTANT_Class), put_text(&fixed, &pool, name);
#define AS_MEMBER(constant, tag, ...) put_member(&fixed, &pool, CONSTANT_##tag, __VA_ARGS__);
    SUBJECT_CLASSES(AS_CLASS)
    SUBJECT_MEMBERS(AS_MEMBER)
#undef AS_CLASS
#undef AS_MEMBER
    PUT(&fixed, CONSTANT_Integer, U32(7), CONSTANT_Long, U32(0), U32(7));

    PUT(&body, U16(ACC_SUPER), U16(SUBJECT), U16(PARENT), U16(0), U16(1), U16(0));
    put_text(&body, &pool, "count");
    put_text(&body, &pool, "I");
    PUT(&body, U16(0), U16(1));
    put_method(&body, &pool, subject);
    PUT(&body, U16(0));

    PUT(&file, U32(0xcafebabe), U16(0), U16(subject->major ?: JAVA_17), U16(pool.next));
    buffer_put(&file, buffer_bytes(&fixed));
    buffer_put(&file, buffer_bytes(&pool.entries));
    buffer_put(&file, buffer_bytes(&body));
    return &file;
}

struct Class {
    const char *name;
    const Class *super;
    bool is_interface;
};

/* Every name but Missing that is not listed stands for one more exception class. */
static inline const Class *made_up_load(UNUSED VerifierHost *host, const char *name, size_t length) {
    static const Class classes[] = {
        {"java/lang/Object", NULL, false},
        {"other/Parent", &classes[0], false},
        {"Subject", &classes[1], false},
        {"Sibling", &classes[1], false},
        {"Face", &classes[0], true},
        {"java/lang/String", &classes[0], false},
        {"java/lang/Throwable", &classes[0], false},
        {"Missing", NULL, false},
    };
    static const Class other = {"Other", &classes[6], false};
    for (const Class *type = classes; type < classes + COUNT_OF(classes); type++)
        if (strlen(type->name) == length && memcmp(type->name, name, length) == 0)
            return type == classes || type->super ? type : NULL;
    return &other;
}

static inline bool test_class_is_interface(const Class *type) { return type->is_interface; }

static inline bool test_class_is_subclass(const Class *type, const Class *super) {
    while (type && type != super) type = type->super;
    return type;
}

static inline bool made_up_is_protected(UNUSED VerifierHost *host, const Symbol *holder, const Symbol *name,
                                        const Symbol *descriptor) {
    return holder == SYMBOL("other/Parent") ? strchr(descriptor->text, 'J') != NULL
                                            : holder == SYMBOL("java/lang/Object") && name == SYMBOL("clone");
}

static inline VerifierHost made_up_host(const ClassFile *file) {
    return (VerifierHost){made_up_load, test_class_is_interface, test_class_is_subclass, made_up_is_protected,
                          constant_text(&file->constants, file->this_class)};
}

/* Each instruction that control can reach finds its operands, and a load finds the kind of local that it expects. */
static inline void check_frame_maps(const Constants *constants, const MemberInfo *method, const Bytecode *code) {
    SCRATCH_ARENA(scratch);
    const FrameMaps *maps = frame_maps_compute(&scratch, constants, method, code);
    uint64_t *bits = ARENA_ARRAY(&scratch, uint64_t, (code->max_locals + code->max_stack) / 64 + 1);
    bool *is_reached = ARENA_ARRAY(&scratch, bool, code->length);
    is_reached[0] = true;
    for (int bci = 0; bci < code->length; bci++) {
        if (!is_reached[bci]) continue;
        Instruction instruction = instruction_decode(code, bci);
        const OpcodeInfo *info = &opcode_info[instruction.opcode];
        FrameMap map = frame_maps_at(maps, bci, bits);
        ASSERT(map.stack_depth <= code->max_stack);
        if (info->effects & LOADS)
            ASSERT((bits[instruction.index / 64] >> instruction.index % 64 & 1) == (instruction.opcode == OP_aload));
        if (info->pops[0] == 'A') {
            int slot = code->max_locals + map.stack_depth - instruction_effect(constants, &instruction).popped;
            ASSERT(slot >= code->max_locals && bits[slot / 64] >> slot % 64 & 1);
        }
        if (bci < 16) null_pointer_message(&scratch, constants, method, code, bci);
        if (!(info->effects & STOPS)) is_reached[instruction.next] = true;
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            is_reached[instruction_target(&instruction, i)] = true;
        for (const Handler *handler = bytecode_handlers(code); handler < bytecode_handlers(code) + code->handler_count;
             handler++)
            is_reached[handler->target] |= bci >= handler->start && bci < handler->end;
    }
}

static inline void check_all_frame_maps(const ClassFile *file) {
    for (const MemberInfo *method = file->methods; method < file->methods + file->method_count; method++)
        if (method->bytecode) check_frame_maps(&file->constants, method, meta_pointer(method->bytecode));
}

/* Takes any bytes as far as the VM would, and says whether they make a verified class. */
static inline bool try_class(Bytes input) {
    Arena arena = {.in_metaspace = true};
    SCRATCH_ARENA(scratch);
    ClassError error;
    const ClassFile *file = classfile_parse(&arena, input, &(ParseOptions){.privileged = true}, &error);
    ASSERT(!file != !error.exception);
    bool is_verified = false;
    if (file) {
        VerifierHost host = made_up_host(file);
        is_verified = classfile_verify(file, &host, &scratch, &(VerifierError){0});
        if (is_verified) check_all_frame_maps(file);
        classfile_release_symbols(file);
    }
    arena_free(&arena);
    return is_verified;
}
