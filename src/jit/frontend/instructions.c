/* What each instruction adds to the graph. */
#include "base/flags.h"
#include "jit/frontend/builder.h"
#include "jit/intrinsics/concatenation.h"
#include "jit/intrinsics/leaf_functions.h"

#include <string.h>

static void build_shuffle(Scope *s, const OpcodeInfo *info) {
    Node *taken[4];
    int count = (int)strlen(info->pops);
    s->depth -= count;
    memcpy(taken, &s->slots[s->max_locals + s->depth], (size_t)count * sizeof(Node *));
    for (const char *p = info->pushes; *p; p++) s->slots[s->max_locals + s->depth++] = taken[*p - 'a'];
}

/* A checkpoint that holds the old value would keep it in a register beside the new one. */
static void set_local(Builder *b, int index, Node *value) {
    Scope *s = b->scope;
    s->slots[index] = s->map->is_dead_after[s->instruction.bci] ? NULL : value;
    const State *state = b->checkpoint;
    for (uint32_t i = 1; state && state->place->body == s->body && i < state->count; i++)
        if (state->slots[i] == (uint32_t)index) b->checkpoint = NULL;
}

MAY_GC static Node *load_constant(Builder *b, int index) {
    MethodBody *body = b->scope->body;
    const Constants *constants = &body->pool->file->constants;
    switch (constant_tag(constants, index)) {
    case CONSTANT_Integer: return constant(b->g, TYPE_INT, constants->words[index]);
    case CONSTANT_Float: return constant(b->g, TYPE_FLOAT, constants->words[index]);
    case CONSTANT_Long: return constant(b->g, TYPE_LONG, (int64_t)constant_wide(constants, index));
    case CONSTANT_Double: return constant(b->g, TYPE_DOUBLE, (int64_t)constant_wide(constants, index));
    default: break;
    }
    Node *value = constant_in_pool(b->c, body, index);
    if (value) return value;
    /* Interning it ahead of time would change what String.intern returns meanwhile. */
    if (flags.CompileAtOnce && constant_tag(constants, index) == CONSTANT_String)
        return call_vm(b, RUNTIME_RESOLVE_STRING, TYPE_REF, constant_address(b->g, ADDRESS_OF_OTHER, body->pool),
                       constant_int(b->g, index));
    trap(b, TRAP_UNREACHED);
    return NULL;
}

static Node *float_remainder(Builder *b, Node *left, Node *right) {
    Node *call = NODE(b->g, IR_CALL_LEAF, left->type, left, right);
    call->leaf.function =
        left->type == TYPE_FLOAT ? (const void *)leaf_float_remainder : (const void *)leaf_double_remainder;
    return add(b, call);
}

static void build_binary(Builder *b, Op op, const OpcodeInfo *info) {
    Type type = type_of_letter(info->pops[0]);
    Node *right = pop(b, type_of_letter(info->pops[1])), *left = pop(b, type);
    if (op == IR_REM && type_is_float(type)) return push(b, float_remainder(b, left, right));
    if (info->effects & THROWS)
        right = check(b, (Test){TEST_EQ, true, right, constant(b->g, type, 0)}, right, TRAP_ZERO_CHECK,
                      RUNTIME_THROW_ZERO, NULL, NULL);
    push(b, ADD(b, op, type, left, right));
}

/* `relation` counts from 0 through ==, !=, <, >=, > and <=, as the opcodes do. */
static void build_comparison(Builder *b, int relation, Node *left, Node *right) {
    bool is_swapped = relation >= 4;
    build_branch(b, (Test){relation < 2 ? TEST_EQ : TEST_LT, relation & 1, is_swapped ? right : left,
                           is_swapped ? left : right});
}

static void build_class_test(Builder *b) {
    const Scope *s = b->scope;
    bool is_cast = s->instruction.opcode == OP_checkcast;
    Node *object = pop(b, TYPE_REF);
    if (!query_is_linked(b->c, s->body, &s->instruction)) {
        guard(b, (Test){TEST_EQ, false, object, constant_null(b->g)}, NULL, TRAP_UNREACHED);
        return push(b, is_cast ? constant_null(b->g) : constant_int(b->g, 0));
    }
    const Class *tested = query_linked_class(b->c, s->body, &s->instruction);
    Node *type = constant_class(b->g, tested);
    object = speculate_on_class(b, object, tested);
    if (!is_cast) return push(b, add_boolean(b, (Test){TEST_INSTANCE, false, object, type}));
    push(b, check(b, (Test){TEST_CASTABLE, false, object, type}, object, TRAP_CLASS_CHECK, RUNTIME_THROW_CAST, object,
                  type));
}

/* If the thread blocks, it has the lock by the time that the frame can be deoptimized. */
static void build_monitor_enter(Builder *b) {
    Scope *s = b->scope;
    Node *enter = add_effect(b, NODE(b->g, IR_MONITOR_ENTER, TYPE_VOID, check_null(b, pop(b, TYPE_REF))));
    s->instruction.bci = s->instruction.next;
    s->place = NULL;
    s->depth_before = s->depth;
    enter->state = checkpoint_here(b);
    enter->on_exception = SAFEPOINT_DEOPTIMIZES;
}

static void build_monitor_exit(Builder *b) {
    Node *exit = NODE(b->g, IR_MONITOR_EXIT, TYPE_VOID, check_null(b, pop(b, TYPE_REF)));
    exit->state = checkpoint(b);
    exit->reason = TRAP_INTERPRET;
    add_effect(b, exit);
}

