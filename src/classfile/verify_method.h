/* What the parts of the verifier share while they check one method. Every check returns false on failure. */
#pragma once

#include "classfile/opcodes.h"
#include "classfile/verify_types.h"

/* The locals or operands of a stack map frame, last first. Frames share what they have in common. */
typedef struct TypeList {
    Type type;
    int slots; /* Of this entry and all before it. */
    bool has_uninitialized_this;
    const struct TypeList *before;
} TypeList;

typedef struct {
    int bci;
    const TypeList *locals, *stack;
} StackMapFrame;

enum { STARTS_INSTRUCTION = 1, STARTS_HANDLER_RANGE = 2 };

typedef struct {
    const ClassFile *file;
    const Constants *constants;
    VerifierHost *host;
    Type own_type;
    Arena *messages;
    VerifierError *error;

    const MemberInfo *method;
    const Bytecode *code;
    Arena *scratch;
    Type result; /* Of kind 'V' for none. */
    uint8_t *marks;
    StackMapFrame *frames;
    int frame_count;

    int bci;
    Type *locals, *stack;
    int locals_used; /* All from here up are top. */
    int depth;
    bool is_this_uninitialized;
    bool have_locals_changed; /* Since the handlers last saw them. */
} Verifier;

/* verify_checks.c. The headlines are HotSpot's, which people search for. Each returns false. */
bool verify_fail(Verifier *v, const char *headline, const char *reason_format, ...) PRINTF_LIKE(3, 4);
bool verify_fail_format(Verifier *v, const char *problem);
/* `place` is "stack" or "locals". */
bool verify_fail_type(Verifier *v, const char *headline, Type found, const char *place, int index, const char *wanted);

#define BAD_OPERAND "Bad type on operand stack"

/* verify_frames.c */
bool verify_read_frames(Verifier *v); /* And makes the method's first frame the current one. */
void verify_enter_frame(Verifier *v, const StackMapFrame *frame);
MAY_GC bool verify_fall_into(Verifier *v, const StackMapFrame *frame);
MAY_GC bool verify_branch(Verifier *v, int target);
MAY_GC bool verify_handlers(Verifier *v); /* Those that cover the current instruction. */

/* verify_instructions.c */
MAY_GC bool verify_instruction(Verifier *v, const Instruction *instruction);

/* verify_members.c */
MAY_GC bool verify_field_access(Verifier *v, const Instruction *instruction);
MAY_GC bool verify_invoke(Verifier *v, const Instruction *instruction);

static inline Type verify_class_type(const Verifier *v, int index) {
    return index == v->file->this_class ? v->own_type : type_named(constant_text(v->constants, index));
}

bool verify_constant(Verifier *v, int index, uint32_t tags); /* A set of 1 << tag. */
/* That the operand in that slot, which may just have been popped, can be assigned to `wanted`. */
MAY_GC bool verify_operand(Verifier *v, int slot, Type wanted, const char *headline);
bool verify_underflow(Verifier *v);
bool verify_overflow(Verifier *v);

static inline bool verify_push(Verifier *v, Type type) {
    bool is_wide = type_is_wide(type);
    if (UNLIKELY(v->depth + is_wide >= v->code->max_stack)) return verify_overflow(v);
    v->stack[v->depth++] = type;
    if (is_wide) v->stack[v->depth++] = type_of_kind(KIND_UPPER_HALF);
    return true;
}

/* What it pops stays readable at stack[depth]. */
MAY_GC static inline bool verify_pop(Verifier *v, Type wanted) {
    bool is_wide = type_is_wide(wanted);
    if (UNLIKELY(v->depth <= is_wide)) return verify_underflow(v);
    v->depth -= 1 + is_wide;
    return LIKELY(type_is_identical(v->stack[v->depth], wanted)) || verify_operand(v, v->depth, wanted, BAD_OPERAND);
}

/* Takes uninitialized objects too. */
static inline bool verify_pop_reference(Verifier *v) {
    if (UNLIKELY(!v->depth)) return verify_underflow(v);
    Type found = v->stack[--v->depth];
    return LIKELY(type_is_reference(found)) ||
           verify_fail_type(v, BAD_OPERAND, found, "stack", v->depth, "reference type");
}
