/* Invoke instructions: finding out which method a call runs. */
#include "classfile/descriptor.h"
#include "jit/compile_commands.h"
#include "jit/frontend/builder.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

static void check_interface(Builder *b, Call *call) {
    if (!call->interface) return;
    guard(b, (Test){TEST_INSTANCE, false, call->args[0], constant_class(b->g, call->interface)}, NULL, TRAP_INTERPRET);
    call->interface = NULL;
}

void call_through(Builder *b, Call call, Node *target) {
    Node *node = node_new(b->g, IR_CALL, call.result_type, (uint32_t)call.count + 1, NULL);
    for (int i = 0; i < call.count; i++) node->inputs[i] = call.args[i];
    node->inputs[call.count] = target;
    const Method *method = call.method;
    if (call.result_type == TYPE_REF && method->kind < METHOD_INVOKE_BASIC)
        node->stamp = stamp_of_descriptor(b->c, method->holder, descriptor_result(method->descriptor->text));
    add_call(b, node);
    leave_to(b, call.results, call.result_type ? node : NULL);
}

void call_plainly(Builder *b, Call call) {
    mention_class(b->c, call.method->holder);
    call_through(b, call, constant_address(b->g, ADDRESS_OF_METHOD, call.method));
}

Node *select_by_table(Builder *b, Call *call) {
    Method *method = call->method;
    if (call->interface == method->holder) call->interface = NULL;
    check_interface(b, call);
    if (!class_is_interface(method->holder)) {
        size_t offset = offsetof(Class, vtable) + (size_t)method->table_index * sizeof(Method *);
        return load_metadata(b, call->args[0], BASE_CLASS, offset, 'I');
    }
    Node *target = NODE(b->g, IR_FIND_METHOD, TYPE_INT, call->args[0]);
    target->method = method;
    target->state = checkpoint(b);
    target->place = place_of(b, b->scope);
    target->reason = TRAP_INTERPRET;
    return add(b, target);
}

Call with_receiver(Builder *b, Call call, Node *receiver, Method *method) {
    call.args = arena_copy(b->g->arena, call.args, (size_t)call.count * sizeof(Node *));
    call.args[0] = receiver;
    call.method = method;
    return call;
}

MAY_GC static void call_virtually(Builder *b, Call call, const InlineCache *cache) {
    Node *receiver = call.args[0];
    Class *type = receiver->stamp.type, *holder = call.method->holder;
    if (call.method->table_index < 0) return call_known(b, call);
    bool type_is_useful = type && class_is_subtype(type, holder);
    Method *target = NULL;
    if (type_is_useful && (receiver->stamp.exact || class_is_array(type))) target = method_select(call.method, type);
    if (!target)
        target = assume_single_target(b->c, type_is_useful && !class_is_interface(type) ? type : holder, call.method);
    if (target) return call_known(b, with_receiver(b, call, receiver, target));
    call_by_profile(b, call, cache);
}

static Node *method_of_member(Builder *b, Node *member_name) {
    Node *name = load_injected(b, member_name, offsets.MemberName_method, 'L');
    return load_injected(b, name, offsets.ResolvedMethodName_vm_method, 'I');
}

MAY_GC static void call_handle(Builder *b, Call call) {
    Node *handle = call.args[0];
    Method *entry = constant_handle_entry(b->c, handle);
    if (entry) return call_known(b, with_receiver(b, call, handle, entry));
    Node *form = load_injected(b, handle, offsets.MethodHandle_form, 'L');
    call_through(b, call, method_of_member(b, load_injected(b, form, offsets.LambdaForm_vmentry, 'L')));
}

/* The linkTo jumps: the last argument names the method that gets the others. */
MAY_GC static void call_member(Builder *b, Call call) {
    MethodKind kind = call.method->kind;
    Node *member = check_null(b, call.args[--call.count]);
    if (kind != METHOD_LINK_TO_STATIC) call.args[0] = check_null(b, call.args[0]);
    bool dispatches = kind == METHOD_LINK_TO_VIRTUAL || kind == METHOD_LINK_TO_INTERFACE;
    Method *method = constant_member_method(b->c, member);
    if (method) {
        call.method = method;
        if (kind == METHOD_LINK_TO_STATIC) require_ready(b, method->holder);
        if (dispatches && class_is_interface(method->holder)) call.interface = method->holder;
        return dispatches ? call_virtually(b, call, NULL) : call_known(b, call);
    }
    Node *target = method_of_member(b, member);
    if (dispatches) {
        target = NODE(b->g, IR_CALL_LEAF, TYPE_INT, target, call.args[0]);
        target->leaf.function = leaf_select_method;
        add(b, target);
        guard(b, (Test){TEST_EQ, true, target, constant_int(b->g, 0)}, NULL, TRAP_INTERPRET);
    } else if (kind == METHOD_LINK_TO_STATIC) {
        Node *holder = load_metadata(b, target, BASE_ADDRESS, offsetof(Method, holder), 'I');
        guard(b, (Test){TEST_READY, false, holder, constant_int(b->g, 0)}, NULL, TRAP_INTERPRET);
    }
    call_through(b, call, target);
}

