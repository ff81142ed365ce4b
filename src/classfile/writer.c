#include "classfile/writer.h"

#include "classfile/descriptor.h"
#include "classfile/put.h"

#include <string.h>

#define SAME_FRAME_EXTENDED 251
#define NO_FRAME_YET (-1)

static void put_section(ClassWriter *w, ByteList *list, const Section *section) {
    put_u16(w, list, section->count);
    put_bytes(w, list, section->bytes.items, section->bytes.count);
}

/* Equal constants are not shared: these classes have too few for that to pay. */
static uint16_t add_constant(ClassWriter *w, ConstantTag tag, uint16_t first) {
    put_u8(w, &w->constants.bytes, tag);
    put_u16(w, &w->constants.bytes, first);
    return w->constants.count++;
}

static uint16_t add_utf8(ClassWriter *w, const char *text) {
    size_t length = strlen(text);
    ASSERT(length <= SYMBOL_MAX_LENGTH);
    uint16_t index = add_constant(w, CONSTANT_Utf8, length);
    put_bytes(w, &w->constants.bytes, text, length);
    return index;
}

static uint16_t add_pair(ClassWriter *w, ConstantTag tag, uint16_t first, uint16_t second) {
    uint16_t index = add_constant(w, tag, first);
    put_u16(w, &w->constants.bytes, second);
    return index;
}

/* A hidden class is known by the one entry that declares it, and not by its name. */
static uint16_t add_class(ClassWriter *w, const char *name) {
    return name == w->name ? w->this_class : add_constant(w, CONSTANT_Class, add_utf8(w, name));
}

static uint16_t add_member(ClassWriter *w, ConstantTag tag, const char *holder, const char *name,
                           const char *descriptor) {
    uint16_t holder_index = add_class(w, holder), name_index = add_utf8(w, name);
    return add_pair(w, tag, holder_index, add_pair(w, CONSTANT_NameAndType, name_index, add_utf8(w, descriptor)));
}

ClassWriter writer_begin(Arena *scratch, const char *name) {
    ClassWriter w = {.scratch = scratch, .constants.count = 1, .last_frame = NO_FRAME_YET};
    w.this_class = add_class(&w, name);
    w.name = name;
    return w;
}

void writer_add_interface(ClassWriter *w, const char *name) {
    put_u16(w, &w->interfaces.bytes, add_class(w, name));
    w->interfaces.count++;
}

static void begin_member(ClassWriter *w, Section *section, uint16_t access, const char *name, const char *descriptor,
                         uint16_t attribute_count) {
    put_u16(w, &section->bytes, access);
    put_u16(w, &section->bytes, add_utf8(w, name));
    put_u16(w, &section->bytes, add_utf8(w, descriptor));
    put_u16(w, &section->bytes, attribute_count);
    section->count++;
}

void writer_add_field(ClassWriter *w, uint16_t access, const char *name, const char *descriptor) {
    begin_member(w, &w->fields, access, name, descriptor, 0);
}

static void put_attribute(ClassWriter *w, ByteList *list, const char *name, const ByteList *content) {
    put_u16(w, list, add_utf8(w, name));
    put_u32(w, list, content->count);
    put_bytes(w, list, content->items, content->count);
}

void writer_add_method(ClassWriter *w, uint16_t access, const char *name, const char *descriptor, int max_stack,
                       int max_locals) {
    ByteList code = {0}, frames = {0};
    put_u16(w, &code, max_stack);
    put_u16(w, &code, max_locals);
    put_u32(w, &code, w->code.count);
    put_bytes(w, &code, w->code.items, w->code.count);
    put_u16(w, &code, 0); /* Handlers. */
    put_u16(w, &code, w->frames.count != 0);
    if (w->frames.count) {
        put_section(w, &frames, &w->frames);
        put_attribute(w, &code, "StackMapTable", &frames);
    }
    begin_member(w, &w->methods, access, name, descriptor, 1);
    put_attribute(w, &w->methods.bytes, "Code", &code);
    w->code.count = w->frames.bytes.count = w->frames.count = 0;
    w->last_frame = NO_FRAME_YET;
}

