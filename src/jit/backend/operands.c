/* Addresses, memory operands, constants and moves. */
#include "classfile/descriptor.h"
#include "jit/backend/instructions.h"

static Node *index_of(const Node *access) {
    return access->op == IR_LENGTH || is_constant_equal(access->inputs[1], 0) ? NULL : access->inputs[1];
}

void select_address(Selector *s, const Node *access) {
    if (access->inputs[0]->op == IR_THREAD)
        fold_input(s, access->inputs[0]);
    else
        need(s, access->inputs[0], IN_REGISTER);
    if (index_of(access)) need(s, index_of(access), IN_REGISTER);
}

bool target_addresses_by_reference(void) { return HAS_MEMORY_OPERANDS && refs_are_plain(); }

Operand at_object(const Emitter *e, const Node *object, int32_t offset) {
    if (object->type != TYPE_REF) return at(register_of(e, object), offset);
    ASSERT(refs_are_plain());
    return at_plain_reference(register_of(e, object), offset);
}

Operand address_of(Emitter *e, const Node *node, Register scratch) {
    if (node->op == IR_LENGTH) return at_object(e, node->inputs[0], ARRAY_LENGTH_OFFSET);
    Register base = node->inputs[0]->op == IR_THREAD ? THREAD_REGISTER : register_of(e, node->inputs[0]);
    Register index = index_of(node) ? register_of(e, index_of(node)) : NO_REGISTER;
    Access access = node->access;
    if (node->inputs[0]->type != TYPE_REF) return at_indexed(base, index, access.shift, access.offset);
    if (!refs_are_plain()) { /* Only a barrier has a reference here. */
        emit_decode(e->a, scratch, base, NULL_FAULTS);
        return at_indexed(scratch, index, access.shift, access.offset);
    }
    if (index == NO_REGISTER) return at_plain_reference(base, access.offset);
    if (!access.shift) return at_indexed(index, base, PLAIN_REF_SHIFT, access.offset);
    asm_op(e->a, QWORD, X_LEA, scratch, at_indexed(index, base, PLAIN_REF_SHIFT - access.shift, 0));
    return at_indexed(NO_REGISTER, scratch, access.shift, access.offset);
}

bool fold_load(Selector *s, Node *value) {
    bool is_load =
        value->op == IR_LOAD && value->access.base_kind != BASE_CLASS && type_shift(value->access.letter) >= DWORD;
    if (!HAS_MEMORY_OPERANDS || !(is_load || value->op == IR_LENGTH) || !can_fold(s, value)) return false;
    fold_input(s, value);
    select_address(s, value);
    return true;
}

Encoding integer_encoding(Op op) {
    switch (op) {
    case IR_ADD: return X_ADD;
    case IR_SUB: return X_SUB;
    case IR_AND: return X_AND;
    case IR_OR: return X_OR;
    case IR_XOR: return X_XOR;
    default: return 0;
    }
}

static bool is_in_memory(const Node *value) {
    return HAS_MEMORY_OPERANDS && is_rematerialized(value) && !is_immediate(value);
}

void select_operand(Selector *s, Node *value) {
    if (!is_in_memory(value) && !fold_load(s, value)) need(s, value, IN_REGISTER_OR_SLOT);
}

static Operand root_of(Node *object) {
    object->object->is_used = true;
    return at_address(object->object->slot);
}

Operand operand_of(Emitter *e, Node *value) {
    if (is_folded(e, value)) {
        Operand address = address_of(e, value, SECOND_SCRATCH);
        expect_fault(e, value);
        return address;
    }
    if (!is_rematerialized(value) || register_of(e, value) != NO_REGISTER) return location_of(e, value);
    return value->op == IR_OBJECT ? root_of(value) : asm_literal(e->a, &value->bits, sizeof value->bits);
}

bool operand_reads(const Emitter *e, const Node *value, Register r) {
    if (!is_folded(e, value)) return register_of(e, value) == r;
    return register_of(e, value->inputs[0]) == r || (index_of(value) && register_of(e, index_of(value)) == r);
}

static void load_constant(Emitter *e, Register r, Node *node) {
    if (node->op == IR_OBJECT) {
        asm_load(e->a, DWORD, r, root_of(node));
    } else if (node->address_kind) {
        asm_load_field(e->a, r, FIELD_WORD, (uint32_t)node->bits);
        note_constant(e, node);
    } else {
        asm_load_bits(e->a, width_of(node), r, node->bits);
    }
}

void load_value(Emitter *e, Register r, Node *value) {
    if (is_rematerialized(value) && register_of(e, value) == NO_REGISTER)
        load_constant(e, r, value);
    else
        asm_load(e->a, width_of(value), r, operand_of(e, value));
}

void apply_constant(Emitter *e, Width width, Encoding encoding, Operand operand, const Node *value) {
    if (!value->address_kind) return asm_immediate(e->a, width, encoding, operand, (int32_t)value->bits);
    asm_immediate_field(e->a, width, encoding, operand, (int32_t)value->bits);
    note_constant(e, value);
}

/* The header's top bit is set only while the collector runs, so the mask can be a short one. */
void load_class(Emitter *e, Register r, const Node *object) {
    asm_load(e->a, DWORD, r, at_object(e, object, offsetof(Object, header)));
    asm_immediate(e->a, DWORD, X_AND, in_register(r), (int32_t)(HEADER_CLASS_MASK | HEADER_FORWARDED));
}

void target_move(Emitter *e, Type type, Operand to, Operand from) {
    Width width = type_bytes(type) > 4 ? QWORD : DWORD;
    if (to.is_memory && from.is_memory) {
        for (int done = 0; done < type_bytes(type); done += (int)sizeof(Slot)) {
            asm_load(e->a, width, SCRATCH, at(from.base, from.displacement + done));
            asm_store(e->a, width, at(to.base, to.displacement + done), SCRATCH);
        }
    } else if (type_is_vector(type)) {
        asm_move_vector(e->a, type_bytes(type), to, from);
    } else if (to.is_memory) {
        asm_store(e->a, width, to, from.base);
    } else {
        asm_load(e->a, width, to.base, from);
    }
}

void target_move_constant(Emitter *e, Operand to, Node *value) {
    if (!to.is_memory) {
        if (is_constant_equal(value, 0) && !register_is_float(to.base)) return asm_op(e->a, DWORD, X_XOR, to.base, to);
        return load_constant(e, to.base, value);
    }
    if (is_constant(value) && (width_of(value) == DWORD || fits_int32(value->bits)))
        return apply_constant(e, width_of(value), X_STORE, to, value);
    load_constant(e, SECOND_SCRATCH, value);
    asm_store(e->a, width_of(value), to, SECOND_SCRATCH);
}
