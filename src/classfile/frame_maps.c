/* Finding which slots of an interpreted frame hold references.
 *
 * A local may hold an int at one instruction and a reference at another, and the frame does not say which. So the code
 * is run on one bit for each slot. Where paths meet, their bits are ANDed: the verifier has shown that a slot which is
 * a reference on only some of them is not read before it is written again. If that clears a bit, the code after the
 * meeting is run again. Bits are only ever cleared there, so this ends.
 *
 * A map for each instruction would take too much memory. The code is cut into "stretches", only the map at the start of
 * each is kept, and a query runs on from there. A stretch starts at each branch target and handler, and after
 * LONGEST_STRETCH bytes, which bounds the time of a query. */
#include "base/vector.h"
#include "classfile/abstract_step.h"
#include "classfile/flow.h"

#include <string.h>

#define LONGEST_STRETCH 32

typedef struct {
    uint16_t bci, stack_depth;
} Start;

struct FrameMaps {
    const Constants *constants;
    const Bytecode *code;
    int count;
    Start starts[]; /* Rising; then map_bytes of bits for each. */
};

typedef struct {
    uint64_t *bits; /* Those above the stack's top are clear. */
    int top;        /* max_locals plus the stack's depth. */
} Slots;

static size_t map_bytes(const Bytecode *code) { return (code->max_locals + code->max_stack + 7u) / 8; }
static size_t map_words(const Bytecode *code) { return (code->max_locals + code->max_stack) / 64u + 1; }

static bool is_reference(const Slots *slots, int i) { return slots->bits[i / 64] >> i % 64 & 1; }

static void set_slot(Slots *slots, int i, bool holds_reference) {
    uint64_t *word = &slots->bits[i / 64];
    *word = (*word & ~(UINT64_C(1) << i % 64)) | (uint64_t)holds_reference << i % 64;
}

static inline int pop(void *state) {
    Slots *slots = state;
    bool was_reference = is_reference(slots, --slots->top);
    set_slot(slots, slots->top, false);
    return was_reference;
}

static inline void push(void *state, int holds_reference) {
    Slots *slots = state;
    if (holds_reference) set_slot(slots, slots->top, true);
    slots->top++;
}

static inline void store(void *state, int local, int holds_reference) { set_slot(state, local, holds_reference); }

static inline int result(UNUSED void *state, UNUSED const Instruction *instruction, char type, UNUSED int half) {
    return type == 'L';
}

static void step(Slots *slots, const Constants *constants, const Instruction *instruction) {
    static const Domain references = {pop, push, store, result};
    abstract_step(&references, slots, constants, instruction);
}

typedef struct {
    int bci;
    Slots slots; /* Without bits until a path reaches it. */
    bool is_pending;
} Stretch;

typedef struct {
    Arena *scratch;
    const Constants *constants;
    const Bytecode *code;
    size_t words;
    Stretch *stretches; /* Rising, and closed by one at the code's end. */
    int count;
    uint16_t *stretch_at; /* By the bci of its start. */
    int first_pending;
    Slots current, throughout; /* The second has the locals that are references all through a stretch. */
} Analysis;

/* Handlers' ranges start and end with stretches, so a handler covers all of one or none of it. */
static void find_stretches(Analysis *a) {
    const Bytecode *code = a->code;
    uint16_t *starts = a->stretch_at = ARENA_ARRAY(a->scratch, uint16_t, code->length + 1);
    starts[0] = true;
    for (int i = 0; i < code->handler_count; i++) {
        Handler handler = bytecode_handlers(code)[i];
        starts[handler.start] = starts[handler.end] = starts[handler.target] = true;
    }
    for (int bci = 0, latest = 0; bci < code->length;) {
        if (bci - latest >= LONGEST_STRETCH) starts[bci] = true;
        if (starts[bci]) latest = bci;
        Instruction instruction = instruction_decode(code, bci);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            starts[instruction_target(&instruction, i)] = true;
        bci = instruction.next;
    }
    for (int bci = 0; bci < code->length; bci++) a->count += starts[bci];
    a->stretches = ARENA_ARRAY(a->scratch, Stretch, a->count + 1);
    for (int bci = 0, i = 0; bci < code->length; bci++) {
        if (!starts[bci]) continue;
        a->stretches[i].bci = bci;
        a->stretch_at[bci] = (uint16_t)i++;
    }
    a->stretches[a->count].bci = code->length;
}

static void flow_to(Analysis *a, int bci, const Slots *slots) {
    Stretch *stretch = &a->stretches[a->stretch_at[bci]];
    uint64_t lost = 0;
    if (stretch->slots.bits) {
        for (size_t i = 0; i < a->words; i++) {
            lost |= stretch->slots.bits[i] & ~slots->bits[i];
            stretch->slots.bits[i] &= slots->bits[i];
        }
        if (!lost) return;
    } else {
        stretch->slots = (Slots){arena_copy(a->scratch, slots->bits, a->words * sizeof(uint64_t)), slots->top};
    }
    stretch->is_pending = true;
    a->first_pending = MIN(a->first_pending, a->stretch_at[bci]);
}

