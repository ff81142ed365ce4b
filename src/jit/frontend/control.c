/* Walking a method's blocks: entries, joins, loops and returns. */
#include "base/flags.h"
#include "base/weak_memory.h"
#include "classfile/descriptor.h"
#include "classfile/slot_types.h"
#include "jit/frontend/builder.h"
#include "jit/vector/boxes.h"

#include <string.h>

#define GUESSED_TRIPS 8.0f
#define MOST_RETURNS 16
#define MOST_REPEATED_TESTS 7

const BlockMap *map_of(Builder *b, MethodBody *body) {
    BlockMap *map = table_get(&b->maps, body);
    if (map) return map;
    map = block_map_new(b->g->arena, body->bytecode, 0);
    table_put(&b->maps, body, map);
    return map;
}

Scope *scope_new(Builder *b, MethodBody *body, const BlockMap *map) {
    Scope *s = ARENA_NEW(b->g->arena, Scope);
    *s = (Scope){.caller = b->scope,
                 .body = body,
                 .map = map,
                 .level = b->scope ? b->scope->level + 1 : 0,
                 .max_locals = body->max_locals};
    s->slots = ARENA_ARRAY(b->g->arena, Node *, body->max_locals + body->bytecode->max_stack + 1);
    s->arrivals = ARENA_ARRAY(b->g->arena, Arrivals, map->blocks.count);
    b->g->is_irreducible |= map->is_irreducible;
    query_use_body(b->c, body);
    return s;
}

static bool is_locked_by_caller(const Scope *s, Node *object) {
    for (const Scope *caller = s->caller; caller; caller = caller->caller)
        if (caller->lock && node_same_value(caller->lock, object)) return true;
    return false;
}

/* A nested lock is left out. The scope's states then have none either, so after deoptimization the interpreter has
 * nothing to unlock. That is not done to a method with a loop, whose OSR code would expect a lock. */
void scope_lock(Builder *b) {
    Scope *s = b->scope;
    Method *method = s->body->method;
    if (!(method->access & ACC_SYNCHRONIZED)) return;
    Node *object = method_is_static(method) ? constant_mirror(b->c, method->holder) : s->slots[0];
    if (!s->map->has_loops && is_locked_by_caller(s, object)) return;
    s->lock = object;
    Node *enter = add_effect(b, NODE(b->g, IR_MONITOR_ENTER, TYPE_VOID, s->lock));
    enter->on_exception = SAFEPOINT_DEOPTIMIZES;
    enter->state = checkpoint_here(b);
}

void scope_unlock(Builder *b, const Scope *scope, State *state) {
    Node *exit = add_effect(b, NODE(b->g, IR_MONITOR_EXIT, TYPE_VOID, scope->lock));
    exit->state = state;
    exit->reason = TRAP_INTERPRET;
}

/* Whoever reads a final field must also see what the constructor has put in the objects behind it (JLS 17.5). */
static bool freezes_references(const Method *method) {
    if (!MEMORY_IS_WEAK || method->name != SYMBOL("<init>")) return false;
    const Class *type = method->holder;
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++)
        if ((field->access & (ACC_FINAL | ACC_STATIC)) == ACC_FINAL && field->type == 'L') return true;
    return false;
}

void scope_freeze(Builder *b, Scope *s) {
    if (!b->is_dead && freezes_references(s->body->method))
        add(b, node_new(b->g, IR_FREEZE, TYPE_VOID, s->receiver != NULL, &s->receiver));
}

void build_return(Builder *b, Node *value) {
    Scope *s = b->scope;
    scope_freeze(b, s);
    if (value) value = narrow(b, s->body->method->result_type, value);
    if (s->lock) scope_unlock(b, s, checkpoint(b));
    if (s->returns) return leave_to(b, s->returns, value);
    end_path(b, node_new(b->g, IR_RETURN, TYPE_VOID, value != NULL, &value));
}

static void close_loop(Builder *b, const Arrivals *loop, Edge edge, int slot_count) {
    block_goto(b->g, edge.block, loop->header);
    for (int i = 0; i < slot_count; i++) {
        Node *phi = loop->phis[i], *value = edge.slots[i];
        if (phi) node_add_input(b->g, phi, value && value->type == phi->type ? value : constant(b->g, phi->type, 0));
    }
}

void arrive(Builder *b, Scope *scope, int bci, Node *exception) {
    if (b->is_dead) return;
    const BytecodeBlock *target = scope->map->starting_at[bci];
    Edge edge = leave(b, NULL);
    edge.depth = exception ? 1 : scope->depth;
    edge.slots = arena_copy(b->g->arena, scope->slots, (size_t)(scope->max_locals + edge.depth) * sizeof(Node *));
    if (exception) {
        edge.slots[scope->max_locals] = exception;
        edge.checkpoint = NULL;
    }
    for (int i = 0; i < scope->max_locals; i++)
        if (!set_has(target->live_in, (uint32_t)i)) edge.slots[i] = NULL;
    Arrivals *arrivals = &scope->arrivals[target->order];
    if (arrivals->header) return close_loop(b, arrivals, edge, scope->max_locals + edge.depth);
    VECTOR_PUSH_IN(b->g->arena, &arrivals->pending, edge);
    scope->first_pending = MIN(scope->first_pending, target->order);
}

