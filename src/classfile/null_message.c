/* The messages of JEP 358, in HotSpot's words. An operand is described by the instruction that pushed it. */
#include "base/text.h"
#include "base/vector.h"
#include "classfile/abstract_step.h"
#include "classfile/flow.h"

#include <string.h>

#define DEEPEST_PATH 5      /* Of fields and elements: a.b.c.d.e */
#define DEEPEST_NESTING 256 /* Of indices: a[b[c[0]]] */
#define LONGEST_MESSAGE (256 * KB)
#define TRACKED_LOCALS 64
#define UNKNOWN (-1)

/* Stacks are immutable and share their lower parts, so every instruction can keep its own. */
typedef struct Operand {
    int source; /* A bci, or UNKNOWN if paths disagree. */
    const struct Operand *below;
} Operand;

typedef struct {
    const Operand *top;
    uint64_t overwritten; /* The locals that may no longer hold their arguments. */
    bool is_reached, is_done;
} State;

typedef struct {
    Arena *scratch;
    const Constants *constants;
    const MemberInfo *method;
    const Bytecode *code;
    State *states; /* Before each instruction. */
    int resume_at;
    VECTOR(char) text;
} Message;

static const Operand *push(Message *m, const Operand *top, int source) {
    return arena_copy(m->scratch, &(Operand){source, top}, sizeof *top);
}

static const Operand *drop(const Operand *top, int count) {
    while (count--) top = top->below;
    return top;
}

static const Operand *merge_stacks(Message *m, const Operand *a, const Operand *b) {
    const Operand *top, **link = &top;
    for (; a != b; a = a->below, b = b->below) {
        Operand *merged = ARENA_NEW(m->scratch, Operand);
        merged->source = a->source == b->source ? a->source : UNKNOWN;
        *link = merged;
        link = &merged->below;
    }
    *link = a;
    return top;
}

static void flow_to(Message *m, int bci, State state) {
    State *target = &m->states[bci];
    if (target->is_done) return;
    target->top = target->is_reached ? merge_stacks(m, target->top, state.top) : state.top;
    target->overwritten |= state.overwritten;
    target->is_reached = true;
    m->resume_at = MIN(m->resume_at, bci);
}

typedef struct {
    Message *message;
    const Operand *top;
} Stack;

static int pop_source(void *state) {
    Stack *stack = state;
    int source = stack->top->source;
    stack->top = stack->top->below;
    return source;
}

static void push_source(void *state, int source) {
    Stack *stack = state;
    stack->top = push(stack->message, stack->top, source);
}

static int new_source(UNUSED void *state, const Instruction *instruction, UNUSED char type, UNUSED int half) {
    return instruction->bci;
}

static State state_after(Message *m, const Instruction *instruction) {
    static const Domain sources = {.pop = pop_source, .push = push_source, .result = new_source};
    State state = m->states[instruction->bci];
    Stack stack = {m, state.top};
    abstract_step(&sources, &stack, m->constants, instruction);
    state.top = stack.top;
    bool is_store = opcode_info[instruction->opcode].effects & STORES && instruction->opcode != OP_iinc;
    if (is_store && instruction->index < TRACKED_LOCALS) state.overwritten |= UINT64_C(1) << instruction->index;
    return state;
}

/* Visits each instruction once, in sweeps from first to last, until it meets the one at `goal`. So what a loop does
 * later has no effect on a description, which is how HotSpot has it. */
static void trace_sources(Message *m, int goal) {
    const Bytecode *code = m->code;
    m->states = ARENA_ARRAY(m->scratch, State, code->length);
    m->states[0].is_reached = true;
    for (int i = 0; i < code->handler_count; i++)
        flow_to(m, bytecode_handlers(code)[i].target, (State){.top = push(m, NULL, UNKNOWN)});
    while (m->resume_at < code->length) {
        int bci = m->resume_at;
        for (m->resume_at = code->length; bci < code->length; bci++) {
            if (!m->states[bci].is_reached || m->states[bci].is_done) continue;
            if (bci == goal) return;
            m->states[bci].is_done = true;
            Instruction instruction = instruction_decode(code, bci);
            State after = state_after(m, &instruction);
            if (!(opcode_info[instruction.opcode].effects & STOPS)) flow_to(m, instruction.next, after);
            for (int i = 0; i < instruction_target_count(&instruction); i++)
                flow_to(m, instruction_target(&instruction, i), after);
        }
    }
}

static void say(Message *m, const char *text) {
    for (; *text; text++) VECTOR_PUSH_IN(m->scratch, &m->text, *text);
}

/* String and Object go without their package. Among parameters, so does every name that starts as theirs do. */
static void say_class(Message *m, const char *name, size_t length, bool is_parameter) {
    bool is_familiar = (starts_with(name, "java/lang/String") || starts_with(name, "java/lang/Object")) &&
                       (is_parameter || length == strlen("java/lang/String"));
    for (size_t i = is_familiar ? strlen("java/lang/") : 0; i < length; i++)
        VECTOR_PUSH_IN(m->scratch, &m->text, name[i] == '/' ? '.' : name[i]);
}

static void say_parameter(Message *m, const char *descriptor) {
    size_t rank = strspn(descriptor, "[");
    const char *element = descriptor + rank;
    if (*element == 'L')
        say_class(m, element + 1, strcspn(element + 1, ";"), true);
    else
        say(m, primitive_name(*element));
    while (rank--) say(m, "[]");
}

static void say_member(Message *m, int index) {
    const Symbol *holder = constant_text(m->constants, constant_first(m->constants, index));
    say_class(m, holder->text, holder->length, false);
    say(m, ".");
    say(m, constant_member_name(m->constants, index)->text);
    const char *descriptor = constant_member_descriptor(m->constants, index)->text;
    if (*descriptor != '(') return;
    say(m, "(");
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) {
        if (p > descriptor + 1) say(m, ", ");
        say_parameter(m, p);
    }
    say(m, ")");
}

