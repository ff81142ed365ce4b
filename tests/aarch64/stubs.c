/* Prints the machine code of the stubs through which compiled code calls C, for test_aarch64.py. None of it is run. */
#include "jit/backend/stubs.h"

#include "jdk/foreign/call_shape.h"
#include "model/code_cache.h"

#include <stdio.h>

static void print(const char *name, const uint8_t *start) {
    uint32_t index = 0;
    while (code_cache_stub(index).start != start) index++;
    printf("%s ", name);
    for (size_t i = 0; i < code_cache_stub(index).bytes; i++) printf("%02x", start[i]);
    putchar('\n');
}

static void print_call(const char *name, CallShape shape) {
    Method method = {
        .entry = arch_enter_interpreter, .descriptor = SYMBOL("()V"), .access = ACC_STATIC, .shape = &shape};
    print(name, call_shape_stub(&method));
}

int main(void) {
    ASSERT(metaspace_reserve() && code_cache_initialize(MB));
    stubs_generate(&(StubTargets){0});
    print("interpreter", arch_interpreter_stub);
    print("trap", stubs.trap);
    print("unwind", stubs.unwind);
    print("allocation", stubs.runtime[RUNTIME_NEW_OBJECT]);
    print("card", stubs.dirty_card);
    print_call("builtin", (CallShape){.is_builtin = true, .result_type = 'L'});
    print_call("jni", (CallShape){.is_jni = true, .result_type = 'L'});
    print_call("downcall", (CallShape){.result_type = 'I'});
    print_call("critical", (CallShape){.is_critical = true, .result_type = 'I'});
}
