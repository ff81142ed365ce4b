/* Append chains: `new StringBuilder().append(a).append(b).toString()`, which is also what `+` became before Java 9.
 *
 * If the bytecode shows that the builder stays in one slot of the operand stack and meets nothing but such calls, it
 * is never made. The slot holds a REMOVED node instead, whose fields are the parts so far, and toString concatenates
 * them. Any code may compute the parts: if it is deoptimized, engine/removed_objects.c makes a builder from them. */
#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"
#include "jit/intrinsics/concatenation.h"
#include "jit/intrinsics/intrinsics.h"
#include "model/well_known.h"

#include <string.h>

#define LONGEST_CHAIN_BYTES 2000

typedef enum { NO_LINK, CONSTRUCTS, APPENDS, APPENDS_OBJECT, ENDS_CHAIN } LinkKind;

/* A call on the builder. */
typedef struct {
    LinkKind kind;
    char letter; /* Of its argument, or V. */
    Method *method;
} Link;

static const Constants *constants_of(const Scope *s) { return &s->body->pool->file->constants; }

static LinkKind kind_of(const Method *method) {
    const char *parameters = method->descriptor->text;
    bool takes_string = !strncmp(parameters, "(" J_STRING ")", strlen(J_STRING) + 2);
    if (method->name == SYMBOL("toString")) return ENDS_CHAIN;
    if (method->name == SYMBOL("<init>")) return takes_string || strchr(")I", parameters[1]) ? CONSTRUCTS : NO_LINK;
    if (method->name != SYMBOL("append") || parameters[strlen(parameters) - 1] != ';') return NO_LINK;
    if (takes_string || strchr("IJCZ", parameters[1])) return APPENDS;
    /* Its body converts the object and appends the string, so it is inlined as a part of the chain. */
    bool takes_object = method->descriptor == SYMBOL("(" J_OBJECT ")" J_LANG("StringBuilder"));
    return takes_object && hint_body(method) ? APPENDS_OBJECT : NO_LINK;
}

static Link link_at(const Scope *s, const Instruction *call, const Class *type) {
    const Constants *constants = constants_of(s);
    if (call->opcode != OP_invokevirtual && call->opcode != OP_invokespecial) return (Link){0};
    if (constant_text(constants, class_index_of(constants, call->index)) != type->name) return (Link){0};
    Method *method = class_declared_method(type, constant_member_name(constants, call->index),
                                           constant_member_descriptor(constants, call->index));
    if (!method || method->is_rewritten || !(method->access & ACC_PUBLIC) || method->access & ACC_SYNTHETIC)
        return (Link){0};
    char letter = method->descriptor->text[1];
    return (Link){kind_of(method), letter == ')' ? 'V' : letter, method};
}

/* Whether only jumps from earlier in the chain lead to the block. */
static bool is_inside(const Scope *s, const BytecodeBlock *block) {
    const Bytecode *code = s->body->bytecode;
    for (int i = 0; i < code->handler_count; i++)
        if (bytecode_handlers(code)[i].target == block->start) return false;
    FOR_EACH (predecessor, block->predecessors)
        if (predecessor->start < s->current->start || predecessor->start >= block->start) return false;
    return true;
}

static bool has_failed_at(const Scope *s, int bci, Link link) {
    return link.kind != APPENDS && history_has_trapped(s->body, bci, TRAP_RANGE_CHECK);
}

/* Follows the depth of the stack above the builder, from the `dup` after its `new`. Each link must be on all paths. */
static bool is_chain(const Builder *b, const Class *type) {
    const Scope *s = b->scope;
    const Bytecode *code = s->body->bytecode;
    int start = s->instruction.next, end = MIN(code->length, start + LONGEST_CHAIN_BYTES), furthest = 0, links = 0;
    if (s->map->is_irreducible || code->bytes[start] != OP_dup || s->map->starting_at[start]) return false;
    VECTOR(SwitchCase) jumps = {0}; /* The key is the depth at the target. */
    for (int bci = start + 1, depth = 0; bci < end && links < MOST_PARTS;) {
        if (s->map->starting_at[bci] && !is_inside(s, s->map->starting_at[bci])) return false;
        FOR_EACH (jump, jumps)
            if (jump.target == bci) depth = jump.key;
        if (depth < 0) return false;
        Instruction instruction = instruction_decode(code, bci);
        int popped, pushed;
        if (opcode_info[instruction.opcode].effects & SHUFFLES) {
            Shuffle shuffle = opcode_shuffle(instruction.opcode);
            popped = shuffle.popped;
            pushed = shuffle.pushed;
        } else {
            StackEffect effect = instruction_effect(constants_of(s), &instruction);
            popped = effect.popped;
            pushed = type_slots(effect.pushed);
        }
        if (popped > depth) {
            Link link = link_at(s, &instruction, type);
            if (!link.kind || popped != depth + 1 || bci < furthest || has_failed_at(s, bci, link)) return false;
            if ((link.kind == CONSTRUCTS) != (links == 0)) return false;
            if (link.kind == ENDS_CHAIN) return true;
            links++;
            depth = 0;
        } else {
            depth += pushed - popped;
        }
        for (int i = 0; i < instruction_target_count(&instruction); i++) {
            int target = instruction_target(&instruction, i);
            if (target <= bci) return false;
            furthest = MAX(furthest, target);
            VECTOR_PUSH_IN(b->g->arena, &jumps, ((SwitchCase){depth, target}));
        }
        if (opcode_info[instruction.opcode].effects & STOPS) depth = -1;
        bci = instruction.next;
    }
    return false;
}

