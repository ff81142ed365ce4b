#include "model/bindings.h"

#include <string.h>

#define AS_ROW(...) {__VA_ARGS__},
static const BindingRow rows[] = {BINDINGS(AS_ROW, AS_ROW)};

void *bound_members[BINDING_COUNT];

const BindingRow *binding_row(Binding binding) {
    /* A binding's rows come no earlier than its number. */
    for (const BindingRow *row = rows + binding; row != rows + COUNT_OF(rows) && row->binding <= binding; row++)
        if (row->binding == binding && release_is_in(row->releases)) return row;
    return NULL;
}

static const Symbol *known_symbol(const char *text) { return symbol_find(text, strlen(text)); }

void *binding_look_up(const Class *type, Binding binding) {
    const BindingRow *row = TRY(binding_row(binding));
    while (type && strcmp(type->name->text, row->holder) != 0) type = type->super;
    const Symbol *name = known_symbol(row->name), *descriptor = known_symbol(row->descriptor);
    if (!type || !name || !descriptor) return NULL;
    if (row->descriptor[0] == '(') return class_declared_method(type, name, descriptor);
    return class_declared_field(type, name, descriptor);
}

void *binding_resolve(const Class *type, Binding binding) {
    const BindingRow *row = binding_row(binding);
    ASSERT(row);
    void *member = binding_look_up(type, binding);
    if (!member) fatal("the JDK's %s has no member %s %s", row->holder, row->name, row->descriptor);
    STORE_RELEASE(bound_members[binding], member);
    return member;
}
