/* Finding a method's intrinsic. */
#include "jit/intrinsics/intrinsics.h"

#include "base/flags.h"
#include "jit/intrinsics/concatenation.h"
#include "jit/queries/machine.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

typedef VECTOR(const Intrinsic *) Namesakes;

const Intrinsic *const intrinsic_tables[] = {
    number_intrinsics, object_intrinsics, class_intrinsics,  thread_intrinsics,        array_intrinsics,
    string_intrinsics, crypto_intrinsics, vector_intrinsics, concatenation_intrinsics, NULL,
};

static Table by_name; /* Symbol to Namesakes. */

static void print_row(const char *event, const Intrinsic *row) {
    if (flags.PrintIntrinsics)
        fprintf(console_output(), "intrinsic %s: %s.%s%s\n", event, row->holder, row->name, row->descriptor);
}

bool intrinsic_has_full_descriptor(const Intrinsic *row) {
    const char *end = row->descriptor && *row->descriptor == '(' ? strchr(row->descriptor, ')') : NULL;
    return end && end[1];
}

static void index_intrinsics(const Intrinsic *row) {
    for (; row->name; row++) {
        if (!intrinsic_has_full_descriptor(row))
            fatal("the intrinsic %s.%s lacks its full descriptor", row->holder, row->name);
        if (!intrinsic_is_in_release(row)) continue;
        Symbol *name = symbol_permanent(row->name);
        Namesakes *namesakes = table_get(&by_name, name);
        if (!namesakes) {
            namesakes = os_allocate(sizeof *namesakes);
            table_put(&by_name, name, namesakes);
        }
        VECTOR_PUSH(namesakes, row);
        print_row(!row->feature || *row->feature ? "known" : "unsupported", row);
    }
}

static void index_all(void) {
    for (const Intrinsic *const *table = intrinsic_tables; *table; table++) index_intrinsics(*table);
}

static const Intrinsic *find_intrinsic(const Method *method) {
    if (!query_is_boot_class(method->holder) || method->is_rewritten) return NULL;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_all);
    const Namesakes *namesakes = table_get(&by_name, method->name);
    for (uint32_t i = 0; namesakes && i < namesakes->count; i++) {
        const Intrinsic *row = namesakes->items[i];
        if (strcmp(row->holder, method->holder->name->text) != 0 ||
            strcmp(row->descriptor, method->descriptor->text) != 0)
            continue;
        if (!row->feature || query_cpu_feature(row->feature)) return row;
    }
    return NULL;
}

bool has_intrinsic(const Method *method) { return find_intrinsic(method) != NULL; }

bool build_intrinsic(Builder *b, Call call) {
    if (is_unsafe_accessor(call.method)) return build_unsafe_access(b, call);
    if (is_concatenation(call.method)) return build_concatenation(b, call);
    const Intrinsic *row = find_intrinsic(call.method);
    if (row && call.method->kind == METHOD_BYTECODE) assume_version(b->c, call.method->holder);
    if (!row || !row->build(b, call, row)) return false;
    print_row("used", row);
    return true;
}

Node *add_leaf(Builder *b, Type type, Leaf leaf, int count, Node *const *args) {
    Node *node = node_new(b->g, IR_CALL_LEAF, type, (uint32_t)count, args);
    node->leaf = leaf;
    return add(b, node);
}

void divert_unless(Builder *b, Edges *others, Test test, float probability) {
    b->scope->is_forked = true;
    Edge holds = fork_path(b, test_not(test), 1 - probability);
    leave_to(b, others, NULL);
    resume(b, holds);
}

bool call_where_diverted(Builder *b, Call call, const Edges *others) {
    join(b, others);
    if (!b->is_dead) call_plainly(b, call);
    return true;
}

void call_unless(Builder *b, Call call, Test test, float probability) {
    Edges others = {0};
    divert_unless(b, &others, test, probability);
    Edge holds = leave(b, NULL);
    call_where_diverted(b, call, &others);
    resume(b, holds);
}
