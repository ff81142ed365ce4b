#include "cache/records.h"
#include "jit/queries/machine.h"
#include "jit/stored/stored.h"
#include "jit/stored/writing.h"
#include "link/versions.h"

void transcript_begin(Compilation *c) {
    if (c->task.version == NO_VERSION || !stored_serves(c->task.body) || !records_are_written()) return;
    machine_reads_clear();
    c->transcript = ARENA_NEW(&c->arena, Transcript);
    c->transcript->arena = &c->arena;
}

void transcript_abandon(Compilation *c) {
    if (!c->transcript) return;
    table_free(&c->transcript->class_numbers);
    table_free(&c->transcript->transcribed);
    c->transcript = NULL;
}

uint32_t number_class(Transcript *w, const Class *type) {
    uintptr_t known_as = (uintptr_t)table_get(&w->class_numbers, type);
    if (known_as) return (uint32_t)known_as - 1;
    VECTOR_PUSH_IN(w->arena, &w->classes, ((NamedClass){.type = type}));
    table_put(&w->class_numbers, type, meta_pointer(w->classes.count));
    return w->classes.count - 1;
}

void put_method(Transcript *w, const Method *method) {
    const Class *holder = method->holder;
    uintptr_t index = ((uintptr_t)method - (uintptr_t)holder->methods) / sizeof *method;
    w->has_nameless |= index >= holder->method_count; /* The VM has made it up. */
    put(w, number_class(w, holder));
    put(w, index);
}

void put_body(Compilation *c, const MethodBody *body) {
    FOR_EACH (used, c->bodies)
        if (used == body) return put(c->transcript, used_index);
    UNREACHABLE();
}

static uint32_t number_of_object(const Compilation *c, const ObjectConstant *object) {
    FOR_EACH (node, c->objects)
        if (node->object == object) return node_index;
    UNREACHABLE();
}

static void put_value(Compilation *c, const Node *value) {
    Transcript *w = c->transcript;
    if (is_constant(value)) return put(w, type_is_wide(value->type) ? (uint64_t)value->bits : (uint32_t)value->bits);
    uint32_t number = number_of_object(c, value->object);
    put(w, number + 1);
    if (number < w->object_count) return;
    ASSERT(number == w->object_count);
    w->object_count++;
    put(w, number_class(w, value->stamp.type));
    put(w, value->object->mirror_of ? number_class(w, value->object->mirror_of) + 1 : 0);
}

static Transcript *begin_in_body(Compilation *c, PremiseKind kind, const MethodBody *body, int place) {
    put(c->transcript, kind);
    put_body(c, body);
    put(c->transcript, (uint64_t)place);
    return c->transcript;
}

static Transcript *begin_in_object(Compilation *c, PremiseKind kind, const ObjectConstant *object) {
    put(c->transcript, kind);
    put(c->transcript, number_of_object(c, object));
    return c->transcript;
}

static void put_pool_class(Transcript *w, const MethodBody *body, int index) {
    const Class *type = meta_pointer(LOAD_ACQUIRE(body->pool->resolved[index]));
    w->has_nameless |= !type;
    if (type) put(w, number_class(w, type));
}

void transcribe_link(Compilation *c, MethodBody *body, const Instruction *instruction) {
    Transcript *w = c->transcript;
    const uint8_t *place = &body->quick[instruction->bci];
    if (!w || instruction->opcode == OP_invokedynamic || table_get(&w->transcribed, place)) return;
    table_put(&w->transcribed, place, body);
    put_pool_class(begin_in_body(c, PREMISE_LINK, body, instruction->bci), body,
                   class_index_of(&body->pool->file->constants, instruction->index));
}

void transcribe_pool_class(Compilation *c, MethodBody *body, int index) {
    if (c->transcript) put_pool_class(begin_in_body(c, PREMISE_POOL_CLASS, body, index), body, index);
}

void transcribe_name(Compilation *c, Class *context, Class *type) {
    Transcript *w = c->transcript;
    if (!w || table_get(&w->transcribed, type) == context) return;
    table_put(&w->transcribed, type, context);
    put(w, PREMISE_NAME);
    put(w, number_class(w, context));
    put(w, number_class(w, type));
}

void transcribe_class(Compilation *c, Class *type) {
    if (c->transcript) number_class(c->transcript, type);
}

void transcribe_state(Compilation *c, Class *type) {
    if (!c->transcript) return;
    uint32_t number = number_class(c->transcript, type);
    c->transcript->classes.items[number].has_state_read = true;
}

void transcribe_version(Compilation *c, Class *type) {
    Transcript *w = c->transcript;
    if (!w) return;
    uint32_t number = number_class(w, type);
    if (w->classes.items[number].has_version_read) return;
    w->classes.items[number].has_version_read = true;
    w->has_nameless |= !pool_is_first_version(type->pool);
    put(w, PREMISE_VERSION);
    put(w, number);
}

void transcribe_mirror(Compilation *c, Class *type, const Node *value) {
    if (!c->transcript) return;
    put(c->transcript, PREMISE_MIRROR);
    put(c->transcript, number_class(c->transcript, type));
    put_value(c, value);
}

void transcribe_pool_object(Compilation *c, MethodBody *body, int index, const Node *value) {
    if (!c->transcript) return;
    begin_in_body(c, PREMISE_POOL_OBJECT, body, index);
    put_value(c, value);
}

void transcribe_adapter(Compilation *c, MethodBody *body, const CallSite *site, const Node *appendix) {
    if (!c->transcript) return;
    Transcript *w = begin_in_body(c, PREMISE_ADAPTER, body, site->bci);
    put_method(w, meta_pointer(site->target));
    put(w, appendix != NULL);
    if (appendix) put_value(c, appendix);
}

void transcribe_read(Compilation *c, const ObjectConstant *object, uint32_t offset, char letter, const Node *value) {
    if (!c->transcript) return;
    Transcript *w = begin_in_object(c, PREMISE_READ, object);
    put(w, offset);
    put(w, (uint64_t)letter);
    put_value(c, value);
}

void transcribe_element(Compilation *c, const ObjectConstant *array, int32_t index, const Node *value) {
    if (!c->transcript) return;
    put(begin_in_object(c, PREMISE_ELEMENT, array), (uint64_t)index);
    put_value(c, value);
}

void transcribe_target(Compilation *c, const ObjectConstant *object, const Method *method) {
    if (c->transcript) put_method(begin_in_object(c, PREMISE_TARGET, object), method);
}