static void begin_instruction(Scope *s, int bci) {
    s->instruction = instruction_decode(s->body->bytecode, bci);
    s->place = NULL;
    s->depth_before = s->depth;
    s->is_forked = false;
}

/* A variable that enters a loop with a vector of the Vector API mostly keeps that class. Knowing it now lets the calls
 * in the loop be inlined, which the profiles that all species share would not. */
static void assume_vector_classes(Builder *b, Node *const *phis) {
    for (int i = 0; i < b->scope->max_locals && !b->is_dead; i++) {
        Stamp entry = phis[i] && phis[i]->type == TYPE_REF ? phis[i]->inputs[0]->stamp : (Stamp){0};
        if (!entry.exact || !vector_payload_holder(entry.type) || has_trapped(b, TRAP_RECEIVER)) continue;
        Node *value = guard(b, (Test){TEST_EQ, true, phis[i], constant_null(b->g)}, phis[i], TRAP_RECEIVER);
        guard(b, (Test){TEST_EXACT, false, value, constant_class(b->g, entry.type)}, value, TRAP_RECEIVER);
    }
}

static void open_loop(Builder *b, const BytecodeBlock *block, Arrivals *loop) {
    Scope *s = b->scope;
    begin_instruction(s, block->start);
    Profile profile = profile_of(b, NOTE_LOOP, 2 * sizeof(uint32_t));
    const uint32_t *counts = profile.counts;
    float trips = counts && counts[1] ? (float)counts[1] / (float)MAX(counts[0], 1) : GUESSED_TRIPS;
    add_count(b, profile, 0);
    loop->header = block_new(b->g, b->block->frequency * trips);
    block_goto(b->g, b->block, loop->header);
    b->block = loop->header;
    b->peak_frequency = MAX(b->peak_frequency, b->block->frequency);
    loop->phis = ARENA_ARRAY(b->g->arena, Node *, s->max_locals + s->depth);
    for (int i = 0; i < s->max_locals + s->depth; i++) {
        if (!s->slots[i] || (i < s->max_locals && !set_has(block->assigned, (uint32_t)i))) continue;
        s->slots[i] = loop->phis[i] = NODE(b->g, IR_PHI, s->slots[i]->type, s->slots[i]);
        block_add_phi(b->g, b->block, loop->phis[i]);
    }
    Node *poll = add_effect(b, node_new(b->g, IR_POLL, TYPE_VOID, 0, NULL));
    poll->state = checkpoint_here(b);
    poll->on_exception = SAFEPOINT_DEOPTIMIZES;
    assume_vector_classes(b, loop->phis);
    const CompileTask *task = &b->c->task;
    if (task->has_countdown && !is_optimizing(b))
        poll->bits = meta_ref(history_loop_countdown(history_of(task->body), task->mode, task->is_thorough));
    add_count(b, profile, 1);
}

static void trap_at_random(Builder *b) {
    Node *countdown = constant_address(b->g, ADDRESS_OF_OTHER, random_trap_countdown);
    guard(b, (Test){TEST_COUNTDOWN, false, countdown, constant_int(b->g, 0)}, NULL, TRAP_INTERPRET);
}

MAY_GC static void parse_block(Builder *b, const BytecodeBlock *block) {
    Scope *s = b->scope;
    s->current = block;
    for (int bci = block->start; bci < block->end && !b->is_dead; bci = s->instruction.next) {
        size_t bytes = b->c->arena.bytes;
        begin_instruction(s, bci);
        if (UNLIKELY(flags.DeoptimizeAtRandom) && opcode_info[s->instruction.opcode].effects & (THROWS | BRANCHES))
            trap_at_random(b);
        if (UNLIKELY(query_is_watched(s->body, bci))) return trap_with(b, TRAP_INTERPRET, checkpoint_here(b));
        mark_checkpoint(b);
        build_instruction(b);
        if (b->c->arena.bytes != bytes && is_over_budget(b->c))
            end_path(b, node_new(b->g, IR_DEAD_END, TYPE_VOID, 0, NULL));
    }
    if (b->is_dead) return;
    if (b->has_allocations && is_optimizing(b)) begin_instruction(s, block->end);
    mark_checkpoint(b);
    arrive(b, s, block->end, NULL);
}

/* A block that only returns or tests a value is parsed for each path, if that decides the test on one of them. */
static bool is_parsed_per_path(const Scope *s, const BytecodeBlock *block, const Edges *edges) {
    Opcode opcode = s->body->bytecode->bytes[block->start];
    if (block->is_header) return false;
    if (opcode >= OP_ireturn && opcode <= OP_return) return !s->lock && edges->count <= MOST_RETURNS;
    bool is_switch = opcode_info[opcode].effects & SWITCHES;
    if (!is_switch && opcode != OP_ifeq && opcode != OP_ifne) return false;
    uint32_t undecided = 0;
    FOR_EACH (edge, *edges) undecided += !is_constant(edge.slots[s->max_locals + edge.depth - 1]);
    return undecided < edges->count && undecided <= (is_switch ? 1 : MOST_REPEATED_TESTS);
}

