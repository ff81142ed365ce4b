/* Deciding which copies of each instruction a method needs, once its subroutines are inlined.
 *
 * Old compilers made `finally` a subroutine: jsr pushes a return address and jumps, and ret goes back to the address in
 * a local. Nothing marks where a subroutine ends, so this does not look for its extent. It follows control through the
 * method and tracks the "context": which slots hold which return addresses. An instruction gets one copy for each
 * context in which it is reached. Within a copy the target of a ret is known, so both jsr and ret become jumps.
 *
 * An address that no ret can use any more is dropped from the context. Otherwise all the code after a subroutine would
 * be copied for each caller. find_wanted, a backward liveness analysis, tells which addresses those are. This is also
 * how code that leaves a subroutine by a jump or an exception rejoins its caller's. */
#include "classfile/abstract_step.h"
#include "classfile/subroutines.h"

#include <string.h>

/* A list of return addresses by falling slot. Lists are interned, so equal ones are the same pointer. */
typedef struct Context {
    int slot; /* Locals, then operands. */
    int address;
    int rank;
    const struct Context *rest;
    struct Context *extensions, *next_extension; /* The lists whose rest this is. */
} Context;

typedef struct {
    int slot, address;
} Held;

typedef VECTOR(Held) HeldList; /* By rising slot. */

typedef struct {
    Arena *scratch;
    const Constants *constants;
    const Bytecode *code;
    int *bit_of_local; /* 1 + its bit in the sets below if some ret reads it, else 0. */
    int words;
    uint64_t *wanted; /* For each bci, the locals that a ret may yet read. */
    uint64_t *work;
    Context empty;
    int context_count;
    Copy **copies_at;
    Copies *copies;
    HeldList before, after; /* The instruction that is being followed. */
    int top;                /* Of `after`: max_locals plus the depth of the stack. */
} Tracer;

static uint64_t *wanted_at(const Tracer *tracer, int bci) { return tracer->wanted + (size_t)bci * tracer->words; }

static bool add_wanted(const Tracer *tracer, uint64_t *set, const uint64_t *more) {
    uint64_t added = 0;
    for (int i = 0; i < tracer->words; i++) {
        added |= more[i] & ~set[i];
        set[i] |= more[i];
    }
    return added;
}

static bool covers(const Handler *handler, int bci) { return bci >= handler->start && bci < handler->end; }

static bool update_wanted(const Tracer *tracer, const Instruction *instruction) {
    const Bytecode *code = tracer->code;
    uint8_t effects = opcode_info[instruction->opcode].effects;
    uint64_t *set = memset(tracer->work, 0, tracer->words * sizeof *set);
    if (!(effects & STOPS)) add_wanted(tracer, set, wanted_at(tracer, instruction->next));
    for (int i = 0; i < instruction_target_count(instruction); i++)
        add_wanted(tracer, set, wanted_at(tracer, instruction_target(instruction, i)));
    int bit = effects & (LOADS | STORES) ? tracer->bit_of_local[instruction->index] - 1 : -1;
    if (bit >= 0 && effects & STORES) set[bit / 64] &= ~(UINT64_C(1) << bit % 64);
    if (bit >= 0 && instruction->opcode == OP_ret) set[bit / 64] |= UINT64_C(1) << bit % 64;
    for (const Handler *handler = bytecode_handlers(code), *end = handler + code->handler_count; handler < end;
         handler++)
        if (covers(handler, instruction->bci)) add_wanted(tracer, set, wanted_at(tracer, handler->target));
    return add_wanted(tracer, wanted_at(tracer, instruction->bci), set);
}

static void find_wanted(Tracer *tracer) {
    const Bytecode *code = tracer->code;
    VECTOR(Instruction) instructions = {0};
    tracer->bit_of_local = ARENA_ARRAY(tracer->scratch, int, code->max_locals);
    int bits = 0;
    for (int bci = 0; bci < code->length;) {
        Instruction instruction = instruction_decode(code, bci);
        VECTOR_PUSH_IN(tracer->scratch, &instructions, instruction);
        if (instruction.opcode == OP_ret && !tracer->bit_of_local[instruction.index])
            tracer->bit_of_local[instruction.index] = ++bits;
        bci = instruction.next;
    }
    tracer->words = bits / 64 + 1;
    tracer->wanted = ARENA_ARRAY(tracer->scratch, uint64_t, (code->length + 1) * tracer->words);
    tracer->work = ARENA_ARRAY(tracer->scratch, uint64_t, tracer->words);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = instructions.count; i--;) grew |= update_wanted(tracer, &instructions.items[i]);
    }
}

static bool is_wanted(const Tracer *tracer, int slot) {
    if (slot >= tracer->code->max_locals) return true;
    int bit = tracer->bit_of_local[slot] - 1;
    return bit >= 0 && tracer->work[bit / 64] >> bit % 64 & 1;
}

static Context *extend(Tracer *tracer, Context *rest, Held held) {
    for (Context *known = rest->extensions; known; known = known->next_extension)
        if (known->slot == held.slot && known->address == held.address) return known;
    Context context = {held.slot, held.address, ++tracer->context_count, rest, NULL, rest->extensions};
    return rest->extensions = arena_copy(tracer->scratch, &context, sizeof context);
}