static void copy_slots(const Analysis *a, Slots *to, const Slots *from) {
    memcpy(to->bits, from->bits, a->words * sizeof(uint64_t));
    to->top = from->top;
}

static void flow_to_handlers(Analysis *a, int bci) {
    const Bytecode *code = a->code;
    for (const Handler *handler = bytecode_handlers(code), *end = handler + code->handler_count; handler < end;
         handler++) {
        if (bci < handler->start || bci >= handler->end) continue;
        while (a->throughout.top > code->max_locals) pop(&a->throughout);
        push(&a->throughout, true); /* The exception. */
        flow_to(a, handler->target, &a->throughout);
    }
}

static void run_stretch(Analysis *a, const Stretch *stretch) {
    copy_slots(a, &a->current, &stretch->slots);
    copy_slots(a, &a->throughout, &stretch->slots);
    for (int bci = stretch->bci;;) {
        Instruction instruction = instruction_decode(a->code, bci);
        uint8_t effects = opcode_info[instruction.opcode].effects;
        step(&a->current, a->constants, &instruction);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            flow_to(a, instruction_target(&instruction, i), &a->current);
        if (effects & STOPS) break;
        bci = instruction.next;
        if (bci == stretch[1].bci) {
            flow_to(a, bci, &a->current);
            break;
        }
        /* A store throws before it writes, so only later instructions show it to a handler. */
        for (size_t i = instruction.index / 64u; effects & STORES && i <= (instruction.index + 1) / 64u; i++)
            a->throughout.bits[i] &= a->current.bits[i];
    }
    flow_to_handlers(a, stretch->bci);
}

static void enter_method(Analysis *a, const MemberInfo *method) {
    int local = 0;
    if (!(method->access & ACC_STATIC)) set_slot(&a->current, local++, true);
    for (const char *p = constant_utf8(a->constants, method->descriptor)->text + 1; *p != ')'; p = descriptor_next(p)) {
        set_slot(&a->current, local, descriptor_type(p) == 'L');
        local += type_slots(*p);
    }
    a->current.top = a->code->max_locals;
    flow_to(a, 0, &a->current);
}

/* No frame is ever in a stretch that no path reaches. */
static const FrameMaps *keep_reached(const Analysis *a, Arena *arena) {
    int count = 0;
    for (int i = 0; i < a->count; i++) count += a->stretches[i].slots.bits != NULL;
    size_t bytes = map_bytes(a->code);
    FrameMaps *maps = arena_allocate(arena, sizeof *maps + count * (sizeof(Start) + bytes));
    *maps = (FrameMaps){.constants = a->constants, .code = a->code};
    uint8_t *bits = (uint8_t *)(maps->starts + count);
    for (const Stretch *stretch = a->stretches; maps->count < count; stretch++) {
        if (!stretch->slots.bits) continue;
        maps->starts[maps->count++] = (Start){stretch->bci, stretch->slots.top - a->code->max_locals};
        bits = mempcpy(bits, stretch->slots.bits, bytes);
    }
    return maps;
}

const FrameMaps *frame_maps_compute(Arena *arena, const Constants *constants, const MemberInfo *method,
                                    const Bytecode *code) {
    SCRATCH_ARENA(scratch);
    Analysis a = {.scratch = &scratch, .constants = constants, .code = code, .words = map_words(code)};
    a.current.bits = ARENA_ARRAY(&scratch, uint64_t, a.words);
    a.throughout.bits = ARENA_ARRAY(&scratch, uint64_t, a.words);
    find_stretches(&a);
    enter_method(&a, method);
    while (a.first_pending < a.count) {
        Stretch *stretch = &a.stretches[a.first_pending++];
        if (!stretch->is_pending) continue;
        stretch->is_pending = false;
        run_stretch(&a, stretch);
    }
    return keep_reached(&a, arena);
}

FrameMap frame_maps_at(const FrameMaps *maps, int bci, uint64_t *bits) {
    int low = 0;
    for (int high = maps->count; high - low > 1;) {
        int middle = (low + high) / 2;
        if (maps->starts[middle].bci <= bci)
            low = middle;
        else
            high = middle;
    }
    const Bytecode *code = maps->code;
    bits[map_words(code) - 1] = 0;
    memcpy(bits, (const uint8_t *)(maps->starts + maps->count) + low * map_bytes(code), map_bytes(code));
    Slots slots = {bits, code->max_locals + maps->starts[low].stack_depth};
    for (int at = maps->starts[low].bci; at < bci;) {
        Instruction instruction = instruction_decode(code, at);
        step(&slots, maps->constants, &instruction);
        at = instruction.next;
    }
    return (FrameMap){(uint16_t)(slots.top - code->max_locals), bits};
}
