/* The dispatch loop. It is threaded code: each opcode has a label, and each handler ends with its own jump through
 * the table of labels, which the processor predicts better than one shared switch.
 *
 * It runs a private copy of the bytecode, MethodBody.quick. The first time that an instruction such as getfield
 * runs, it is linked and rewritten to a quick opcode that has the result built in, such as the field's size and
 * offset (quicken.c). A call between interpreted methods stays inside the loop: it pushes a frame on the side stack,
 * in which the caller's arguments are the callee's first locals. Calls and backward branches count down to
 * compilation (engine/tiering.h).
 *
 * - `pc`, `sp` and `locals` are the top frame's, and `sp` is just past its operands. SAVE() puts them in the frame
 *   before anything that may collect, throw or walk the stack; the instruction's operands are still on the stack then.
 * - Anything that the loop keeps across such a call can be rebuilt from t->frame. */

/* Each of these passes moves work into a dispatch that all handlers share, instead of leaving each its own jump. */
#ifndef __clang__
#pragma GCC optimize("no-tree-vectorize", "no-tree-slp-vectorize", "no-gcse", "no-crossjumping", "no-tree-pre", \
                     "no-code-hoisting")
#endif

#include "base/weak_memory.h"
#include "classfile/descriptor.h"
#include "heap/allocate.h"
#include "interp/arithmetic.h"
#include "interp/internal.h"
#include "link/errors.h"
#include "link/resolve.h"
#include "model/quick.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/monitor.h"
#include "runtime/objects.h"
#include "thread/compiled_frame.h"
#include "thread/safepoint.h"

#include <math.h>

/* Racing threads may lose a class, which only costs a guess. A reader's loads depend on the class that it finds. */
static inline void record_receiver(CallSite *site, const Class *type) {
    MetaRef seen = meta_ref(type);
    if (LIKELY(site->receivers[0] == seen) || site->is_megamorphic || site->receivers[1] == seen) return;
    if (!site->receivers[0])
        site->receivers[0] = seen;
    else if (!site->receivers[1])
        site->receivers[1] = seen;
    else
        site->is_megamorphic = true;
}

/* A class in the site's cache has passed the check of the interface that the instruction names. */
MAY_THROW static NOINLINE Method *select_checking(Thread *t, const MethodBody *body, CallSite *site, Class *type) {
    Method *target = meta_pointer(site->target);
    if (site->receivers[0] != meta_ref(type) && site->receivers[1] != meta_ref(type)) {
        const Class *named = TRY(named_interface(t, body, site));
        if (UNLIKELY(!class_is_subtype(type, named))) {
            link_throw_not_implemented(t, type, named);
            return NULL;
        }
        if (site->kind != SITE_DIRECT) record_receiver(site, type);
    }
    return site->kind == SITE_DIRECT ? target : method_select(target, type);
}

MAY_THROW static NOINLINE bool check_special_receiver(Thread *t, const Class *receiver, const Class *interface) {
    if (class_is_subtype(receiver, interface)) return true;
    SCRATCH_ARENA(scratch);
    return throw_new(t, ILLEGAL_ACCESS_ERROR,
                     "Receiver class %s must be the current class or a subtype of interface %s",
                     class_external_name(&scratch, receiver), class_external_name(&scratch, interface));
}

/* MethodBody.quick is aligned, so padding by address is padding by bci. */
static inline const uint8_t *switch_operands(const uint8_t *pc) {
    return (const uint8_t *)align_up((uintptr_t)pc + 1, 4);
}

static inline int32_t tableswitch_offset(const uint8_t *pc, int32_t key) {
    const uint8_t *operands = switch_operands(pc);
    uint32_t low = read_u32(operands + 4), index = (uint32_t)key - low;
    return (int32_t)read_u32(index <= read_u32(operands + 8) - low ? operands + 12 + 4 * (size_t)index : operands);
}

static NOINLINE int32_t lookupswitch_offset(const uint8_t *pc, int32_t key) {
    const uint8_t *operands = switch_operands(pc);
    for (size_t low = 0, high = read_u32(operands + 4); low < high;) {
        size_t middle = (low + high) / 2;
        const uint8_t *pair = operands + 8 + 8 * middle;
        int32_t match = (int32_t)read_u32(pair);
        if (match == key) return (int32_t)read_u32(pair + 4);
        if (match < key)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)read_u32(operands);
}

static int aload_0_opcode(int next) {
    return next == OP_getfield_4 ? OP_aload_0_getfield_4 : next == OP_getfield_1 ? OP_aload_0_getfield_1 : OP_aload_0;
}

static int getstatic_opcode(const Field *field) {
    static const uint8_t by_shift[] = {OP_getstatic_1, OP_getstatic_any, OP_getstatic_4, OP_getstatic_8};
    return field->access & ACC_VOLATILE ? OP_getstatic_any : by_shift[type_shift(field->type)];
}

MAY_THROW static NOINLINE Object *new_multi_array(Thread *t, Class *type, const Slot *operands, int rank) {
    int32_t counts[UINT8_MAX];
    for (int i = 0; i < rank; i++) counts[i] = operands[i].i;
    return array_new_multi(t, type, counts, rank);
}

/* Runs the frame's ldc_boxed. */
static NOINLINE void push_boxed_constant(Frame *frame) {
    Instruction ldc = instruction_decode(frame->body->bytecode, frame_bci(frame));
    const Ref *root = meta_pointer(frame->body->pool->resolved[ldc.index]);
    frame->top += type_slots(box_value(ref_decode(*root), frame->top));
    frame->pc += ldc.next - ldc.bci;
}

