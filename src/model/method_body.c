/* Making a method ready to run: its call sites, its counters and the interpreter's copy of its code. */
#include "base/flags.h"
#include "model/method.h"
#include "model/quick.h"
#include "model/well_known.h"

#define LOOPS_PER_CALL 10
#define SHORTEST_INVOKE_BYTES 3
#define SHORTEST_BRANCH_BYTES 3

/* Each step through a method waits for this load, so the table is a small one. */
static int next_bci(const Bytecode *code, int bci) {
#define AS_BYTES(name, code, bytes, ...) [code] = (bytes),
    static const uint8_t instruction_bytes[OPCODE_COUNT] = {OPCODES(AS_BYTES)};
#undef AS_BYTES
    int bytes = instruction_bytes[code->bytes[bci]];
    return LIKELY(bytes) ? bci + bytes : instruction_decode(code, bci).next;
}

static bool is_number(const MethodBody *body, int index) {
    ConstantTag tag = body->pool->file->constants.tags[index];
    return tag >= CONSTANT_Integer && tag <= CONSTANT_Double;
}

/* Makes the changes that need no linking: see model/quick.h. Until make_sites, each invoke's operand is the bci of the
 * one before it. */
static void prepare_instruction(MethodBody *body, int bci, int *last_invoke) {
    uint8_t *pc = &body->quick[bci];
    switch (*pc) {
    case OP_aload_0:
        if (bci + 1 < body->bytecode->length && pc[1] == OP_getfield) *pc = OP_aload_0_before_getfield;
        break;
    case OP_iinc:
        if (bci + 3 < body->bytecode->length && pc[3] == OP_goto) *pc = OP_iinc_goto;
        break;
    case OP_ldc:
        if (is_number(body, pc[1])) *pc = OP_ldc_number;
        break;
    case OP_ldc_w:
    case OP_ldc2_w:
        if (is_number(body, read_u16(pc + 1))) *pc = *pc == OP_ldc_w ? OP_ldc_w_number : OP_ldc2_number;
        quick_set_operand(pc, read_u16(pc + 1));
        break;
    case OP_sipush:
    case OP_ifeq ... OP_goto:
    case OP_ifnull:
    case OP_ifnonnull:
    case OP_getstatic ... OP_putfield:
    case OP_new:
    case OP_anewarray:
    case OP_multianewarray:
    case OP_checkcast:
    case OP_instanceof: quick_set_operand(pc, read_u16(pc + 1)); break;
    case OP_invokevirtual ... OP_invokedynamic:
        if (*pc >= OP_invokeinterface) pc[3] = OP_skip_2;
        quick_set_operand(pc, (uint16_t)*last_invoke);
        *last_invoke = bci;
        body->site_count++;
        break;
    case OP_ireturn: *pc = quick_return_opcode(*pc, body->method->result_type); break;
    case OP_return:
        if (body->method->holder == known.Object && body->method->name == SYMBOL("<init>"))
            *pc = OP_return_from_object_init;
        break;
    case OP_monitorenter:
    case OP_monitorexit: body->has_unpaired_monitors = true; break; /* Until prepare_checks knows better. */
    default: break;
    }
}

/* The boot loader's classes are trusted, as they are by the verifier. */
static void prepare_checks(MethodBody *body) {
    const Bytecode *code = body->bytecode;
    const Class *holder = body->method->holder;
    if (body->has_unpaired_monitors)
        body->has_unpaired_monitors =
            holder->loader != boot_loader && !monitors_pair_up(&holder->file->constants, code);
    if (!body->has_unpaired_monitors && !(body->method->annotations & ANNOTATION_RESERVED_STACK)) return;
    for (int bci = 0; bci < code->length; bci = next_bci(code, bci)) {
        Opcode opcode = code->bytes[bci];
        if (opcode >= OP_ireturn && opcode <= OP_return) body->quick[bci] = OP_return_checking;
        if ((opcode == OP_monitorenter || opcode == OP_monitorexit) && body->has_unpaired_monitors)
            body->quick[bci] = OP_monitor_unpaired;
    }
}