/* Blocks are taken in reverse postorder, so each has all its forward edges when its turn comes. In irreducible code a
 * block can be reached again later, and is then parsed again; a header never is. */
void parse_scope(Builder *b, Scope *s, int bci) {
    arrive(b, s, bci, NULL);
    while (s->first_pending < s->map->blocks.count && !b->c->is_over_budget) {
        const BytecodeBlock *block = s->map->blocks.items[s->first_pending];
        Arrivals *arrivals = &s->arrivals[s->first_pending++];
        Edges edges = arrivals->pending;
        arrivals->pending = (Edges){0};
        if (is_parsed_per_path(s, block, &edges)) {
            FOR_EACH (edge, edges) {
                resume(b, edge);
                parse_block(b, block);
            }
        } else if (edges.count) {
            join(b, &edges);
            if (block->is_header) open_loop(b, block, arrivals);
            parse_block(b, block);
        }
    }
}

static Node *add_parameter(Builder *b, Type type, Stamp stamp) {
    Node *parameter = node_new(b->g, IR_PARAMETER, type, 0, NULL);
    parameter->stamp = stamp;
    return add_with_bits(b, parameter, b->block->nodes.count);
}

MAY_GC static void enter_by_call(Builder *b) {
    Scope *s = b->scope;
    const Method *method = s->body->method;
    int slot = 0;
    if (!method_is_static(method))
        s->slots[slot++] = add_parameter(
            b, TYPE_REF, stamp_of_class(class_is_interface(method->holder) ? NULL : method->holder, true));
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        Type type = type_of_letter(*p);
        /* The verifier lets any int pass for a narrower one. */
        s->slots[slot] = add_parameter(
            b, type, type == TYPE_INT ? stamp_of_letter('I') : stamp_of_descriptor(b->c, method->holder, p));
        slot += 1 + type_is_wide(type);
    }
    scope_lock(b);
}

/* A row of classfile/slot_types.h, or NULL. */
static const char *types_of_slots(Builder *b, int bci) {
    const MethodBody *body = b->scope->body;
    return TRY(slot_types(b->g->arena, &body->pool->file->constants, body->bytecode, body->method->descriptor->text,
                          method_is_static(body->method)))[bci];
}

/* The entry of code for on-stack replacement (OSR). It starts at a loop's header instead of the method's start. Its
 * one parameter is the address of the interpreted frame's locals, from which it loads the live locals, the operands
 * and the lock of a synchronized method. */
static void enter_by_osr(Builder *b, int bci) {
    Scope *s = b->scope;
    Node *locals = add_parameter(b, TYPE_LONG, (Stamp){0}), *zero = constant_int(b->g, 0);
    Access access = {.alias = ALIAS_UNKNOWN, .base_kind = BASE_ADDRESS};
    const char *unread = query_agents_read_locals() ? types_of_slots(b, bci) : NULL;
    for (int i = 0; i < s->max_locals; i++) {
        if (!set_has(s->map->blocks.items[0]->live_in, (uint32_t)i)) continue;
        Type type = block_map_entry_type(b->g->arena, s->map, s->body->bytecode, i);
        if (type == TYPE_VOID && unread && unread[i] != SLOT_UNSET) type = type_of_letter(unread[i]);
        if (type == TYPE_VOID) continue;
        access.letter = "VIJFDL"[type];
        access.offset = i * (int32_t)sizeof(Slot);
        s->slots[i] = add_load(b, locals, zero, access);
    }
    const char *operands = operand_types_at(b->g->arena, &s->body->pool->file->constants, s->body->bytecode, bci);
    for (; operands[s->depth]; s->depth++) {
        if (operands[s->depth] == SLOT_UNSET) continue;
        access.letter = "VIJFDL"[type_of_letter(operands[s->depth])];
        access.offset = (s->max_locals + s->depth) * (int32_t)sizeof(Slot) + (int32_t)offsetof(Frame, operands);
        s->slots[s->max_locals + s->depth] = add_load(b, locals, zero, access);
    }
    if (!(s->body->method->access & ACC_SYNCHRONIZED)) return;
    access.letter = 'L';
    access.offset = s->max_locals * (int32_t)sizeof(Slot) + (int32_t)offsetof(Frame, lock);
    s->lock = add_load(b, locals, zero, access);
    s->lock->stamp.non_null = true;
}

void build_graph(Compilation *c) {
    Graph *g = &c->graph;
    MethodBody *body = c->task.body;
    int bci = c->task.osr_bci == NO_OSR ? 0 : c->task.osr_bci;
    g->entry = block_new(g, 1);
    Builder b = {.c = c, .g = g, .block = g->entry, .nowhere = block_new(g, 0)};
    b.scope = scope_new(&b, body, block_map_new(g->arena, body->bytecode, bci));
    if (c->task.osr_bci == NO_OSR)
        enter_by_call(&b);
    else
        enter_by_osr(&b, bci);
    parse_scope(&b, b.scope, bci);
    table_free(&b.maps);
    if (!c->is_over_budget) graph_order(g);
}
