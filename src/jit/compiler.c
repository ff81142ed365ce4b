#include "classfile/opcodes.h"
#include "heap/roots.h"
#include "jit/compilation.h"
#include "model/code_cache.h"
#include "model/well_known.h"
#include "thread/safepoint.h"

int32_t *random_trap_countdown;

bool is_compilable(const MethodBody *body) {
    const Method *method = body->method;
    return body->quick[0] != OP_jsr && !(method->holder == known.Object && method->name == SYMBOL("<init>"));
}

static void free_memory(Code *code) {
    code_cache_free(code->start, code->bytes);
    os_free(code);
}

CompileOutcome compile(Thread *t, const CompileTask *task, Code **code) {
    Compilation c = {.task = *task, .thread = t, .graph = {.arena = &c.arena}};
    safe_region_enter(t);
    build_graph(&c);
    optimize(&c);
    *code = c.is_over_budget ? NULL : generate_code(&c);
    resume_running(&c);
    if (*code && c.has_failed) free_memory(*code), *code = NULL;
    constants_release(&c, !*code);
    arena_free(&c.arena);
    return *code ? COMPILED : c.has_failed ? CLASS_HAS_DIED : c.is_over_budget ? OVER_BUDGET : CACHE_IS_FULL;
}

void code_free(Code *code) {
    for (uint32_t i = 0; i < code->root_count; i++) {
        Ref *slot = meta_pointer(code->roots[i]);
        root_remove(root_set_of(slot), slot);
    }
    free_memory(code);
}
