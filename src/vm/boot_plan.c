#include "vm/boot_plan.h"

#include "classfile/archive.h"
#include "interp/interpreter.h"
#include "jdk/jni/native.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "model/quick.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \n"
#define MOST_UNCOUNTED_CALLS 256 /* Interpreting these takes about as long as installing stored code. */

/* Not one that the JDK has generated, nor one that only this run has happened to need. */
static bool is_planned(const Class *type) {
    type = class_element(type);
    if (type->primitive) return true;
    TRY(type->loader == boot_loader && !type->is_hidden && archive_has(type->name));
    for (int i = 0; i < type->interface_count; i++) TRY(is_planned(type->interfaces[i]));
    return !type->super || is_planned(type->super);
}

/* What else an instruction can name takes Java code to link. */
static bool has_plain_operand(const MethodBody *body, const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_ldc: {
        ConstantTag tag = constant_tag(&body->pool->file->constants, instruction->index);
        return tag == CONSTANT_String || tag == CONSTANT_Class;
    }
    case OP_getstatic ... OP_invokeinterface:
    case OP_new:
    case OP_anewarray:
    case OP_multianewarray:
    case OP_checkcast:
    case OP_instanceof: return true;
    default: return false;
    }
}

/* A call that leads to an adapter, or to a method that the VM has made up, is left for the run. */
static bool is_plainly_linked(const MethodBody *body, const Instruction *instruction) {
    int bci = instruction->bci;
    TRY(has_plain_operand(body, instruction) && body->quick[bci] != body->bytecode->bytes[bci]);
    const Constants *constants = &body->pool->file->constants;
    ConstantTag tag = constant_tag(constants, instruction->index);
    if (tag == CONSTANT_String) return true;
    int named = tag == CONSTANT_Class ? instruction->index : constant_first(constants, instruction->index);
    TRY(is_planned(meta_pointer(body->pool->resolved[named])));
    if (instruction->opcode < OP_invokevirtual || instruction->opcode > OP_invokeinterface) return true;
    const CallSite *site = method_body_site(body, bci);
    const Method *target = meta_pointer(site->target);
    return site->kind != SITE_ADAPTER && target->info && target->kind <= METHOD_ABSTRACT;
}

static void write_method(FILE *out, const Method *method, int number) {
    if (method->kind == METHOD_NATIVE && method->is_builtin) fprintf(out, "builtin %d\n", number);
    if (method->kind != METHOD_BYTECODE || !method->body) return;
    fprintf(out, "method %d %d", number, calls_before_engine - method->body->calls_left);
    const Bytecode *code = method->body->bytecode;
    for (int bci = 0; bci < code->length;) {
        Instruction instruction = instruction_decode(code, bci);
        if (is_plainly_linked(method->body, &instruction)) fprintf(out, " %d", bci);
        bci = instruction.next;
    }
    fputc('\n', out);
}

void boot_plan_write(FILE *out) {
    SCRATCH_ARENA(scratch);
    VECTOR(const Class *) types = {0};
    for (const Class *type = LOAD_ACQUIRE(boot_loader->lifetime->classes); type; type = type->next_in_lifetime)
        if (!type->primitive && is_planned(type)) VECTOR_PUSH_IN(&scratch, &types, type);
    while (types.count) {
        const Class *type = types.items[--types.count];
        fprintf(out, "class %s\n", type->name->text);
        for (int i = 0; i < type->method_count; i++) write_method(out, &type->methods[i], i);
    }
}

/* -1 at the end of the line. */
static long next_number(char **rest) {
    const char *word = strtok_r(NULL, BLANKS, rest);
    return word ? strtol(word, NULL, 10) : -1;
}

MAY_GC static bool prepare_body(Thread *t, MethodBody *body, char **rest) {
    long calls = next_number(rest), wanted = next_number(rest);
    /* The calls of start-up alone do not make a method hot. */
    if (calls > 0 && calls <= MOST_UNCOUNTED_CALLS)
        body->calls_left += (int32_t)MIN(calls, INT32_MAX - body->calls_left);
    for (int bci = 0; wanted >= 0 && bci < body->bytecode->length;) {
        Instruction instruction = instruction_decode(body->bytecode, bci);
        if (bci == wanted) {
            TRY(has_plain_operand(body, &instruction) && interpreter_link(t, body, bci));
            wanted = next_number(rest);
        }
        bci = instruction.next;
    }
    return wanted < 0;
}

/* `type` is the class of the latest line that has named one. */
MAY_GC static bool follow_line(Thread *t, char *line, bool links_methods, Class **type) {
    char *rest;
    const char *kind = TRY(strtok_r(line, BLANKS, &rest));
    if (strcmp(kind, "class") == 0) {
        const char *name = TRY(strtok_r(NULL, BLANKS, &rest));
        TRY(strlen(name) <= SYMBOL_MAX_LENGTH);
        *type = TRY(class_find(t, boot_loader, symbol_permanent(name)));
        return class_link(t, *type);
    }
    long number = next_number(&rest);
    TRY(*type && number >= 0 && number < (*type)->method_count);
    if (!links_methods) return true;
    Method *method = &(*type)->methods[number];
    if (strcmp(kind, "builtin") == 0) return method->kind == METHOD_NATIVE && native_bind_builtin(method);
    return strcmp(kind, "method") == 0 && method->kind == METHOD_BYTECODE &&
           prepare_body(t, method_body(method), &rest);
}

MAY_GC static bool follow_lines(Thread *t, FILE *plan, bool links_methods) {
    char *line = NULL;
    size_t capacity = 0;
    Class *type = NULL;
    bool is_followed = true;
    rewind(plan);
    while (is_followed && getline(&line, &capacity, plan) > 0) is_followed = follow_line(t, line, links_methods, &type);
    free(line);
    return is_followed;
}

/* All classes come first, so that they are loaded in the order of the plan. */
const char *boot_plan_follow(Thread *t, FILE *plan) {
    return follow_lines(t, plan, false) && follow_lines(t, plan, true) ? NULL : "the plan does not fit this JDK";
}
