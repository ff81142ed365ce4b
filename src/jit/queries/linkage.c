/* What the interpreter has resolved, linked and initialized so far. An instruction that it has not linked has never
 * run, and becomes a trap. With CompileAtOnce nothing has run, so there it is enough that the engine has resolved
 * what the instruction names. */
#include "base/flags.h"
#include "jit/queries/queries.h"
#include "jit/stored/profiles.h"
#include "jit/stored/transcript.h"
#include "model/well_known.h"

static void *resolved(const MethodBody *body, int index) {
    return meta_pointer(LOAD_ACQUIRE(body->pool->resolved[index]));
}

static bool is_field_ready(const MethodBody *body, Opcode opcode, const Field *field) {
    bool is_static = opcode == OP_getstatic || opcode == OP_putstatic,
         stores = opcode == OP_putstatic || opcode == OP_putfield;
    if (is_static != !!(field->access & ACC_STATIC)) return false;
    if (!stores || !(field->access & ACC_FINAL)) return true;
    return field->holder == body->method->holder &&
           body->method->name == (is_static ? SYMBOL("<clinit>") : SYMBOL("<init>"));
}

static bool is_resolved(const MethodBody *body, const Instruction *instruction) {
    if (opcode_info[instruction->opcode].effects & INVOKES) {
        int class_index = constant_first(&body->pool->file->constants, instruction->index);
        return LOAD_ACQUIRE(method_body_site(body, instruction->bci)->kind) != SITE_UNLINKED &&
               (instruction->opcode != OP_invokeinterface || resolved(body, class_index));
    }
    void *entry = resolved(body, instruction->index);
    const Class *type = entry;
    if (!entry) return false;
    switch (instruction->opcode) {
    case OP_getstatic ... OP_putfield: return is_field_ready(body, instruction->opcode, entry);
    case OP_new:
        return !(type->access & (ACC_INTERFACE | ACC_ABSTRACT)) && !class_is_array(type) && type != known.Class;
    case OP_anewarray: return LOAD_ACQUIRE(type->array_class) != NULL;
    default: return true;
    }
}

static bool is_linked(const MethodBody *body, const Instruction *instruction) {
    if (LOAD_ACQUIRE(body->quick[instruction->bci]) != body->bytecode->bytes[instruction->bci]) return true;
    /* These need no linking for null, so the interpreter may have run them. */
    bool tests_class = instruction->opcode == OP_checkcast || instruction->opcode == OP_instanceof;
    return (flags.CompileAtOnce || tests_class) && is_resolved(body, instruction);
}

bool query_is_linked(Compilation *c, MethodBody *body, const Instruction *instruction) {
    if (!is_linked(body, instruction)) return false;
    transcribe_link(c, body, instruction);
    return true;
}

static void *linked_entry(Compilation *c, MethodBody *body, const Instruction *instruction) {
    transcribe_link(c, body, instruction);
    return resolved(body, instruction->index);
}

Class *query_linked_class(Compilation *c, MethodBody *body, const Instruction *instruction) {
    return linked_entry(c, body, instruction);
}

const Field *query_linked_field(Compilation *c, MethodBody *body, const Instruction *instruction) {
    return linked_entry(c, body, instruction);
}

LinkedCall query_linked_call(Compilation *c, MethodBody *body, const Instruction *instruction) {
    transcribe_link(c, body, instruction);
    const CallSite *site = method_body_site(body, instruction->bci);
    LinkedCall call = {.kind = site->kind, .target = meta_pointer(site->target)};
    if (call.kind == SITE_ADAPTER) {
        call.appendix = constant_appendix(c, body, site);
    } else {
        for (int i = 0; i < 2; i++)
            call.cache.types[i] = meta_pointer(LOAD_PUBLISHED_BY(record_receiver, site->receivers[i]));
        call.cache.is_megamorphic = site->is_megamorphic;
    }
    if (instruction->opcode == OP_invokeinterface)
        call.interface = resolved(body, constant_first(&body->pool->file->constants, instruction->index));
    if (instruction->opcode == OP_invokespecial) call.interface = special_receiver_bound(body, call.target);
    return call;
}

Class *query_pool_class(Compilation *c, MethodBody *body, int index) {
    Class *type = resolved(body, index);
    if (type) transcribe_pool_class(c, body, index);
    return type;
}

bool query_is_boot_class(const Class *type) { return type->loader == boot_loader; }

bool query_is_initialized(Compilation *c, Class *type) {
    transcribe_state(c, type);
    return class_is_initialized(type);
}

Class *query_array_class(Compilation *c, const Class *component) {
    Class *array = LOAD_ACQUIRE(component->array_class);
    if (array) transcribe_class(c, array);
    return array;
}

/* Another run may have the library at another address, or may not have loaded it. */
const void *query_jni_function(Compilation *c, const Method *method) {
    const void *function = TRY(method->kind == METHOD_NATIVE ? LOAD_ACQUIRE(method->native) : NULL);
    TRY(!method->is_builtin); /* It is set before `native`, so it is read afterwards. */
    transcript_abandon(c);
    return function;
}

/* Another run may lack the library, and should not load it merely to check this code. */
bool query_library(Compilation *c, bool (*load)(void)) {
    transcript_abandon(c);
    return load();
}

uint32_t query_downcall_offset(void) { return downcall_offset; }

/* The record of stored code lists c->bodies. */
void query_use_body(Compilation *c, MethodBody *body) {
    FOR_EACH (used, c->bodies)
        if (used == body) return;
    VECTOR_PUSH_IN(&c->arena, &c->bodies, body);
    mention_class(c, body->method->holder);
    mention_class(c, pool_keeper(body->pool));
    c->has_old_profile |= profile_load(body, c->task.mode);
}

MethodBody *hint_body(const Method *method) { return LOAD_ACQUIRE(method->body); }

bool hint_handler_was_entered(const MethodBody *body, int handler) {
    return LOAD_HINT(body->handlers_entered) >> handler % 64 & 1;
}

static bool links_when_run(Opcode opcode) {
    return (opcode >= OP_getstatic && opcode <= OP_new) || opcode == OP_anewarray || opcode == OP_multianewarray;
}

Evidence hint_has_run(const MethodBody *body, int start_bci, int end_bci) {
    for (int bci = start_bci; bci < end_bci;) {
        Instruction instruction = instruction_decode(body->bytecode, bci);
        if (links_when_run(instruction.opcode)) return is_linked(body, &instruction) ? HAS_RUN : HAS_NEVER_RUN;
        bci = instruction.next;
    }
    return MAY_HAVE_RUN;
}
