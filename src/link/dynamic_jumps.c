/* The six signature-polymorphic methods that the engines execute themselves. */
#include "link/dynamic.h"

#include "arch/calls.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "model/well_known.h"

#include <string.h>

#define JUMP_KINDS (METHOD_LINK_TO_NATIVE - METHOD_INVOKE_BASIC + 1)
#define ERASED_REFERENCE "Ljava/lang/Object;"

static JumpsLock jumps_lock;    /* Guards the tables. */
static Table jumps[JUMP_KINDS]; /* Erased descriptor to Method. */

bool method_is_signature_polymorphic(const Method *method) {
    if ((method->access & (ACC_NATIVE | ACC_VARARGS)) != (ACC_NATIVE | ACC_VARARGS)) return false;
    const Class *holder = method->holder;
    return holder == known.MethodHandle ||
           (holder->loader == boot_loader && holder->name == SYMBOL("java/lang/invoke/VarHandle"));
}

/* METHOD_NATIVE if the name is not a jump's. */
static MethodKind jump_kind(const Symbol *name) {
    if (name == SYMBOL("invokeBasic")) return METHOD_INVOKE_BASIC;
    if (name == SYMBOL("linkToStatic")) return METHOD_LINK_TO_STATIC;
    if (name == SYMBOL("linkToSpecial")) return METHOD_LINK_TO_SPECIAL;
    if (name == SYMBOL("linkToVirtual")) return METHOD_LINK_TO_VIRTUAL;
    if (name == SYMBOL("linkToInterface")) return METHOD_LINK_TO_INTERFACE;
    if (name == SYMBOL("linkToNative")) return METHOD_LINK_TO_NATIVE;
    return METHOD_NATIVE;
}

static char *append_erased(char *end, const char *field) {
    char type = descriptor_type(field);
    if (type == 'L') return stpcpy(end, ERASED_REFERENCE);
    *end = strchr("ZBCS", type) ? 'I' : type;
    return end + 1;
}

Symbol *dynamic_erase(const char *descriptor) {
    char text[(MAX_ARGUMENT_SLOTS + 1) * sizeof ERASED_REFERENCE];
    char *end = text;
    const char *p = descriptor;
    *end++ = *p++;
    for (; *p != ')'; p = descriptor_next(p)) end = append_erased(end, p);
    *end++ = *p++;
    *append_erased(end, p) = '\0';
    return symbol_permanent(text);
}

static Method *jump_new(const Method *polymorphic, MethodKind kind, Symbol *descriptor) {
    Method *jump = ARENA_NEW(&boot_loader->lifetime->arena, Method);
    *jump = (Method){
        .entry = arch_enter_interpreter,
        .holder = known.MethodHandle,
        .name = polymorphic->name,
        .descriptor = descriptor,
        .table_index = -1,
        .access = (polymorphic->access & ACC_STATIC) | ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC,
        .annotations = ANNOTATION_HIDDEN,
        .argument_slots = descriptor_parameter_slots(descriptor->text) + !method_is_static(polymorphic),
        .kind = kind,
        .result_type = descriptor_type(descriptor_result(descriptor->text)),
    };
    return jump;
}

Method *dynamic_jump_method(Method *polymorphic, const Symbol *descriptor) {
    MethodKind kind = jump_kind(polymorphic->name);
    if (kind == METHOD_NATIVE) return NULL;
    Symbol *erased = dynamic_erase(descriptor->text);
    Table *table = &jumps[kind - METHOD_INVOKE_BASIC];
    LOCK_SCOPE(&jumps_lock);
    Method *jump = table_get(table, erased);
    if (!jump) {
        jump = jump_new(polymorphic, kind, erased);
        table_put(table, erased, jump);
    }
    return jump;
}
