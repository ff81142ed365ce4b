/* Writing a small class file that extends Object, for the classes that the VM makes up. Names and descriptors are
 * modified UTF-8. The result is parsed like any other, and verified unless its loader is trusted. */
#pragma once

#include "base/vector.h"
#include "classfile/opcodes.h"

typedef VECTOR(uint8_t) ByteList;

typedef struct {
    ByteList bytes;
    uint16_t count;
} Section;

typedef struct {
    Arena *scratch;
    const char *name;
    uint16_t this_class;
    Section constants, interfaces, fields, methods;
    ByteList code; /* Of the method that is being written. */
    Section frames;
    int last_frame;
} ClassWriter;

ClassWriter writer_begin(Arena *scratch, const char *name);
void writer_add_interface(ClassWriter *w, const char *name);
void writer_add_field(ClassWriter *w, uint16_t access, const char *name, const char *descriptor);
/* Its code is what has been emitted since the last method. */
void writer_add_method(ClassWriter *w, uint16_t access, const char *name, const char *descriptor, int max_stack,
                       int max_locals);
Bytes writer_finish(ClassWriter *w, uint16_t access);

/* A `type` is a descriptor's letter, and a local is below 256. */
void writer_op(ClassWriter *w, Opcode opcode);
void writer_int(ClassWriter *w, int16_t value);
void writer_number(ClassWriter *w, char type, uint64_t bits);
void writer_string(ClassWriter *w, const char *text);
void writer_load(ClassWriter *w, char type, int local);
void writer_store(ClassWriter *w, char type, int local);
void writer_return(ClassWriter *w, char type);
/* These three return the index of the constant that the instruction names. */
uint16_t writer_class_op(ClassWriter *w, Opcode opcode, const char *name); /* ldc_w among them. */
/* A field access, or a call of a class's method. */
uint16_t writer_member_op(ClassWriter *w, Opcode opcode, const char *holder, const char *name, const char *descriptor);
uint16_t writer_interface_call(ClassWriter *w, Opcode opcode, const char *holder, const char *name,
                               const char *descriptor);

/* A forward branch. Where it lands, the stack is empty and the locals are the parameters. */
typedef uint32_t Branch;
Branch writer_branch(ClassWriter *w, Opcode opcode);
void writer_landing(ClassWriter *w, Branch branch);
