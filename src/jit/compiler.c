#include "classfile/opcodes.h"
#include "heap/roots.h"
#include "jit/history.h"
#include "jit/queries/heap_access.h"
#include "jit/stored/profiles.h"
#include "jit/stored/transcript.h"
#include "model/code_cache.h"
#include "model/well_known.h"
#include "thread/safepoint.h"

#include <string.h>

int32_t *random_trap_countdown;

bool is_compilable(const MethodBody *body) {
    const Method *method = body->method;
    return body->quick[0] != OP_jsr && !body->has_unpaired_monitors &&
           !(method->holder == known.Object && method->name == SYMBOL("<init>"));
}

#define TAKE(part, count) (code->part = append(&cursor, draft->part, (count) * sizeof *draft->part))

static void *append(char **cursor, const void *data, size_t bytes) {
    void *start = *cursor;
    if (bytes) memcpy(start, data, bytes);
    *cursor += bytes;
    return start;
}

Code *code_new(const Code *draft) {
    size_t bytes = sizeof(Code) + draft->dependent_count * sizeof(Dependent) +
                   draft->safepoint_count * sizeof(Safepoint) + draft->position_count * sizeof(Position) +
                   (draft->root_count + draft->class_count + draft->referent_count) * sizeof(MetaRef) +
                   draft->data_bytes;
    TRY(ledger_take(bytes + draft->bytes, LINE_OPTIONAL));
    Code *code = os_allocate(bytes);
    *code = *draft;
    code->metadata_bytes = (uint32_t)bytes;
    char *cursor = (char *)(code + 1);
    TAKE(dependents, draft->dependent_count);
    TAKE(safepoints, draft->safepoint_count);
    TAKE(positions, draft->position_count);
    TAKE(roots, draft->root_count);
    TAKE(classes, draft->class_count);
    TAKE(referents, draft->referent_count);
    TAKE(data, draft->data_bytes);
    code->start = code_cache_allocate(code, code->bytes);
    if (code->start) return code;
    os_free(code);
    return NULL;
}

static void free_memory(Code *code) {
    code_cache_free(code->start, code->bytes);
    os_free(code);
}

static Code *make_code(Compilation *c) {
    uint32_t work = c->task.mode == MODE_BASELINE ? 0 : weigh(c);
    c->has_old_profile &= !c->task.is_thorough;
    Code *code = TRY(generate_code(c));
    code->work = work;
    code->is_thorough = c->task.is_thorough;
    code->has_program_numbers = c->has_program_numbers;
    if (code->is_thorough && !c->task.is_for_store) history_of(code->body)->has_blind_calls = c->has_blind_calls;
    store_code(c, code);
    return code;
}

CompileOutcome compile(Thread *t, const CompileTask *task, Code **code) {
    Compilation c = {.task = *task, .thread = t, .graph = {.arena = &c.arena}};
    *code = NULL;
    if (!promise_work_space(&c)) return LACKS_MEMORY;
    safe_region_enter(t);
    transcript_begin(&c);
    build_graph(&c);
    optimize(&c);
    if (!c.is_over_budget) *code = make_code(&c);
    transcript_abandon(&c);
    FOR_EACH (body, c.bodies) profile_store(body, task->mode, body == task->body);
    resume_running(&c);
    if (*code && c.has_failed) {
        free_memory(*code);
        *code = NULL;
    }
    constants_release(&c, !*code);
    arena_free(&c.arena);
    promise_settle(&c.work_space);
    if (c.lacks_memory && !c.has_failed) return LACKS_MEMORY;
    if (*code) return COMPILED;
    if (c.has_failed) return CLASS_HAS_DIED;
    return c.is_over_budget ? OVER_BUDGET : CACHE_IS_FULL;
}

void code_release_roots(const Code *code) {
    for (uint32_t i = 0; i < code->root_count; i++) {
        Ref *slot = meta_pointer(code->roots[i]);
        root_remove(root_set_of(slot), slot);
    }
}

void code_free(Code *code) {
    code_release_roots(code);
    free_memory(code);
}
