/* Proving that a method's monitorenter and monitorexit instructions pair up (JVMS 2.11.10).
 *
 * Each slot has a bit for each level of locking: whether it surely holds the object that was entered at that level.
 * Within a run of instructions that nothing jumps into, it is also known which slots hold the same value. */
#include "base/vector.h"
#include "classfile/descriptor.h"
#include "classfile/flow.h"
#include "classfile/stack_effect.h"

#include <string.h>

#define MOST_LEVELS 64
#define MOST_BYTES (8 * MB) /* For the states of one method. */

typedef struct {
    uint64_t levels;
    uint32_t value; /* Equal for copies. */
} PairSlot;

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
    PairSlot *slots; /* The locals, then the operands. */
    int slot_count, held;
    uint32_t last_value;
} Pairing;

static void find_runs(Pairing *p) {
    for (int bci = 0; bci < p->code->length;) {
        Instruction instruction = instruction_decode(p->code, bci);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            p->starts_run[instruction_target(&instruction, i)] = true;
        bci = instruction.next;
    }
    for (int i = 0; i < p->code->handler_count; i++) p->starts_run[bytecode_handlers(p->code)[i].target] = true;
}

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
        uint64_t levels = i < kept ? entry->levels[i] & p->slots[i].levels : 0;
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
    uint32_t object = p->slots[--p->slot_count].value;
    for (int i = 0; i < p->slot_count; i++)
        if (p->slots[i].value == object) p->slots[i].levels |= (uint64_t)1 << p->held;
    p->held++;
    return true;
}

static bool exit_monitor(Pairing *p) {
    if (!p->held) return false;
    uint64_t level = (uint64_t)1 << --p->held;
    bool is_innermost = p->slots[--p->slot_count].levels & level;
    for (int i = 0; i < p->slot_count; i++) p->slots[i].levels &= ~level;
    return is_innermost;
}

static void shuffle_operands(Pairing *p, Shuffle shuffle) {
    PairSlot popped[MOST_SHUFFLED];
    p->slot_count -= shuffle.popped;
    memcpy(popped, p->slots + p->slot_count, (size_t)shuffle.popped * sizeof *popped);
    for (int i = 0; i < shuffle.pushed; i++) p->slots[p->slot_count++] = popped[shuffle.from[i]];
}

static void move_values(Pairing *p, const Instruction *instruction) {
    uint8_t effects = opcode_info[instruction->opcode].effects;
    if (instruction->opcode == OP_checkcast) return;
    if (effects & SHUFFLES) return shuffle_operands(p, opcode_shuffle(instruction->opcode));
    StackEffect effect = instruction_effect(p->constants, instruction);
    p->slot_count -= effect.popped;
    for (int i = 0; effects & STORES && i < effect.popped; i++)
        p->slots[instruction->index + i] = p->slots[p->slot_count + i];
    for (int i = 0; i < type_slots(effect.pushed); i++)
        p->slots[p->slot_count++] = effects & LOADS ? p->slots[instruction->index + i] : (PairSlot){0, ++p->last_value};
}

/* A monitorexit that pairs up cannot throw. */
static bool follow_instruction(Pairing *p, const Instruction *instruction) {
    if (instruction->opcode == OP_monitorexit) return exit_monitor(p);
    if (instruction->opcode >= OP_ireturn && instruction->opcode <= OP_return) return !p->held;
    if (opcode_info[instruction->opcode].effects & THROWS) TRY(flow_to_handlers(p, instruction->bci));
    if (instruction->opcode == OP_monitorenter) return enter_monitor(p);
    move_values(p, instruction);
    for (int i = 0; i < instruction_target_count(instruction); i++)
        TRY(flow_to(p, instruction_target(instruction, i), p->slot_count, p->slot_count));
    return true;
}

static bool follow_run(Pairing *p, int bci) {
    Entry *entry = p->entries[bci];
    entry->is_queued = false;
    p->held = entry->held;
    p->slot_count = entry->slot_count;
    p->last_value = 0;
    for (int i = 0; i < p->slot_count; i++) p->slots[i] = (PairSlot){p->held ? entry->levels[i] : 0, ++p->last_value};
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
                 .starts_run = ARENA_ARRAY(&scratch, bool, code->length),
                 .entries = ARENA_ARRAY(&scratch, Entry *, code->length),
                 .slots = ARENA_ARRAY(&scratch, PairSlot, code->max_locals + code->max_stack + 1)};
    find_runs(&p);
    TRY(flow_to(&p, 0, 0, code->max_locals));
    while (p.work.count) TRY(follow_run(&p, p.work.items[--p.work.count]));
    return true;
}
