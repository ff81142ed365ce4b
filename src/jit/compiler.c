#include "classfile/opcodes.h"
#include "heap/roots.h"
#include "jit/compilation.h"
#include "model/code_cache.h"
#include "model/well_known.h"

int32_t *random_trap_countdown;

bool is_compilable(const MethodBody *body) {
    const Method *method = body->method;
    return body->quick[0] != OP_jsr && !(method->holder == known.Object && method->name == SYMBOL("<init>"));
}

Code *compile(Thread *t, const CompileTask *task) {
    Compilation c = {.task = *task, .thread = t, .graph = {.arena = &c.arena}};
    build_graph(&c);
    optimize(&c);
    Code *code = c.has_failed ? NULL : generate_code(&c);
    constants_release(&c, !code);
    arena_free(&c.arena);
    return code;
}

void code_free(Code *code) {
    for (uint32_t i = 0; i < code->root_count; i++) {
        Ref *slot = meta_pointer(code->roots[i]);
        root_remove(root_set_of(slot), slot);
    }
    code_cache_free(code->start, code->bytes);
    os_free(code);
}
