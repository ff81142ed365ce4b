/* Proving that a method's monitorenter and monitorexit instructions pair up (JVMS 2.11.10).
 *
 * Each slot has a bit for each level of locking: whether it surely holds the object that was entered at that level.
 * Within a run of instructions that nothing jumps into, it is also known which slots hold the same value. */
#include "base/vector.h"
#include "classfile/abstract_step.h"
#include "classfile/flow.h"

#include <string.h>

#define MOST_LEVELS 64
#define MOST_BYTES (8 * MB) /* For the states of one method. */

/* What holds on every path to the start of a run. */
typedef struct {
    int held, slot_count;
    bool is_queued;
    uint64_t levels[]; /* Only if it holds a monitor. */
} Entry;

typedef struct {
    Arena *arena;
    const Constants *constants;
    const Bytecode *code;
    bool *starts_run;
    Entry **entries; /* By bci. */
    VECTOR(int) work;
    int *slots; /* The locals, then the operands. Each has the number of its value, which copies share. */
    int slot_count, held;
    VECTOR(uint64_t) levels; /* By the number of a value. */
} Pairing;

static int new_value(Pairing *p, uint64_t levels) {
    VECTOR_PUSH_IN(p->arena, &p->levels, levels);
    return (int)p->levels.count - 1;
}

static int pop(void *state) {
    Pairing *p = state;
    return p->slots[--p->slot_count];
}

static void push(void *state, int value) {
    Pairing *p = state;
    p->slots[p->slot_count++] = value;
}

static void store(void *state, int local, int value) {
    Pairing *p = state;
    p->slots[local] = value;
}

static int result(void *state, const Instruction *instruction, UNUSED char type, int half) {
    Pairing *p = state;
    return opcode_info[instruction->opcode].effects & LOADS ? p->slots[instruction->index + half] : new_value(p, 0);
}

static const Domain values = {pop, push, store, result};

/* The path keeps the first `kept` slots, and has `slot_count` on arrival. */
static bool flow_to(Pairing *p, int bci, int kept, int slot_count) {
    Entry *entry = p->entries[bci];
    bool has_changed = !entry;
    if (!entry) {
        size_t bytes = p->held ? (size_t)slot_count * sizeof(uint64_t) : 0;
        if (p->arena->bytes + bytes > MOST_BYTES) return false;
        entry = p->entries[bci] = arena_allocate(p->arena, sizeof(Entry) + bytes);
        *entry = (Entry){.held = p->held, .slot_count = slot_count};
        memset(entry->levels, 0xff, bytes);
    }
    if (entry->held != p->held || entry->slot_count != slot_count) return false;
    for (int i = 0; p->held && i < slot_count; i++) {
        uint64_t levels = i < kept ? entry->levels[i] & p->levels.items[p->slots[i]] : 0;
        has_changed |= levels != entry->levels[i];
        entry->levels[i] = levels;
    }
    if (has_changed && !entry->is_queued) VECTOR_PUSH_IN(p->arena, &p->work, bci);
    entry->is_queued |= has_changed;
    return true;
}

static bool flow_to_handlers(Pairing *p, int bci) {
    const Bytecode *code = p->code;
    for (const Handler *h = bytecode_handlers(code); h < bytecode_handlers(code) + code->handler_count; h++) {
        if (bci < h->start || bci >= h->end) continue;
        TRY(flow_to(p, h->target, code->max_locals, code->max_locals + 1));
        if (!h->catch_type) return true;
    }
    return !p->held;
}

static bool enter_monitor(Pairing *p) {
    if (p->held == MOST_LEVELS) return false;
    p->levels.items[pop(p)] |= (uint64_t)1 << p->held++;
    return true;
}

static bool exit_monitor(Pairing *p) {
    if (!p->held) return false;
    uint64_t level = (uint64_t)1 << --p->held;
    bool is_innermost = p->levels.items[pop(p)] & level;
    for (int i = 0; i < p->slot_count; i++) p->levels.items[p->slots[i]] &= ~level;
    return is_innermost;
}

/* A monitorexit that pairs up cannot throw. */
static bool follow_instruction(Pairing *p, const Instruction *instruction) {
    if (instruction->opcode == OP_monitorexit) return exit_monitor(p);
    if (instruction->opcode >= OP_ireturn && instruction->opcode <= OP_return) return !p->held;
    if (opcode_info[instruction->opcode].effects & THROWS) TRY(flow_to_handlers(p, instruction->bci));
    if (instruction->opcode == OP_monitorenter) return enter_monitor(p);
    abstract_step(&values, p, p->constants, instruction);
    for (int i = 0; i < instruction_target_count(instruction); i++)
        TRY(flow_to(p, instruction_target(instruction, i), p->slot_count, p->slot_count));
    return true;
}

static bool follow_run(Pairing *p, int bci) {
    Entry *entry = p->entries[bci];
    entry->is_queued = false;
    p->held = entry->held;
    p->slot_count = entry->slot_count;
    p->levels.count = 0;
    for (int i = 0; i < p->slot_count; i++) p->slots[i] = new_value(p, p->held ? entry->levels[i] : 0);
    do {
        Instruction instruction = instruction_decode(p->code, bci);
        TRY(follow_instruction(p, &instruction));
        bci = instruction.next;
        if (opcode_info[instruction.opcode].effects & STOPS || bci == p->code->length) return true;
    } while (!p->starts_run[bci]);
    return flow_to(p, bci, p->slot_count, p->slot_count);
}

bool monitors_pair_up(const Constants *constants, const Bytecode *code) {
    SCRATCH_ARENA(scratch);
    Pairing p = {.arena = &scratch,
                 .constants = constants,
                 .code = code,
                 .starts_run = bytecode_jump_targets(&scratch, code),
                 .entries = ARENA_ARRAY(&scratch, Entry *, code->length),
                 .slots = ARENA_ARRAY(&scratch, int, code->max_locals + code->max_stack + 1)};
    TRY(flow_to(&p, 0, 0, code->max_locals));
    while (p.work.count) TRY(follow_run(&p, p.work.items[--p.work.count]));
    return true;
}

UnlockHandler handler_as_unlock(const Bytecode *code, const Handler *handler) {
    UnlockHandler unlock = {.lock_local = NO_LOCAL, .exception_local = NO_LOCAL};
    if (handler->catch_type) return unlock;
    Instruction at = instruction_decode(code, handler->target);
    if (at.opcode == OP_astore) {
        unlock.exception_local = at.index;
        at = instruction_decode(code, at.next);
    }
    if (at.opcode != OP_aload || code->bytes[at.next] != OP_monitorexit) return unlock;
    unlock.lock_local = at.index;
    unlock.after_unlock = at.next + 1;
    at = instruction_decode(code, unlock.after_unlock);
    bool reloads = at.opcode == OP_aload && at.index == unlock.exception_local;
    int last = reloads ? at.next : at.bci;
    if (code->bytes[last] == OP_athrow && unlock.lock_local != unlock.exception_local) unlock.rethrow_bci = last;
    return unlock;
}