MAY_GC static NOINLINE LoopOutcome loop_needs_attention(Thread *t, MethodBody *body, Slot *result) {
    safepoint_poll_in_java(t);
    if (body->loops_left > 0 || exception_is_pending(t) || t->watch & WATCH_INSTRUCTIONS) return LOOP_CONTINUES;
    if (hooks.loop_is_hot) return hooks.loop_is_hot(t, result);
    body->loops_left = INT32_MAX;
    return LOOP_CONTINUES;
}

/* It pairs with quick_rewrite, which publishes the operand and whatever has been resolved or initialized. */
#define OPCODE_AT(address) WEAK_MEMORY_LOAD_ACQUIRE(*(address))
#define NEXT(bytes) goto *dispatch.current[OPCODE_AT(pc += (bytes))]
#define SAVE()           \
    do {                 \
        frame->pc = pc;  \
        frame->top = sp; \
    } while (0)
#define POLL_IS_DUE() (LOAD_RECHECKED_BY(safepoint_block, t->poll_limit) == POLL_REQUESTED)
#define CHECK(call)                           \
    do {                                      \
        SAVE();                               \
        if (UNLIKELY(!(call))) goto throwing; \
    } while (0)
/* The same for a call that makes or finds something, which it yields. */
#define CHECKED(call)                        \
    ({                                       \
        SAVE();                              \
        __auto_type made_ = (call);          \
        if (UNLIKELY(!made_)) goto throwing; \
        made_;                               \
    })
#define THROW(call)    \
    do {               \
        SAVE();        \
        (void)(call);  \
        goto throwing; \
    } while (0)

#define OPERAND quick_operand(pc)
#define RESOLVED(Type, index) ((Type *)meta_pointer(frame->body->pool->resolved[index]))
#define CONSTANTS (&frame->body->pool->file->constants)
#define SITE (&frame->body->sites[OPERAND])
#define STATIC_FIELD(Type)                                         \
    ({                                                             \
        const Field *field_ = RESOLVED(Field, OPERAND);            \
        FIELD(class_mirror(field_->holder), Type, field_->offset); \
    })
#define NON_NULL(slot)                          \
    ({                                          \
        Ref ref_ = (slot).ref;                  \
        if (UNLIKELY(!ref_)) goto null_pointer; \
        ref_decode(ref_);                       \
    })
/* The address of an element, given the slots of the array and, after it, the index. */
#define ELEMENT(Type, slots)                                      \
    ({                                                            \
        Object *array_ = NON_NULL((slots)[0]);                    \
        uint32_t index_ = (uint32_t)(slots)[1].i;                 \
        if (UNLIKELY(index_ >= (uint32_t)array_length(array_))) { \
            args = (slots);                                       \
            goto bad_index;                                       \
        }                                                         \
        &ARRAY_DATA(array_, Type)[index_];                        \
    })

/* These expand to whole handlers. A value takes `width` slots. */
#define PUSH(value, width, bytes) \
    *sp = (value);                \
    sp += (width);                \
    NEXT(bytes)
#define POP_TO(place, width, bytes) \
    sp -= (width);                  \
    (place) = *sp;                  \
    NEXT(bytes)
/* Replaces `popped` slots with a value computed from them. */
#define REPLACE(popped, value, width, bytes) \
    sp[-(popped)] = (value);                 \
    sp += (width) - (popped);                \
    NEXT(bytes)
#define STORE_ELEMENT(Type, value, width)             \
    *ELEMENT(Type, sp - 2 - (width)) = (Type)(value); \
    sp -= 2 + (width);                                \
    NEXT(1)
#define STORE_FIELD(Type, value, width)                               \
    FIELD(NON_NULL(sp[-1 - (width)]), Type, OPERAND) = (Type)(value); \
    sp -= 1 + (width);                                                \
    NEXT(3)
#define INT_OPERATION(operator) REPLACE(2, slot_int(sp[-2].i operator sp[-1].i), 1, 1)
#define LONG_OPERATION(operator) REPLACE(4, slot_long(sp[-4].l operator sp[-2].l), 2, 1)
#define FLOAT_OPERATION(operator) REPLACE(2, slot_float(sp[-2].f operator sp[-1].f), 1, 1)
#define DOUBLE_OPERATION(operator) REPLACE(4, slot_double(sp[-4].d operator sp[-2].d), 2, 1)
#define JUMP(distance)                                                                                    \
    do {                                                                                                  \
        intptr_t distance_ = (distance);                                                                  \
        pc += distance_;                                                                                  \
        if (distance_ <= 0 && UNLIKELY(POLL_IS_DUE() || --frame->body->loops_left <= 0)) goto loop_event; \
        NEXT(0);                                                                                          \
    } while (0)
/* The condition sees the popped operands from sp[0] up. */
#define BRANCH_IF(popped, condition)       \
    sp -= (popped);                        \
    if (condition) JUMP((int16_t)OPERAND); \
    NEXT(3)
/* Calls `callee`, whose `body` is ready, with `args`. `compiled` is a hint: compiled_call acquires the entry. */
#define ENTER()                                                                                                     \
    if (LOAD_RECHECKED_BY(compiled_call, body->compiled)) goto invoke_compiled;                                     \
    frame = frame_push(t, frame, body, args);                                                                       \
    locals = args;                                                                                                  \
    sp = frame->operands;                                                                                           \
    pc = body->quick;                                                                                               \
    if (UNLIKELY(--body->calls_left <= 0 || POLL_IS_DUE() || callee->access & ACC_SYNCHRONIZED)) goto enter_slowly; \
    NEXT(0)