static const char *local_name(const Message *m, const Instruction *load, uint64_t overwritten) {
    Bytes table = attribute_find(m->code->attributes, ATTRIBUTE_LocalVariableTable);
    for (uint32_t i = 2; i < table.length; i += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = table.data + i;
        int start = read_u16(entry), end = start + read_u16(entry + 2);
        if (read_u16(entry + 8) == load->index && load->bci >= start && load->bci < end)
            return constant_utf8(m->constants, read_u16(entry + 4))->text;
    }
    if (load->index < TRACKED_LOCALS && !(overwritten >> load->index & 1)) {
        int end = !(m->method->access & ACC_STATIC), number = 1;
        if (load->index < end) return "this";
        const char *p = constant_utf8(m->constants, m->method->descriptor)->text + 1;
        for (; *p != ')'; p = descriptor_next(p), number++) {
            end += type_slots(*p);
            if (load->index < end) return arena_format(m->scratch, "<parameter%d>", number);
        }
    }
    return arena_format(m->scratch, "<local%d>", load->index);
}

static bool is_call(Opcode opcode) { return opcode >= OP_invokevirtual && opcode <= OP_invokeinterface; }

/* Describes the operand that has `above` slots over it before the instruction at `bci`, if there are words for it. */
static bool say_operand(Message *m, int bci, int above, int path, int nesting) {
    const State *state = &m->states[bci];
    int source = drop(state->top, above)->source;
    if (source == UNKNOWN || path == DEEPEST_PATH || nesting == DEEPEST_NESTING || m->text.count > LONGEST_MESSAGE)
        return false;
    Instruction pusher = instruction_decode(m->code, source);
    switch (pusher.opcode) {
    case OP_iload:
    case OP_aload: say(m, local_name(m, &pusher, state->overwritten)); return true;
    case OP_aconst_null: say(m, "null"); return true;
    case OP_iconst_m1 ... OP_iconst_5:
        say(m, arena_format(m->scratch, "%d", (int)pusher.opcode - OP_iconst_0));
        return true;
    case OP_bipush: say(m, arena_format(m->scratch, "%d", pusher.value)); return true;
    case OP_sipush: say(m, arena_format(m->scratch, "%d", (uint16_t)pusher.value)); return true;
    case OP_iaload:
    case OP_aaload:
        if (!say_operand(m, source, 1, path + 1, nesting)) say(m, "<array>");
        say(m, "[");
        if (!say_operand(m, source, 0, path, nesting + 1)) say(m, "...");
        say(m, "]");
        return true;
    case OP_getfield:
        if (say_operand(m, source, 0, path + 1, nesting)) say(m, ".");
        say(m, constant_member_name(m->constants, pusher.index)->text);
        return true;
    default:
        if (pusher.opcode != OP_getstatic && !is_call(pusher.opcode)) return false;
        say_member(m, pusher.index);
        return true;
    }
}

static bool say_action(Message *m, const Instruction *instruction) {
    static const char *const elements[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    Opcode opcode = instruction->opcode;
    switch (opcode) {
    case OP_iaload ... OP_saload:
        say(m, arena_format(m->scratch, "Cannot load from %s array", elements[opcode - OP_iaload]));
        return true;
    case OP_iastore ... OP_sastore:
        say(m, arena_format(m->scratch, "Cannot store to %s array", elements[opcode - OP_iastore]));
        return true;
    case OP_arraylength: say(m, "Cannot read the array length"); return true;
    case OP_athrow: say(m, "Cannot throw exception"); return true;
    case OP_monitorenter: say(m, "Cannot enter synchronized block"); return true;
    case OP_monitorexit: say(m, "Cannot exit synchronized block"); return true;
    case OP_getfield:
    case OP_putfield:
        say(m, arena_format(m->scratch, "Cannot %s field \"%s\"", opcode == OP_getfield ? "read" : "assign",
                            constant_member_name(m->constants, instruction->index)->text));
        return true;
    case OP_invokevirtual:
    case OP_invokespecial:
    case OP_invokeinterface:
        /* At a constructor call, the program itself is making the exception. */
        if (constant_member_name(m->constants, instruction->index) == SYMBOL("<init>")) return false;
        say(m, "Cannot invoke \"");
        say_member(m, instruction->index);
        say(m, "\"");
        return true;
    default: return false;
    }
}

/* The null reference is always the deepest operand that the instruction takes. */
static void say_cause(Message *m, const Instruction *instruction) {
    trace_sources(m, instruction->bci);
    if (!m->states[instruction->bci].is_reached) return;
    int above = instruction_effect(m->constants, instruction).popped - 1;
    int source = drop(m->states[instruction->bci].top, above)->source;
    if (source == UNKNOWN) return;
    uint32_t length = m->text.count;
    say(m, is_call(m->code->bytes[source]) ? " because the return value of \"" : " because \"");
    if (say_operand(m, instruction->bci, above, 0, 0))
        say(m, "\" is null");
    else
        m->text.count = length;
}

const char *null_pointer_message(Arena *scratch, const Constants *constants, const MemberInfo *method,
                                 const Bytecode *code, int bci) {
    Message m = {.scratch = scratch, .constants = constants, .method = method, .code = code};
    Instruction instruction = instruction_decode(code, bci);
    if (!say_action(&m, &instruction)) return NULL;
    say_cause(&m, &instruction);
    VECTOR_PUSH_IN(scratch, &m.text, 0);
    return m.text.items;
}