MAY_GC static void build_linked(Builder *b, MAY_GC void (*build)(Builder *b)) {
    if (!query_is_linked(b->c, b->scope->body, &b->scope->instruction)) return trap(b, TRAP_UNREACHED);
    build(b);
}

static Node *small_float(Builder *b, Type type, int value) {
    return constant(b->g, type, (type == TYPE_FLOAT ? (Slot){.f = (float)value} : (Slot){.d = value}).l);
}

void build_instruction(Builder *b) {
    static const char element_letters[] = "IJFDLBCS";
    static const Op arithmetic[] = {IR_ADD, IR_SUB, IR_MUL, IR_DIV, IR_REM};
    static const Op bitwise[] = {IR_SHL, IR_SHR, IR_USHR, IR_AND, IR_OR, IR_XOR};
    Scope *s = b->scope;
    Graph *g = b->g;
    const Instruction *instruction = &s->instruction;
    Opcode opcode = instruction->opcode;
    const OpcodeInfo *info = &opcode_info[opcode];
    Type operand = type_of_letter(info->pops[0]), result = type_of_letter(info->pushes[0]);
    Node *right;
    switch (opcode) {
    case OP_nop: return;
    case OP_aconst_null: return push(b, constant_null(g));
    case OP_iconst_m1 ... OP_iconst_5: return push(b, constant_int(g, (int)opcode - OP_iconst_0));
    case OP_lconst_0 ... OP_lconst_1: return push(b, constant(g, TYPE_LONG, opcode - OP_lconst_0));
    case OP_fconst_0 ... OP_fconst_2: return push(b, small_float(b, TYPE_FLOAT, (int)opcode - OP_fconst_0));
    case OP_dconst_0 ... OP_dconst_1: return push(b, small_float(b, TYPE_DOUBLE, (int)opcode - OP_dconst_0));
    case OP_bipush ... OP_sipush: return push(b, constant_int(g, instruction->value));
    case OP_ldc ... OP_ldc2_w: return push(b, load_constant(b, instruction->index));
    case OP_iload ... OP_aload:
        push(b, s->slots[instruction->index]);
        if (s->map->is_dead_after[instruction->bci]) s->slots[instruction->index] = NULL;
        return;
    case OP_istore ... OP_astore: return set_local(b, instruction->index, pop(b, operand));
    case OP_iinc:
        return set_local(b, instruction->index,
                         ADD(b, IR_ADD, TYPE_INT, s->slots[instruction->index], constant_int(g, instruction->value)));
    case OP_iaload ... OP_saload: return build_array_load(b, element_letters[opcode - OP_iaload]);
    case OP_iastore ... OP_sastore: return build_array_store(b, element_letters[opcode - OP_iastore]);
    case OP_pop ... OP_swap: return build_shuffle(s, info);
    case OP_iadd ... OP_drem: return build_binary(b, arithmetic[(opcode - OP_iadd) / 4], info);
    case OP_ineg ... OP_dneg: return push(b, ADD(b, IR_NEG, result, pop(b, operand)));
    case OP_ishl ... OP_lxor: return build_binary(b, bitwise[(opcode - OP_ishl) / 2], info);
    case OP_i2l ... OP_d2f: return push(b, ADD(b, IR_CONVERT, result, pop(b, operand)));
    case OP_i2b ... OP_i2s: return push(b, narrow(b, "BCS"[opcode - OP_i2b], pop(b, TYPE_INT)));
    case OP_lcmp ... OP_dcmpg:
        if (is_optimizing(b)) checkpoint(b); /* A state from after it would need the three-way result. */
        right = pop(b, operand);
        return push(b, add_with_bits(b, NODE(g, IR_COMPARE, TYPE_INT, pop(b, operand), right),
                                     opcode == OP_fcmpl || opcode == OP_dcmpl ? -1 : 1));
    case OP_ifeq ... OP_ifle: return build_comparison(b, (int)opcode - OP_ifeq, pop(b, TYPE_INT), constant_int(g, 0));
    case OP_if_icmpeq ... OP_if_acmpne:
        right = pop(b, operand);
        return build_comparison(b, ((int)opcode - OP_if_icmpeq) % 6, pop(b, operand), right);
    case OP_ifnull ... OP_ifnonnull:
        return build_comparison(b, (int)opcode - OP_ifnull, pop(b, TYPE_REF), constant_null(g));
    case OP_goto: return arrive(b, s, instruction->target, NULL);
    case OP_tableswitch ... OP_lookupswitch: return build_switch(b, pop(b, TYPE_INT));
    case OP_ireturn ... OP_areturn: return build_return(b, pop(b, operand));
    case OP_return: return build_return(b, NULL);
    case OP_getstatic ... OP_putfield: return build_linked(b, build_field_access);
    case OP_invokevirtual ... OP_invokedynamic:
        if (!continue_append_chain(b)) build_linked(b, build_invoke);
        return;
    case OP_newarray: return build_allocation(b);
    case OP_new:
        if (!start_append_chain(b)) build_linked(b, build_allocation);
        return;
    case OP_anewarray:
    case OP_multianewarray: return build_linked(b, build_allocation);
    case OP_arraylength: return push(b, length_of(b, check_null(b, pop(b, TYPE_REF))));
    case OP_athrow: return build_throw(b, check_null(b, pop(b, TYPE_REF)));
    case OP_checkcast ... OP_instanceof: return build_class_test(b);
    case OP_monitorenter: return build_monitor_enter(b);
    case OP_monitorexit: return build_monitor_exit(b);
    default: UNREACHABLE();
    }
}