/* An address is of use if a ret may read it from `bci` on, or after a return to another that is of use. */
static const Context *context_at(Tracer *tracer, int bci, const HeldList *held, int slots) {
    memcpy(tracer->work, wanted_at(tracer, bci), tracer->words * sizeof *tracer->work);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < held->count && held->items[i].slot < slots; i++)
            if (is_wanted(tracer, held->items[i].slot))
                grew |= add_wanted(tracer, tracer->work, wanted_at(tracer, held->items[i].address));
    }
    Context *context = &tracer->empty;
    for (uint32_t i = 0; i < held->count && held->items[i].slot < slots; i++)
        if (is_wanted(tracer, held->items[i].slot)) context = extend(tracer, context, held->items[i]);
    return context;
}

static Copy *copy_for(Tracer *tracer, int bci, const Context *context, int stack_depth) {
    for (Copy *copy = tracer->copies_at[bci]; copy; copy = copy->sibling)
        if (copy->context == context) return copy;
    Copy *copy = ARENA_NEW(tracer->scratch, Copy);
    *copy = (Copy){.bci = bci, .context = context, .rank = context->rank, .stack_depth = stack_depth};
    copy->sibling = tracer->copies_at[bci];
    VECTOR_PUSH_IN(tracer->scratch, tracer->copies, copy);
    return tracer->copies_at[bci] = copy;
}

static Copy *successor(Tracer *tracer, int bci) {
    int top = tracer->top;
    return copy_for(tracer, bci, context_at(tracer, bci, &tracer->after, top), top - tracer->code->max_locals);
}

static int address_in(const HeldList *held, int slot) { /* 0 for none: no jsr returns there. */
    for (uint32_t i = 0; i < held->count; i++)
        if (held->items[i].slot == slot) return held->items[i].address;
    return 0;
}

static void set_slot(Tracer *tracer, HeldList *held, int slot, int address) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < held->count; i++)
        if (held->items[i].slot != slot) held->items[count++] = held->items[i];
    held->count = count;
    if (!address) return;
    VECTOR_PUSH_IN(tracer->scratch, held, ((Held){slot, address}));
    for (; count && held->items[count - 1].slot > slot; count--) held->items[count] = held->items[count - 1];
    held->items[count] = (Held){slot, address};
}

static int pop(void *state) {
    Tracer *tracer = state;
    return address_in(&tracer->after, --tracer->top);
}

static void store(void *state, int slot, int address) {
    Tracer *tracer = state;
    set_slot(tracer, &tracer->after, slot, address);
}

static void push(void *state, int address) {
    Tracer *tracer = state;
    store(tracer, tracer->top++, address);
}

/* No instruction can load a return address from a local. */
static int result(UNUSED void *state, const Instruction *instruction, UNUSED char type, UNUSED int half) {
    return instruction->opcode == OP_jsr ? instruction->next : 0;
}

static const Domain return_addresses = {pop, push, store, result};

static void follow_handlers(Tracer *tracer, Copy *copy) {
    const Bytecode *code = tracer->code;
    for (int i = code->handler_count - 1; i >= 0; i--) {
        const Handler *handler = &bytecode_handlers(code)[i];
        if (!covers(handler, copy->bci)) continue;
        const Context *context = context_at(tracer, handler->target, &tracer->before, code->max_locals);
        Catch entry = {i, copy_for(tracer, handler->target, context, 1)};
        VECTOR_PUSH_IN(tracer->scratch, &copy->catches, entry);
    }
}

static void follow(Tracer *tracer, Copy *copy) {
    tracer->before.count = tracer->after.count = 0;
    for (const Context *context = copy->context; context->rest; context = context->rest) {
        set_slot(tracer, &tracer->before, context->slot, context->address);
        set_slot(tracer, &tracer->after, context->slot, context->address);
    }
    Instruction instruction = instruction_decode(tracer->code, copy->bci);
    tracer->top = tracer->code->max_locals + copy->stack_depth;
    abstract_step(&return_addresses, tracer, tracer->constants, &instruction);
    if (instruction.opcode == OP_ret) {
        copy->next = successor(tracer, address_in(&tracer->before, instruction.index));
    } else if (instruction.opcode == OP_jsr || instruction.opcode == OP_goto) {
        copy->next = successor(tracer, instruction.target);
    } else {
        if (!(opcode_info[instruction.opcode].effects & STOPS)) copy->next = successor(tracer, instruction.next);
        copy->targets = ARENA_ARRAY(tracer->scratch, Copy *, instruction_target_count(&instruction));
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            copy->targets[i] = successor(tracer, instruction_target(&instruction, i));
    }
    follow_handlers(tracer, copy);
}

bool subroutines_trace(Arena *scratch, const Constants *constants, const Bytecode *code, Copies *copies) {
    Tracer tracer = {.scratch = scratch, .constants = constants, .code = code, .copies = copies};
    tracer.copies_at = ARENA_ARRAY(scratch, Copy *, code->length);
    find_wanted(&tracer);
    copy_for(&tracer, 0, &tracer.empty, 0);
    for (uint32_t i = 0; i < copies->count; i++) {
        if (copies->count > UINT16_MAX) return false;
        follow(&tracer, copies->items[i]);
    }
    return true;
}