#define INVOKE()                                                                                              \
    SAVE();                                                                                                   \
    if (UNLIKELY(callee->kind != METHOD_BYTECODE)) goto invoke_other_kind;                                    \
    body = LOAD_ACQUIRE(callee->body);                                                                        \
    if (UNLIKELY(!body || frame_record(body, args) > (Frame *)t->side_stack_granted)) goto invoke_unprepared; \
    ENTER()
#define RETURN(value, width)                                            \
    result = (value);                                                   \
    if (UNLIKELY(frame->lock | frame->returns_to_c)) goto leave_slowly; \
    sp = locals;                                                        \
    t->frame = frame = frame->caller;                                   \
    locals = frame->locals;                                             \
    pc = frame->pc;                                                     \
    if (width) *sp = result;                                            \
    sp += (width);                                                      \
    NEXT(3)

/* Stepping turns every entry of the loop's own table into `step`, so it costs nothing while it is off. */
typedef struct {
    const void *current[QUICK_OPCODE_END], *plain[QUICK_OPCODE_END], *step;
} Dispatch;

static bool is_stepping;
static Watching watching;

GC_SAFE("Without a thread, interpreter_resume runs nothing.")
static void update_dispatch(void) {
    Dispatch *dispatch = (Dispatch *)interpreter_resume(NULL).l;
    bool is_on = LOAD_WHOLE(is_stepping) || LOAD_WHOLE(watching);
    for (int opcode = 0; opcode < QUICK_OPCODE_END; opcode++)
        STORE_WHOLE(dispatch->current[opcode], is_on && opcode != OP_skip_2 ? dispatch->step : dispatch->plain[opcode]);
}

void interpreter_set_stepping(bool is_on) {
    STORE_WHOLE(is_stepping, is_on);
    update_dispatch();
}

void interpreter_set_watching(Watching where) {
    if (__atomic_exchange_n(&watching, where, __ATOMIC_RELEASE) != where) update_dispatch();
}

static inline bool is_watched(const Thread *t, const Frame *frame) {
    return t->watch & WATCH_INSTRUCTIONS || frame->body->method->has_breakpoints ||
           WEAK_MEMORY_LOAD_ACQUIRE(watching) == WATCHING_EVERYWHERE; /* Of hooks.watch_step. */
}

