/* The rare paths of the verifier's basic checks, and the wording of its errors. */
#include "classfile/verify_method.h"

#include <stdarg.h>
#include <stdio.h>

static const char *method_text(const Verifier *v) {
    return arena_format(v->messages, "%s.%s%s", v->host->own_name->text,
                        constant_utf8(v->constants, v->method->name)->text,
                        constant_utf8(v->constants, v->method->descriptor)->text);
}

bool verify_fail(Verifier *v, const char *headline, const char *reason_format, ...) {
    char reason[2048];
    va_list arguments;
    va_start(arguments, reason_format);
    vsnprintf(reason, sizeof reason, reason_format, arguments);
    va_end(arguments);
    int opcode = v->bci < v->code->length ? v->code->bytes[v->bci] : OPCODE_COUNT;
    v->error->exception = "java/lang/VerifyError";
    v->error->message =
        arena_format(v->messages, "%s\nException Details:\n  Location:\n    %s @%d: %s\n  Reason:\n    %s\n", headline,
                     method_text(v), v->bci, opcode < OPCODE_COUNT ? opcode_info[opcode].name : "<illegal>", reason);
    return false;
}

bool verify_fail_format(Verifier *v, const char *problem) {
    v->error->exception = "java/lang/ClassFormatError";
    v->error->message = arena_format(v->messages, "%s in method %s", problem, method_text(v));
    return false;
}

bool verify_fail_type(Verifier *v, const char *headline, Type found, const char *place, int index, const char *wanted) {
    return verify_fail(v, headline, "Type %s (current frame, %s[%d]) is not assignable to %s",
                       type_describe(v->scratch, found), place, index, wanted);
}

bool verify_underflow(Verifier *v) { return verify_fail(v, "Operand stack underflow", "Attempt to pop empty stack."); }
bool verify_overflow(Verifier *v) { return verify_fail(v, "Operand stack overflow", "Exceeded max stack size."); }

bool verify_operand(Verifier *v, int slot, Type wanted, const char *headline) {
    Assignability answer = type_assignability(v->host, v->stack[slot], wanted);
    if (answer != NOT_ASSIGNABLE) return answer == ASSIGNABLE;
    return verify_fail_type(v, headline, v->stack[slot], "stack", slot, type_describe(v->scratch, wanted));
}

bool verify_constant(Verifier *v, int index, uint32_t tags) {
    if (LIKELY(tags >> constant_tag(v->constants, index) & 1)) return true;
    const char *problem =
        index > 0 && index < v->constants->count ? "type at constant pool entry" : "constant pool index";
    return verify_fail(v,
                       arena_format(v->scratch, "Illegal %s %d in class %s", problem, index, v->host->own_name->text),
                       "Constant pool index %d is invalid", index);
}