/* The method is loaded at each call, so that stored code holds no address. It is 0 until the interpreter links it. */
static void call_entry_point(Builder *b, Call call) {
    Node *target = load_injected(b, check_null(b, call.args[--call.count]), query_downcall_offset(), 'I');
    guard(b, (Test){TEST_EQ, true, target, constant_int(b->g, 0)}, NULL, TRAP_INTERPRET);
    call_through(b, call, target);
}

/* The arguments are computed, and nothing is called. A method that does anything is called, to the same effect. */
static bool build_blackhole(Builder *b, Call call) {
    const Method *method = call.method;
    if (method->kind != METHOD_BYTECODE || !method_has_option(method, COMPILE_BLACKHOLE)) return false;
    const MethodBody *body = hint_body(method);
    if (!body || body->bytecode->bytes[0] != OP_return || method->access & ACC_SYNCHRONIZED) return false;
    mention_class(b->c, method->holder);
    assume_version(b->c, method->holder);
    for (int i = 0; i < call.count; i++) add(b, NODE(b->g, IR_KEEP_ALIVE, TYPE_VOID, call.args[i]));
    leave_to(b, call.results, NULL);
    return true;
}

void call_known(Builder *b, Call call) {
    check_interface(b, &call);
    if (b->is_dead) return;
    if (call.method->kind == METHOD_INVOKE_BASIC) return call_handle(b, call);
    if (call.method->kind == METHOD_LINK_TO_NATIVE) return call_entry_point(b, call);
    if (call.method->kind > METHOD_INVOKE_BASIC) return call_member(b, call);
    if (build_intrinsic(b, call) || build_boxing(b, call) || build_blackhole(b, call)) return;
    if (is_worth_inlining(b, call, 1))
        inline_call(b, call);
    else
        call_plainly(b, call);
}

static void pop_arguments(Builder *b, Call *call, Node *appendix) {
    Scope *s = b->scope;
    int slots = call->method->argument_slots - (appendix != NULL);
    call->args = ARENA_ARRAY(b->g->arena, Node *, slots + 1);
    s->depth -= slots;
    for (Node **slot = &s->slots[s->max_locals + s->depth], **end = slot + slots; slot < end; slot++)
        if (*slot) call->args[call->count++] = *slot;
    if (appendix) call->args[call->count++] = appendix;
}

/* Where the next instruction starts a block, the paths arrive there one by one. */
static void go_on_after(Builder *b, const Edges *results) {
    Scope *s = b->scope;
    int depth = s->depth;
    if (results->count < 2 || s->instruction.next != s->current->end) return push(b, join(b, results));
    FOR_EACH (edge, *results) {
        resume(b, edge);
        s->depth = depth;
        push(b, edge.value);
        arrive(b, s, s->instruction.next, NULL);
    }
}

void build_invoke(Builder *b) {
    Scope *s = b->scope;
    LinkedCall site = query_linked_call(b->c, s->body, &s->instruction);
    Edges results = {0};
    Call call = {.method = site.target, .interface = site.interface, .results = &results};
    call.result_type = type_of_letter(call.method->result_type);
    pop_arguments(b, &call, site.appendix);
    if (site.kind != SITE_ADAPTER && method_is_static(call.method))
        require_ready(b, call.method->holder);
    else if (site.kind != SITE_ADAPTER)
        call.args[0] = check_null(b, call.args[0]);
    if (b->is_dead) return;
    if (site.kind == SITE_VIRTUAL || site.kind == SITE_INTERFACE) {
        if (site.kind == SITE_INTERFACE && !call.interface) call.interface = call.method->holder;
        call_virtually(b, call, &site.cache);
    } else {
        call_known(b, call);
    }
    go_on_after(b, &results);
}