/* Without a thread it returns its table, as only a function can name its labels. */
__attribute__((section("interpreter_text"))) Slot interpreter_resume(Thread *t) {
#define AS_LABEL(name, ...) &&op_##name,
#define LABELS \
    { OPCODES(AS_LABEL) QUICK_OPCODES(AS_LABEL) }
    static Dispatch dispatch = {LABELS, LABELS, &&step};
#undef LABELS
#undef AS_LABEL
    if (UNLIKELY(!t)) return slot_long((intptr_t)&dispatch);
    const uint8_t *pc;
    Slot *sp, *locals;
    Frame *frame;
    /* Passed between handlers, never across a dispatch. */
    Method *callee;
    MethodBody *body;
    Slot *args, result;

reload:
    frame = t->frame;
    pc = frame->pc;
    sp = frame->top;
    locals = frame->locals;
    if (UNLIKELY(exception_is_pending(t))) goto throwing;
    NEXT(0);

    /* clang-format off */
step: /* An opcode that stands for two instructions runs only the first. */
    SAVE();
    if (LOAD_WHOLE(is_stepping)) hooks.step(t);
    if (is_watched(t, frame)) {
        Slot value;
        bool returns = hooks.watch_step(t, &value);
        pc = frame->pc;
        sp = frame->top;
        if (returns) {
            result = value;
            goto leave_slowly;
        }
        if (exception_is_pending(t)) goto throwing;
        if (OPCODE_AT(pc) == OP_invoke_object_init) goto op_invoke_direct;
    }
    if (*pc >= OP_aload_0_before_getfield && *pc <= OP_aload_0_getfield_4) goto op_aload_0;
    goto *dispatch.plain[*pc == OP_iinc_goto ? OP_iinc : OPCODE_AT(pc)];

    /* Constants. */
op_nop: NEXT(1);
op_skip_2: NEXT(2);
op_aconst_null: op_iconst_0: op_fconst_0: PUSH(slot_int(0), 1, 1);
op_iconst_m1: PUSH(slot_int(-1), 1, 1);
op_iconst_1: PUSH(slot_int(1), 1, 1);
op_iconst_2: PUSH(slot_int(2), 1, 1);
op_iconst_3: PUSH(slot_int(3), 1, 1);
op_iconst_4: PUSH(slot_int(4), 1, 1);
op_iconst_5: PUSH(slot_int(5), 1, 1);
op_lconst_0: op_dconst_0: PUSH(slot_long(0), 2, 1);
op_lconst_1: PUSH(slot_long(1), 2, 1);
op_fconst_1: PUSH(slot_float(1), 1, 1);
op_fconst_2: PUSH(slot_float(2), 1, 1);
op_dconst_1: PUSH(slot_double(1), 2, 1);
op_bipush: PUSH(slot_int((int8_t)pc[1]), 1, 2);
op_sipush: PUSH(slot_int((int16_t)OPERAND), 1, 3);
op_ldc_number: PUSH(slot_long(CONSTANTS->words[pc[1]]), 1, 2);
op_ldc_w_number: PUSH(slot_long(CONSTANTS->words[OPERAND]), 1, 3);
op_ldc2_number: PUSH(slot_long((int64_t)constant_wide(CONSTANTS, OPERAND)), 2, 3);
op_ldc_object: PUSH(slot_long(*RESOLVED(Ref, pc[1])), 1, 2);
op_ldc_w_object: PUSH(slot_long(*RESOLVED(Ref, OPERAND)), 1, 3);
op_ldc_class: PUSH(slot_long(*RESOLVED(Class, pc[1])->mirror), 1, 2);
op_ldc_w_class: PUSH(slot_long(*RESOLVED(Class, OPERAND)->mirror), 1, 3);
op_ldc_boxed:
    SAVE();
    push_boxed_constant(frame);
    goto reload;

    /* Locals. */
op_iload: op_fload: PUSH(locals[pc[1]], 1, 2);
op_iload_0: op_fload_0: PUSH(locals[0], 1, 1);
op_iload_1: op_fload_1: PUSH(locals[1], 1, 1);
op_iload_2: op_fload_2: PUSH(locals[2], 1, 1);
op_iload_3: op_fload_3: PUSH(locals[3], 1, 1);
op_aload: PUSH(locals[pc[1]], 1, 2);
op_aload_0: PUSH(locals[0], 1, 1);
op_aload_1: PUSH(locals[1], 1, 1);
op_aload_2: PUSH(locals[2], 1, 1);
op_aload_3: PUSH(locals[3], 1, 1);
op_lload: op_dload: PUSH(locals[pc[1]], 2, 2);
op_lload_0: op_dload_0: PUSH(locals[0], 2, 1);
op_lload_1: op_dload_1: PUSH(locals[1], 2, 1);
op_lload_2: op_dload_2: PUSH(locals[2], 2, 1);
op_lload_3: op_dload_3: PUSH(locals[3], 2, 1);
op_istore: op_fstore: op_astore: POP_TO(locals[pc[1]], 1, 2);
op_istore_0: op_fstore_0: op_astore_0: POP_TO(locals[0], 1, 1);
op_istore_1: op_fstore_1: op_astore_1: POP_TO(locals[1], 1, 1);
op_istore_2: op_fstore_2: op_astore_2: POP_TO(locals[2], 1, 1);
op_istore_3: op_fstore_3: op_astore_3: POP_TO(locals[3], 1, 1);
op_lstore: op_dstore: POP_TO(locals[pc[1]], 2, 2);
op_lstore_0: op_dstore_0: POP_TO(locals[0], 2, 1);
op_lstore_1: op_dstore_1: POP_TO(locals[1], 2, 1);
op_lstore_2: op_dstore_2: POP_TO(locals[2], 2, 1);
op_lstore_3: op_dstore_3: POP_TO(locals[3], 2, 1);
op_iinc:
    locals[pc[1]] = slot_int(locals[pc[1]].i + (int8_t)pc[2]);
    NEXT(3);
op_iinc_goto:
    locals[pc[1]] = slot_int(locals[pc[1]].i + (int8_t)pc[2]);
    pc += 3;
    JUMP((int16_t)OPERAND);
op_wide: {
    Slot *local = &locals[read_u16(pc + 2)];
    switch (pc[1]) {
    case OP_iload: case OP_fload: case OP_aload: PUSH(*local, 1, 4);
    case OP_lload: case OP_dload: PUSH(*local, 2, 4);
    case OP_istore: case OP_fstore: case OP_astore: POP_TO(*local, 1, 4);
    case OP_lstore: case OP_dstore: POP_TO(*local, 2, 4);
    case OP_iinc: *local = slot_int(local->i + (int16_t)read_u16(pc + 4)); NEXT(6);
    default: goto op_ret;
    }
}

    /* Arrays. */
op_arraylength: REPLACE(1, slot_int(array_length(NON_NULL(sp[-1]))), 1, 1);
op_iaload: op_faload: op_aaload: REPLACE(2, slot_int(*ELEMENT(int32_t, sp - 2)), 1, 1);
op_laload: op_daload: REPLACE(2, slot_long(*ELEMENT(int64_t, sp - 2)), 2, 1);
op_baload: REPLACE(2, slot_int(*ELEMENT(int8_t, sp - 2)), 1, 1);
op_caload: REPLACE(2, slot_int(*ELEMENT(uint16_t, sp - 2)), 1, 1);
op_saload: REPLACE(2, slot_int(*ELEMENT(int16_t, sp - 2)), 1, 1);
op_iastore: op_fastore: STORE_ELEMENT(int32_t, sp[-1].i, 1);
op_lastore: op_dastore: STORE_ELEMENT(int64_t, sp[-2].l, 2);
op_castore: op_sastore: STORE_ELEMENT(int16_t, sp[-1].i, 1);
op_bastore: {
    int8_t *element = ELEMENT(int8_t, sp - 3);
    sp -= 3;
    *element = (int8_t)(object_class(ref_decode(sp[0].ref))->component->primitive == 'Z' ? sp[2].i & 1 : sp[2].i);
    NEXT(1);
}
op_aastore: {
    Ref *element = ELEMENT(Ref, sp - 3);
    const Object *value = ref_decode(sp[-1].ref);
    if (value && UNLIKELY(!class_is_subtype(object_class(value), object_class(ref_decode(sp[-3].ref))->component)))
        THROW(throw_array_store(t, object_class(value)));
    heap_store(element, sp[-1].ref);
    sp -= 3;
    NEXT(1);
}

    /* The operand stack. */
op_pop: sp--; NEXT(1);
op_pop2: sp -= 2; NEXT(1);
op_dup: PUSH(sp[-1], 1, 1);
op_dup_x1: sp[0] = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[0]; sp++; NEXT(1);
op_dup_x2: sp[0] = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[-3]; sp[-3] = sp[0]; sp++; NEXT(1);
op_dup2: sp[1] = sp[-1]; sp[0] = sp[-2]; sp += 2; NEXT(1);
op_dup2_x1: sp[1] = sp[-1]; sp[0] = sp[-2]; sp[-1] = sp[-3]; sp[-2] = sp[1]; sp[-3] = sp[0]; sp += 2; NEXT(1);
op_dup2_x2:
    sp[1] = sp[-1]; sp[0] = sp[-2]; sp[-1] = sp[-3]; sp[-2] = sp[-4]; sp[-3] = sp[1]; sp[-4] = sp[0];
    sp += 2;
    NEXT(1);
op_swap: result = sp[-1]; sp[-1] = sp[-2]; sp[-2] = result; NEXT(1);

    /* Arithmetic. */
op_iadd: INT_OPERATION(+);
op_isub: INT_OPERATION(-);
op_imul: INT_OPERATION(*);
op_iand: INT_OPERATION(&);
op_ior: INT_OPERATION(|);
op_ixor: INT_OPERATION(^);
op_idiv: if (UNLIKELY(!sp[-1].i)) goto zero_divisor; REPLACE(2, slot_int(JAVA_DIVIDE(sp[-2].i, sp[-1].i)), 1, 1);
op_irem: if (UNLIKELY(!sp[-1].i)) goto zero_divisor; REPLACE(2, slot_int(JAVA_REMAINDER(sp[-2].i, sp[-1].i)), 1, 1);
op_ineg: REPLACE(1, slot_int(-sp[-1].i), 1, 1);
op_ishl: REPLACE(2, slot_long((uint32_t)sp[-2].i << (sp[-1].i & 31)), 1, 1);
op_ishr: REPLACE(2, slot_int(sp[-2].i >> (sp[-1].i & 31)), 1, 1);
op_iushr: REPLACE(2, slot_long((uint32_t)sp[-2].i >> (sp[-1].i & 31)), 1, 1);
op_ladd: LONG_OPERATION(+);
op_lsub: LONG_OPERATION(-);
op_lmul: LONG_OPERATION(*);
op_land: LONG_OPERATION(&);
op_lor: LONG_OPERATION(|);
op_lxor: LONG_OPERATION(^);
op_ldiv: if (UNLIKELY(!sp[-2].l)) goto zero_divisor; REPLACE(4, slot_long(JAVA_DIVIDE(sp[-4].l, sp[-2].l)), 2, 1);
op_lrem: if (UNLIKELY(!sp[-2].l)) goto zero_divisor; REPLACE(4, slot_long(JAVA_REMAINDER(sp[-4].l, sp[-2].l)), 2, 1);
op_lneg: REPLACE(2, slot_long(-sp[-2].l), 2, 1);
op_lshl: REPLACE(3, slot_long((int64_t)((uint64_t)sp[-3].l << (sp[-1].i & 63))), 2, 1);
op_lshr: REPLACE(3, slot_long(sp[-3].l >> (sp[-1].i & 63)), 2, 1);
op_lushr: REPLACE(3, slot_long((int64_t)((uint64_t)sp[-3].l >> (sp[-1].i & 63))), 2, 1);
op_fadd: FLOAT_OPERATION(+);
op_fsub: FLOAT_OPERATION(-);
op_fmul: FLOAT_OPERATION(*);
op_fdiv: FLOAT_OPERATION(/);
op_frem: REPLACE(2, slot_float(fmodf(sp[-2].f, sp[-1].f)), 1, 1);
op_fneg: REPLACE(1, slot_float(-sp[-1].f), 1, 1);
op_dadd: DOUBLE_OPERATION(+);
op_dsub: DOUBLE_OPERATION(-);
op_dmul: DOUBLE_OPERATION(*);
op_ddiv: DOUBLE_OPERATION(/);
op_drem: REPLACE(4, slot_double(fmod(sp[-4].d, sp[-2].d)), 2, 1);
op_dneg: REPLACE(2, slot_double(-sp[-2].d), 2, 1);

    /* Conversions and comparisons. */
op_i2l: REPLACE(1, slot_long(sp[-1].i), 2, 1);
op_i2f: REPLACE(1, slot_float((float)sp[-1].i), 1, 1);
op_i2d: REPLACE(1, slot_double(sp[-1].i), 2, 1);
op_l2i: REPLACE(2, slot_int((int32_t)sp[-2].l), 1, 1);
op_l2f: REPLACE(2, slot_float((float)sp[-2].l), 1, 1);
op_l2d: REPLACE(2, slot_double((double)sp[-2].l), 2, 1);
op_f2i: REPLACE(1, slot_int(saturate_to_int(sp[-1].f)), 1, 1);
op_f2l: REPLACE(1, slot_long(saturate_to_long(sp[-1].f)), 2, 1);
op_f2d: REPLACE(1, slot_double(sp[-1].f), 2, 1);
op_d2i: REPLACE(2, slot_int(saturate_to_int(sp[-2].d)), 1, 1);
op_d2l: REPLACE(2, slot_long(saturate_to_long(sp[-2].d)), 2, 1);
op_d2f: REPLACE(2, slot_float((float)sp[-2].d), 1, 1);
op_i2b: REPLACE(1, slot_int((int8_t)sp[-1].i), 1, 1);
op_i2c: REPLACE(1, slot_int((uint16_t)sp[-1].i), 1, 1);
op_i2s: REPLACE(1, slot_int((int16_t)sp[-1].i), 1, 1);
op_lcmp: REPLACE(4, slot_int(COMPARE_LOW(sp[-4].l, sp[-2].l)), 1, 1);
op_fcmpl: REPLACE(2, slot_int(COMPARE_LOW(sp[-2].f, sp[-1].f)), 1, 1);
op_fcmpg: REPLACE(2, slot_int(COMPARE_HIGH(sp[-2].f, sp[-1].f)), 1, 1);
op_dcmpl: REPLACE(4, slot_int(COMPARE_LOW(sp[-4].d, sp[-2].d)), 1, 1);
op_dcmpg: REPLACE(4, slot_int(COMPARE_HIGH(sp[-4].d, sp[-2].d)), 1, 1);

    /* Branches. */
op_ifeq: BRANCH_IF(1, sp[0].i == 0);
op_ifne: BRANCH_IF(1, sp[0].i != 0);
op_iflt: BRANCH_IF(1, sp[0].i < 0);
op_ifge: BRANCH_IF(1, sp[0].i >= 0);
op_ifgt: BRANCH_IF(1, sp[0].i > 0);
op_ifle: BRANCH_IF(1, sp[0].i <= 0);
op_if_icmpeq: BRANCH_IF(2, sp[0].i == sp[1].i);
op_if_icmpne: BRANCH_IF(2, sp[0].i != sp[1].i);
op_if_icmplt: BRANCH_IF(2, sp[0].i < sp[1].i);
op_if_icmpge: BRANCH_IF(2, sp[0].i >= sp[1].i);
op_if_icmpgt: BRANCH_IF(2, sp[0].i > sp[1].i);
op_if_icmple: BRANCH_IF(2, sp[0].i <= sp[1].i);
op_if_acmpeq: BRANCH_IF(2, sp[0].ref == sp[1].ref);
op_if_acmpne: BRANCH_IF(2, sp[0].ref != sp[1].ref);
op_ifnull: BRANCH_IF(1, !sp[0].ref);
op_ifnonnull: BRANCH_IF(1, sp[0].ref);
op_goto: JUMP((int16_t)OPERAND);
op_goto_w: JUMP((int32_t)read_u32(pc + 1));
op_tableswitch: JUMP(tableswitch_offset(pc, (--sp)->i));
op_lookupswitch: JUMP(lookupswitch_offset(pc, (--sp)->i));
op_jsr: op_jsr_w: op_ret:
    THROW(throw_new(t, "java/lang/InternalError", "Method %s.%s is too large once its subroutines are inlined",
                    frame->body->method->holder->name->text, frame->body->method->name->text));

    /* Instructions that have not been linked. A test of null resolves nothing. */
op_checkcast: if (!sp[-1].ref) NEXT(3); goto link;
op_instanceof: if (!sp[-1].ref) NEXT(3); goto link;
op_ldc: op_ldc_w: op_ldc2_w: op_getstatic: op_putstatic: op_getfield: op_putfield:
op_invokevirtual: op_invokespecial: op_invokestatic: op_invokeinterface: op_invokedynamic:
op_new: op_anewarray: op_multianewarray:
link:
    CHECK(quicken(t, frame));
    goto *dispatch.plain[OPCODE_AT(pc)];

    /* Instance fields. */
op_aload_0_before_getfield:
    if (pc[1] != OP_getfield) quick_rewrite(pc, aload_0_opcode(OPCODE_AT(pc + 1)));
    goto op_aload_0;
op_aload_0_getfield_1:
    if (UNLIKELY(!locals[0].ref)) goto op_aload_0;
    PUSH(slot_int(FIELD(ref_decode(locals[0].ref), int8_t, quick_operand(pc + 1))), 1, 4);
op_aload_0_getfield_4:
    if (UNLIKELY(!locals[0].ref)) goto op_aload_0;
    PUSH(slot_int(FIELD(ref_decode(locals[0].ref), int32_t, quick_operand(pc + 1))), 1, 4);
op_getfield_1: REPLACE(1, slot_int(FIELD(NON_NULL(sp[-1]), int8_t, OPERAND)), 1, 3);
op_getfield_char: REPLACE(1, slot_int(FIELD(NON_NULL(sp[-1]), uint16_t, OPERAND)), 1, 3);
op_getfield_short: REPLACE(1, slot_int(FIELD(NON_NULL(sp[-1]), int16_t, OPERAND)), 1, 3);
op_getfield_4: REPLACE(1, slot_int(FIELD(NON_NULL(sp[-1]), int32_t, OPERAND)), 1, 3);
op_getfield_8: REPLACE(1, slot_long(FIELD(NON_NULL(sp[-1]), int64_t, OPERAND)), 2, 3);
op_getfield_volatile_4: REPLACE(1, slot_int(LOAD_SEQ_CST(FIELD(NON_NULL(sp[-1]), int32_t, OPERAND))), 1, 3);
op_getfield_any: {
    const Field *field = RESOLVED(Field, OPERAND);
    REPLACE(1, field_read(field, NON_NULL(sp[-1])), type_slots(field->type), 3);
}
op_putfield_boolean: STORE_FIELD(int8_t, sp[-1].i & 1, 1);
op_putfield_1: STORE_FIELD(int8_t, sp[-1].i, 1);
op_putfield_2: STORE_FIELD(int16_t, sp[-1].i, 1);
op_putfield_4: STORE_FIELD(int32_t, sp[-1].i, 1);
op_putfield_8: STORE_FIELD(int64_t, sp[-2].l, 2);
op_putfield_ref:
    heap_store(&FIELD(NON_NULL(sp[-2]), Ref, OPERAND), sp[-1].ref);
    sp -= 2;
    NEXT(3);
op_putfield_any: {
    const Field *field = RESOLVED(Field, OPERAND);
    args = sp - type_slots(field->type) - 1;
    field_write(field, NON_NULL(args[0]), args[1]);
    sp = args;
    NEXT(3);
}

    /* Static fields. */
op_getstatic_1: PUSH(slot_int(STATIC_FIELD(int8_t)), 1, 3);
op_getstatic_4: PUSH(slot_int(STATIC_FIELD(int32_t)), 1, 3);
op_getstatic_8: PUSH(slot_long(STATIC_FIELD(int64_t)), 2, 3);
op_getstatic_any: {
    const Field *field = RESOLVED(Field, OPERAND);
    CHECK(initialize_for(t, field->holder, pc, getstatic_opcode(field)));
    field = RESOLVED(Field, OPERAND);
    PUSH(field_read(field, class_mirror(field->holder)), type_slots(field->type), 3);
}
op_putstatic_any:
    CHECK(initialize_for(t, RESOLVED(Field, OPERAND)->holder, pc, OP_putstatic_initialized));
op_putstatic_initialized: {
    const Field *field = RESOLVED(Field, OPERAND);
    sp -= type_slots(field->type);
    field_write(field, class_mirror(field->holder), *sp);
    NEXT(3);
}

    /* Objects. */
op_new_checking:
    CHECK(initialize_for(t, RESOLVED(Class, OPERAND), pc, OP_new_initialized));
op_new_initialized: {
    Class *type = RESOLVED(Class, OPERAND);
    Object *object = object_new_in_tlab(t, type);
    if (UNLIKELY(!object)) object = CHECKED(object_new(t, type));
    PUSH(slot_object(object), 1, 3);
}
op_newarray: {
    static const char types[] = {[4] = 'Z', 'C', 'F', 'D', 'B', 'S', 'I', 'J'}; /* JVMS table 6.5.newarray-A */
    Object *array;
    array = CHECKED(array_new(t, primitive_array_class(types[pc[1]]), sp[-1].i));
    REPLACE(1, slot_object(array), 1, 2);
}
op_anewarray_linked: {
    Object *array;
    array = CHECKED(array_new(t, RESOLVED(Class, OPERAND)->array_class, sp[-1].i));
    REPLACE(1, slot_object(array), 1, 3);
}
op_multianewarray_linked: {
    Object *array;
    array = CHECKED(new_multi_array(t, RESOLVED(Class, OPERAND), sp - pc[3], pc[3]));
    REPLACE(pc[3], slot_object(array), 1, 4);
}
op_checkcast_linked: {
    const Object *object = ref_decode(sp[-1].ref);
    if (object && UNLIKELY(!class_is_subtype(object_class(object), RESOLVED(Class, OPERAND))))
        THROW(throw_class_cast(t, object_class(object), RESOLVED(Class, OPERAND)));
    NEXT(3);
}
op_instanceof_linked: REPLACE(1, slot_int(object_is_instance(ref_decode(sp[-1].ref), RESOLVED(Class, OPERAND))), 1, 3);
op_monitorenter:
    SAVE();
    monitor_enter_or_unmount(t, NON_NULL(sp[-1]));
    sp--;
    NEXT(1);
op_monitorexit:
    if (UNLIKELY(!monitor_exit(t, NON_NULL(sp[-1])))) THROW(throw_illegal_monitor_state(t));
    sp--;
    NEXT(1);
op_monitor_unpaired:
    SAVE();
    NON_NULL(sp[-1]);
    if (frame->body->bytecode->bytes[frame_bci(frame)] == OP_monitorenter)
        CHECK(unpaired_monitor_enter(t, frame, sp - 1));
    else
        CHECK(unpaired_monitor_exit(t, frame, ref_decode(sp[-1].ref)));
    sp--;
    NEXT(1);

    /* Calls. Each sets `callee` and `args`. */
op_invoke_static_checking:
    CHECK(initialize_for(t, ((Method *)meta_pointer(SITE->target))->holder, pc, OP_invoke_static));
op_invoke_static:
    callee = meta_pointer(SITE->target);
    args = sp - callee->argument_slots;
    INVOKE();
op_invoke_object_init:
    if (LIKELY(!object_class(NON_NULL(sp[-1]))->has_finalizer)) {
        sp--;
        NEXT(3);
    }
op_invoke_direct:
    callee = meta_pointer(SITE->target);
    args = sp - callee->argument_slots;
    NON_NULL(args[0]);
    INVOKE();
op_invoke_direct_checking:
    args = sp - ((Method *)meta_pointer(SITE->target))->argument_slots;
    CHECK(check_special_receiver(t, object_class(NON_NULL(args[0])), frame->body->method->holder));
    goto op_invoke_direct;
op_invoke_adapter: {
    const CallSite *site = SITE;
    /* Nothing lies above the youngest frame, so there is always a slot for it. */
    if (site->appendix) *sp++ = slot_long(*(Ref *)meta_pointer(site->appendix));
    callee = meta_pointer(site->target);
    args = sp - callee->argument_slots;
    goto invoke;
}
op_invoke_interface_checking:
    args = sp - ((Method *)meta_pointer(SITE->target))->argument_slots;
    callee = CHECKED(select_checking(t, frame->body, SITE, object_class(NON_NULL(args[0]))));
    args = sp - callee->argument_slots;
    goto invoke;
op_invoke_interface: {
    CallSite *site = SITE;
    const Method *target = meta_pointer(site->target);
    args = sp - target->argument_slots;
    const Class *type = object_class(NON_NULL(args[0]));
    const Secondary *entry = class_find_secondary(type, target->holder);
    if (UNLIKELY(!entry)) THROW(link_throw_not_implemented(t, type, target->holder));
    record_receiver(site, type);
    callee = ((Method **)meta_pointer(entry->methods))[target->table_index];
    INVOKE();
}
op_invoke_virtual: {
    CallSite *site = SITE;
    const Method *target = meta_pointer(site->target);
    args = sp - target->argument_slots;
    const Class *type = object_class(NON_NULL(args[0]));
    record_receiver(site, type);
    callee = type->vtable[target->table_index];
}
invoke:
    INVOKE();
invoke_unprepared:
    sp = args;
    body = prepare_call(t, callee, sp);
    if (!body) goto throwing;
    args = sp;
    callee = body->method;
    ENTER();
enter_slowly:
    if (frame_enter(t, frame)) goto reload;
    callee = frame->body->method;
    args = locals;
    frame = t->frame;
    /* These leave the result in the first argument's slot, where a void one does no harm. */
invoke_compiled: {
    int width = type_slots(callee->result_type);
    sp = args;
    /* Code that makes no call checks no limit, yet a trap in it runs this loop again, further down the stack. */
    if (UNLIKELY(!stacks_have_room(t, callee, sp))) goto throwing;
    result = UNLIKELY(thread_must_interpret(t)) ? interpreter_call(t, callee, sp) : compiled_call(t, callee, sp);
    *sp = result;
    sp += width;
    goto returned;
}
invoke_other_kind: {
    if (callee->kind >= METHOD_INVOKE_BASIC) {
        sp = args;
        callee = follow_jumps(t, callee, sp);
        if (!callee) goto throwing;
        args = sp;
        sp += callee->argument_slots;
        goto invoke;
    }
    int width = type_slots(callee->result_type);
    sp = args;
    result = call_without_bytecode(t, callee, sp);
    *sp = result;
    sp += width;
}
returned:
    locals = frame->locals;
    pc = frame->pc;
    if (UNLIKELY(exception_is_pending(t))) goto throwing;
    NEXT(3);

    /* Returns. */
op_ireturn: op_freturn: op_areturn: RETURN(sp[-1], 1);
op_lreturn: op_dreturn: RETURN(sp[-2], 2);
op_return_boolean: RETURN(slot_int(sp[-1].i & 1), 1);
op_return_narrow: RETURN(slot_int(narrow_int(frame->body->method->result_type, sp[-1].i)), 1);
op_return: RETURN(slot_int(0), 0);
op_return_checking:
    if (frame->body->has_unpaired_monitors) CHECK(unpaired_monitors_allow_return(t, frame));
    SAVE();
    if (UNLIKELY(t->owes_stack_overflow) && !stack_reserve_settle(t)) goto unwinding;
    goto *dispatch.plain[quick_return_opcode(frame->body->bytecode->bytes[frame_bci(frame)], frame->body->method->result_type)];
op_return_from_object_init:
    if (object_class(ref_decode(locals[0].ref))->has_finalizer)
        CHECK(object_register_finalizer(t, ref_decode(locals[0].ref)));
    goto op_return;
leave_slowly:
    if (frame->lock) {
        frame->pc = pc;
        frame->top = frame->operands;
        *sp = result; /* Unlocking collects only if it throws. */
        result = frame_unlock(t, frame) ? *sp : (Slot){0};
    }
leave: /* With `result`, or with an exception pending. */
    t->frame = frame->caller;
    if (frame->returns_to_c) return result;
    sp = frame->locals + type_slots(frame->body->method->result_type);
    locals = frame->locals;
    frame = frame->caller;
    *locals = result;
    goto returned;

loop_event: {
    Slot value;
    SAVE();
    if (loop_needs_attention(t, frame->body, &value) == LOOP_CONTINUES) goto reload;
    result = value;
    goto leave;
}

    /* Exceptions. */
op_athrow: THROW(throw_object(t, NON_NULL(sp[-1])));
null_pointer: THROW(throw_null_pointer(t));
zero_divisor: THROW(throw_division_by_zero(t));
bad_index: THROW(throw_array_index(t, args[1].i, array_length(ref_decode(args[0].ref))));
throwing: /* The frame's pc has been saved. */
    if (frame_catch(t, frame)) {
        safepoint_poll_in_java(t); /* Handlers can form a loop that has no branch. */
        goto reload;
    }
unwinding:
    result = slot_int(0);
    if (!frame->lock) goto leave;
    pc = frame->pc;
    sp = frame->top;
    goto leave_slowly;
    /* clang-format on */
}