static void make_sites(MethodBody *body, Arena *arena, int last_invoke) {
    body->sites = ARENA_ARRAY(arena, CallSite, body->site_count);
    for (int index = body->site_count - 1, bci = last_invoke; index >= 0; index--) {
        uint8_t *pc = &body->quick[bci];
        body->sites[index].bci = (uint16_t)bci;
        bci = quick_operand(pc);
        quick_set_operand(pc, (uint16_t)index);
    }
}

/* Stands in for code whose subroutines do not fit a method once inlined. It has frame maps, but never runs. */
static const Bytecode *placeholder_for(Arena *arena, const Bytecode *original) {
    static const uint8_t instructions[] = {OP_aconst_null, OP_athrow};
    Bytecode *code = arena_allocate(arena, sizeof(Bytecode) + sizeof instructions);
    *code = (Bytecode){.max_stack = 1, .max_locals = original->max_locals, .length = sizeof instructions};
    memcpy(code->bytes, instructions, sizeof instructions);
    return code;
}

static int32_t saturate(int64_t count) { return (int32_t)MIN(count, INT32_MAX); }

int32_t calls_before_engine = INT32_MAX;

void method_body_start_counters(MethodBody *body) {
    body->calls_left = calls_before_engine;
    body->loops_left = saturate(LOOPS_PER_CALL * (int64_t)saturate(flags.CompileThreshold));
}

size_t method_body_most_bytes(const Method *method) {
    size_t length = ((const Bytecode *)meta_pointer(method->info->bytecode))->length;
    return sizeof(MethodBody) + length + length / SHORTEST_INVOKE_BYTES * sizeof(CallSite);
}

size_t method_frame_maps_most_bytes(const Method *method) {
    const Bytecode *code = meta_pointer(method->info->bytecode);
    return (size_t)code->length / SHORTEST_BRANCH_BYTES * ((code->max_locals + code->max_stack) / 8u + 1);
}

MethodBody *method_body_make(Method *method) {
    Class *holder = method->holder;
    Arena *arena = &pool_lifetime(holder->pool)->arena;
    const Bytecode *original = meta_pointer(method->info->bytecode);
    const Bytecode *code =
        holder->file->major < JAVA_7 ? subroutines_inline(arena, &holder->file->constants, original) : original;
    bool can_run = code != NULL;
    if (!can_run) code = placeholder_for(arena, original);

    MethodBody *body = arena_allocate(arena, sizeof(MethodBody) + code->length);
    body->method = method;
    body->pool = holder->pool;
    body->bytecode = code;
    body->max_locals = code->max_locals;
    method_body_start_counters(body);
    memcpy(body->quick, code->bytes, code->length);
    int last_invoke = 0;
    for (int bci = 0; bci < code->length; bci = next_bci(code, bci)) prepare_instruction(body, bci, &last_invoke);
    if (body->site_count) make_sites(body, arena, last_invoke);
    prepare_checks(body);
    if (!can_run) {
        body->quick[0] = OP_jsr; /* For which the interpreter throws. */
        body->calls_left = INT32_MAX;
    }

    /* The loser of a race leaves its copy in the arena. */
    return COMPARE_AND_SET(method->body, NULL, body) ? body : LOAD_ACQUIRE(method->body);
}

CallSite *method_body_site(const MethodBody *body, int bci) { return &body->sites[quick_operand(&body->quick[bci])]; }

const FrameMaps *method_body_frame_maps(MethodBody *body) {
    const FrameMaps *maps = LOAD_ACQUIRE(body->frame_maps);
    if (LIKELY(maps)) return maps;
    maps = frame_maps_compute(&pool_lifetime(body->pool)->arena, &body->pool->file->constants, method_body_info(body),
                              body->bytecode);
    STORE_RELEASE(body->frame_maps, maps);
    return maps;
}