static Node *unmade_builder(Builder *b, RemovedObject contents, Node *const *inputs) {
    Node *node = node_new(b->g, IR_REMOVED, TYPE_REF, contents.fields.count + 1, inputs);
    node->removed = arena_copy(b->g->arena, &contents, sizeof contents);
    node->stamp = (Stamp){.type = contents.type, .non_null = true, .exact = true};
    return node;
}

bool start_append_chain(Builder *b) {
    const Scope *s = b->scope;
    if (!is_optimizing(b) || !query_is_linked(b->c, s->body, &s->instruction)) return false;
    Class *type = query_linked_class(b->c, s->body, &s->instruction);
    bool is_builder = type->name == SYMBOL("java/lang/StringBuilder") || type->name == SYMBOL("java/lang/StringBuffer");
    if (!is_builder || !query_is_boot_class(type) || !is_chain(b, type)) return false;
    require_ready(b, type);
    assume_version(b->c, type);
    assume_version(b->c, type->super);
    push(b, unmade_builder(b, (RemovedObject){.type = type}, (Node *[]){constant_int(b->g, 0)}));
    return true;
}

/* `part` may have no value. */
static Node *with_part(Builder *b, const Node *builder, Part part) {
    RemovedObject contents = {.type = builder->removed->type, .length = HOLDS_PARTS};
    Node *inputs[MOST_PARTS + 2];
    memcpy(inputs, builder->inputs, builder->input_count * sizeof(Node *));
    inputs[builder->input_count] = part.value;
    FOR_EACH (field, builder->removed->fields) VECTOR_PUSH_IN(b->g->arena, &contents.fields, field);
    if (part.value) VECTOR_PUSH_IN(b->g->arena, &contents.fields, ((Access){.letter = part.letter}));
    return unmade_builder(b, contents, inputs);
}

/* A null string and a negative capacity are the constructor's to refuse. */
static void construct(Builder *b, Node *builder, Part part) {
    if (part.letter == 'L') guard(b, (Test){TEST_EQ, true, part.value, constant_null(b->g)}, NULL, TRAP_RANGE_CHECK);
    if (part.letter == 'I') guard(b, (Test){TEST_LT, true, part.value, constant_int(b->g, 0)}, NULL, TRAP_RANGE_CHECK);
    pop(b, TYPE_REF);
    push(b, with_part(b, builder, part.letter == 'L' ? part : (Part){0}));
}

MAY_GC static void append_object(Builder *b, Method *method, Node *builder, Node *object) {
    Edges results = {0};
    inline_call(b, (Call){.method = method,
                          .args = (Node *[]){builder, object},
                          .count = 2,
                          .result_type = TYPE_REF,
                          .results = &results});
    push(b, join(b, &results));
}

/* An empty builder yields the one empty string, which is left to the Java code. */
MAY_GC static void finish(Builder *b, const Node *builder) {
    Part parts[MOST_PARTS];
    FOR_EACH (field, builder->removed->fields)
        parts[field_index] = (Part){field.letter, builder->inputs[field_index + 1]};
    push(b, concatenate(b, parts, (int)builder->removed->fields.count, 1));
}

bool continue_append_chain(Builder *b) {
    Scope *s = b->scope;
    const Instruction *call = &s->instruction;
    if (!is_optimizing(b) || (call->opcode != OP_invokevirtual && call->opcode != OP_invokespecial)) return false;
    int slots = descriptor_parameter_slots(constant_member_descriptor(constants_of(s), call->index)->text);
    Node *builder = s->slots[s->max_locals + s->depth - slots - 1];
    if (builder->op != IR_REMOVED) return false;
    Link link = link_at(s, call, builder->removed->type);
    Part part = {link.letter, slots ? s->slots[s->max_locals + s->depth - slots] : NULL};
    s->depth -= slots + 1;
    switch (link.kind) {
    case NO_LINK: trap(b, TRAP_INTERPRET); break; /* An agent has just changed the class. */
    case CONSTRUCTS: construct(b, builder, part); break;
    case APPENDS: push(b, with_part(b, builder, part)); break;
    case APPENDS_OBJECT: append_object(b, link.method, builder, part.value); break;
    case ENDS_CHAIN: finish(b, builder); break;
    }
    return true;
}