Bytes writer_finish(ClassWriter *w, uint16_t access) {
    uint16_t super_class = add_class(w, "java/lang/Object");
    ByteList file = {0};
    put_u32(w, &file, MAGIC);
    put_u32(w, &file, JAVA_17);
    put_section(w, &file, &w->constants);
    put_u16(w, &file, access);
    put_u16(w, &file, w->this_class);
    put_u16(w, &file, super_class);
    put_section(w, &file, &w->interfaces);
    put_section(w, &file, &w->fields);
    put_section(w, &file, &w->methods);
    put_u16(w, &file, 0); /* Attributes. */
    return (Bytes){file.items, file.count};
}

void writer_op(ClassWriter *w, Opcode opcode) { put_u8(w, &w->code, opcode); }

static uint16_t emit_with(ClassWriter *w, Opcode opcode, uint16_t operand) {
    writer_op(w, opcode);
    put_u16(w, &w->code, operand);
    return operand;
}

/* Typed instructions come in the order int, long, float, double, reference. */
static Opcode typed(Opcode for_int, char type) {
    return for_int + (type == 'J' ? 1 : type == 'F' ? 2 : type == 'D' ? 3 : type == 'L' ? 4 : 0);
}

static void emit_local(ClassWriter *w, Opcode opcode, int local) {
    writer_op(w, opcode);
    put_u8(w, &w->code, local);
}

void writer_int(ClassWriter *w, int16_t value) { emit_with(w, OP_sipush, value); }

void writer_number(ClassWriter *w, char type, uint64_t bits) {
    bool is_wide = type_slots(type) == 2;
    put_u8(w, &w->constants.bytes,
           type == 'J'   ? CONSTANT_Long
           : type == 'D' ? CONSTANT_Double
           : type == 'F' ? CONSTANT_Float
                         : CONSTANT_Integer);
    if (is_wide) put_u32(w, &w->constants.bytes, bits >> 32);
    put_u32(w, &w->constants.bytes, (uint32_t)bits);
    emit_with(w, is_wide ? OP_ldc2_w : OP_ldc_w, w->constants.count);
    w->constants.count += 1 + is_wide;
}

void writer_string(ClassWriter *w, const char *text) {
    emit_with(w, OP_ldc_w, add_constant(w, CONSTANT_String, add_utf8(w, text)));
}

void writer_load(ClassWriter *w, char type, int local) { emit_local(w, typed(OP_iload, type), local); }
void writer_store(ClassWriter *w, char type, int local) { emit_local(w, typed(OP_istore, type), local); }
void writer_return(ClassWriter *w, char type) { writer_op(w, type == 'V' ? OP_return : typed(OP_ireturn, type)); }
uint16_t writer_class_op(ClassWriter *w, Opcode opcode, const char *name) {
    return emit_with(w, opcode, add_class(w, name));
}

uint16_t writer_member_op(ClassWriter *w, Opcode opcode, const char *holder, const char *name, const char *descriptor) {
    ConstantTag tag = *descriptor == '(' ? CONSTANT_Methodref : CONSTANT_Fieldref;
    return emit_with(w, opcode, add_member(w, tag, holder, name, descriptor));
}

uint16_t writer_interface_call(ClassWriter *w, Opcode opcode, const char *holder, const char *name,
                               const char *descriptor) {
    uint16_t index = emit_with(w, opcode, add_member(w, CONSTANT_InterfaceMethodref, holder, name, descriptor));
    if (opcode != OP_invokeinterface) return index;
    put_u8(w, &w->code, 1 + descriptor_parameter_slots(descriptor));
    put_u8(w, &w->code, 0);
    return index;
}

Branch writer_branch(ClassWriter *w, Opcode opcode) {
    Branch branch = w->code.count;
    emit_with(w, opcode, 0);
    return branch;
}

void writer_landing(ClassWriter *w, Branch branch) {
    int here = (int)w->code.count;
    w->code.items[branch + 1] = (here - branch) >> 8;
    w->code.items[branch + 2] = here - branch;
    if (here == w->last_frame) return;
    put_u8(w, &w->frames.bytes, SAME_FRAME_EXTENDED);
    put_u16(w, &w->frames.bytes, here - w->last_frame - 1);
    w->frames.count++;
    w->last_frame = here;
}
