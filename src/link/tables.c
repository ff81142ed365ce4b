/* The tables that answer calls and type tests: the vtable, the display and the secondaries (JVMS 5.4.5, 5.4.6).
 *
 * A class's vtable starts as a copy of its superclass's. A method that overrides takes the slot of the overridden
 * one, and a new method is appended, so a slot has the same index in every subclass. A package-private method is
 * overridden only from its own package. So methods of one name can have separate slots, and a later method can take
 * several of them.
 *
 * An interface has no fixed place in the classes that implement it. It numbers its own methods, and each class has
 * an itable for it (Secondary.methods) with the selected method for each number. A class shares its superclass's
 * itable unless a selection differs. A vtable has only methods of classes: any call that resolves to an interface's
 * method goes through the itable, so default methods are never copied into vtables. */
#include "arch/calls.h"
#include "base/saved.h"
#include "base/vector.h"
#include "link/build.h"

#include <stdlib.h>
#include <string.h>

static bool is_virtual(const Method *method) {
    return !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name->text[0] != '<';
}

static bool is_package_private(const Method *method) { return !(method->access & (ACC_PUBLIC | ACC_PROTECTED)); }

static Method *declared_virtual(const Class *type, const Symbol *name, const Symbol *descriptor) {
    Method *method = class_declared_method(type, name, descriptor);
    return method && is_virtual(method) ? method : NULL;
}

/* Overriding is transitive since Java 7, so it is enough to override any method that the slot has held. */
static bool overrides_slot(const Class *type, uint32_t slot) {
    for (const Class *super = type->super; super && slot < super->vtable_length; super = super->super) {
        const Method *held = super->vtable[slot];
        if (!is_package_private(held) || held->holder->package == type->package) return true;
        if (type->file->major < JAVA_7) break;
    }
    return false;
}

/* Returns the length of the vtable, which has room for all the methods. */
static uint32_t fill_vtable(const Class *type, Method **vtable) {
    uint32_t length = type->super ? type->super->vtable_length : 0;
    for (uint32_t slot = 0; slot < length; slot++) {
        Method *inherited = vtable[slot] = type->super->vtable[slot];
        Method *method =
            class_is_interface(type) ? NULL : declared_virtual(type, inherited->name, inherited->descriptor);
        if (!method || !overrides_slot(type, slot)) continue;
        vtable[slot] = method;
        /* It may stand for the slot only if whatever overrides the slot from now on overrides it too. */
        if (!is_package_private(method) || (is_package_private(inherited) && inherited->table_index == (int32_t)slot))
            method->table_index = (int32_t)slot;
    }
    int32_t interface_slots = 0;
    for (int i = 0; i < type->method_count; i++) {
        Method *method = &type->methods[i];
        if (method->table_index >= 0 || !is_virtual(method)) continue;
        if (class_is_interface(type)) {
            method->table_index = interface_slots++;
        } else if (!((method->access | type->access) & ACC_FINAL)) {
            method->table_index = (int32_t)length;
            vtable[length++] = method;
        }
    }
    return length;
}

Arena *class_records_apart;

Class *class_record_allocate(Lifetime *lifetime, size_t vtable_length) {
    size_t bytes = sizeof(Class) + vtable_length * sizeof(Method *);
    return arena_allocate_aligned(class_records_apart ?: &lifetime->arena, bytes, CLASS_ALIGNMENT);
}

Class *tables_finish_class(const Class *draft) {
    SCRATCH_ARENA(scratch);
    Method *small[128];
    size_t most = (draft->super ? draft->super->vtable_length : 0) + draft->method_count;
    Method **vtable = most <= COUNT_OF(small) ? small : ARENA_ARRAY(&scratch, Method *, most);
    uint32_t length = fill_vtable(draft, vtable);

    Class *type = class_record_allocate(draft->lifetime, length);
    *type = *draft;
    type->vtable_length = length;
    memcpy(type->vtable, vtable, length * sizeof(Method *));
    for (int i = 0; i < type->method_count; i++) type->methods[i].holder = type;
    for (int i = 0; i < type->field_count; i++) type->fields[i].holder = type;
    return type;
}

static int compare_holders(const void *a, const void *b) {
    return strcmp((*(Method *const *)a)->holder->name->text, (*(Method *const *)b)->holder->name->text);
}

int find_default_methods(const Class *type, const Symbol *name, const Symbol *descriptor, Method **found,
                         int capacity) {
    SCRATCH_ARENA(scratch);
    Method *small[16];
    VECTOR(Method *) specific = {small, 0, COUNT_OF(small)};
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        const Class *interface = meta_pointer(entry->type);
        Method *method = class_is_interface(interface) ? declared_virtual(interface, name, descriptor) : NULL;
        uint32_t kept = 0;
        for (uint32_t i = 0; method && i < specific.count; i++)
            if (class_is_subtype(specific.items[i]->holder, interface)) method = NULL;
        if (!method) continue;
        for (uint32_t i = 0; i < specific.count; i++)
            if (!class_is_subtype(interface, specific.items[i]->holder)) specific.items[kept++] = specific.items[i];
        specific.count = kept;
        VECTOR_PUSH_IN(&scratch, &specific, method);
    }
    /* The order of the secondaries depends on what else the run has loaded. */
    if (specific.count > 1) qsort(specific.items, specific.count, sizeof *specific.items, compare_holders);
    int count = 0;
    for (uint32_t i = 0; i < specific.count; i++) {
        if (specific.items[i]->access & ACC_ABSTRACT) continue;
        if (count < capacity) found[count] = specific.items[i];
        count++;
    }
    return count;
}

/* If the result is public, it stands for conflicting defaults; otherwise for a method that is not public. */
static Method *make_unselectable(Class *type, Class *holder, const Method *model) {
    Method *method = ARENA_NEW(&type->lifetime->arena, Method);
    *method = (Method){.entry = arch_enter_interpreter,
                       .holder = holder,
                       .name = model->name,
                       .descriptor = model->descriptor,
                       .table_index = -1,
                       .access = model->access & (ACC_PUBLIC | ACC_PROTECTED),
                       .argument_slots = model->argument_slots,
                       .kind = METHOD_UNSELECTABLE,
                       .result_type = model->result_type};
    return method;
}

typedef struct Conflict {
    struct Conflict *next;
    Method *stand_in;
} Conflict;

/* Threads that race may each make one, which does no harm. */
Method *conflict_stand_in(Class *type, const Method *method) {
    Lifetime *lifetime = type->lifetime;
    for (const Conflict *made = LOAD_ACQUIRE(lifetime->conflicts); made; made = made->next) {
        Method *stand_in = made->stand_in;
        if (stand_in->holder == type && stand_in->name == method->name && stand_in->descriptor == method->descriptor)
            return stand_in;
    }
    Conflict *conflict = ARENA_NEW(&lifetime->arena, Conflict);
    *conflict = (Conflict){LOAD_ACQUIRE(lifetime->conflicts), make_unselectable(type, type, method)};
    STORE_RELEASE(lifetime->conflicts, conflict);
    return conflict->stand_in;
}

/* JVMS 5.4.6. `inherited` is the superclass's choice, or NULL if it does not implement the interface. */
static Method *select_for_interface(Class *type, Method *resolved, Method *inherited, bool adds_interfaces) {
    for (const Class *holder = type; holder; holder = inherited ? NULL : holder->super) {
        Method *method = declared_virtual(holder, resolved->name, resolved->descriptor);
        if (method) return method->access & ACC_PUBLIC ? method : make_unselectable(type, method->holder, method);
    }
    if (inherited) {
        bool is_of_class = inherited->kind == METHOD_UNSELECTABLE ? !(inherited->access & ACC_PUBLIC)
                                                                  : !class_is_interface(inherited->holder);
        if (is_of_class || !adds_interfaces) return inherited;
    }
    Method *chosen = resolved;
    int count = find_default_methods(type, resolved->name, resolved->descriptor, &chosen, 1);
    if (count > 1) return make_unselectable(type, type, resolved);
    if (count == 1 || resolved->access & ACC_ABSTRACT) return chosen;
    /* A subinterface has made the default abstract again. */
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        Method *method = declared_virtual(meta_pointer(entry->type), resolved->name, resolved->descriptor);
        if (method && method->access & ACC_ABSTRACT) return method;
    }
    UNREACHABLE();
}

/* `inherited` is the superclass's table, if it has one; it is returned unless some choice differs. */
static Method **select_all(Class *type, const Class *interface, Method **inherited, bool adds_interfaces) {
    int count = 0;
    for (int i = 0; i < interface->method_count; i++) count += interface->methods[i].table_index >= 0;
    Method **table = inherited;
    for (int i = 0; i < interface->method_count; i++) {
        Method *resolved = &interface->methods[i];
        if (resolved->table_index < 0) continue;
        Method *before = inherited ? inherited[resolved->table_index] : NULL;
        Method *selected = select_for_interface(type, resolved, before, adds_interfaces);
        if (selected == before) continue;
        if (table == inherited) {
            table = ARENA_ARRAY(&type->lifetime->arena, Method *, count);
            if (inherited) memcpy(table, inherited, count * sizeof *table);
        }
        table[resolved->table_index] = selected;
    }
    return table;
}

typedef struct {
    Arena scratch;
    VECTOR(const Class *) types;
    Table seen; /* Used once there are too many to search. */
} TypeSet;

#define SEARCHED_TYPE_COUNT 32

static void type_set_add(TypeSet *set, const Class *type) {
    uint32_t searched = MIN(set->types.count, SEARCHED_TYPE_COUNT);
    for (uint32_t i = 0; i < searched; i++)
        if (set->types.items[i] == type) return;
    if (searched == SEARCHED_TYPE_COUNT) {
        if (table_get(&set->seen, type)) return;
        table_put(&set->seen, type, set);
    }
    VECTOR_PUSH_IN(&set->scratch, &set->types, type);
}

static void type_set_add_secondaries(TypeSet *set, const Class *type) {
    CLASS_FOR_EACH_SECONDARY(type, entry) type_set_add(set, meta_pointer(entry->type));
}

static void type_set_free(TypeSet *set) {
    table_free(&set->seen);
    arena_free(&set->scratch);
}

/* Returns how many of the types missed their first place. */
static uint32_t place_secondaries(const TypeSet *set, Secondary *table, uint32_t mask, uint32_t *length) {
    uint32_t displaced = 0;
    *length = mask + 2;
    for (uint32_t i = 0; i < set->types.count; i++) {
        uint32_t place = set->types.items[i]->hash & mask;
        displaced += table[place].type != 0;
        while (table[place].type) place++;
        table[place].type = meta_ref(set->types.items[i]);
        *length = MAX(*length, place + 2);
    }
    return displaced;
}

/* Takes the smallest of three sizes that gives no collision, or the largest. */
static Secondary *make_secondaries(Class *type, TypeSet *set) {
    uint32_t count = set->types.count, size = 1, length;
    while (size < count) size *= 2;
    uint32_t largest = size * (size <= 8 ? 4 : 2);
    Secondary *trial = ARENA_ARRAY(&set->scratch, Secondary, largest + count + 1);
    while (place_secondaries(set, trial, size - 1, &length) && size < largest) {
        memset(trial, 0, length * sizeof *trial);
        size *= 2;
    }
    Secondary *table = arena_copy(&type->lifetime->arena, trial, length * sizeof *trial);
    type->secondaries = table;
    type->secondary_mask = size - 1;
    return table;
}

/* Classes that are loaded together tend to be used together, and consecutive numbers keep them from colliding. */
static void set_depth(Class *type, int depth) {
    SAVED static uint32_t secondary_count;
    type->depth = (uint8_t)MIN(depth, DISPLAY_DEPTH);
    if (type->depth < DISPLAY_DEPTH)
        type->display[type->depth] = meta_ref(type);
    else
        type->hash = __atomic_fetch_add(&secondary_count, 1, RELAXED_WHOLE);
}

/* `own` is the class's table, or NULL while it shares its superclass's. */
static void select_interface_methods(Class *type, Secondary *own) {
    bool adds_interfaces = false;
    for (int i = 0; i < type->interface_count; i++)
        adds_interfaces |= !class_is_subtype(type->super, type->interfaces[i]);
    const Secondary *first = type->secondaries, *end = first + type->secondary_mask + 1;
    while (end->type) end++;
    for (const Secondary *entry = first; entry != end; entry++) {
        const Class *interface = meta_pointer(entry->type);
        if (!interface || !class_is_interface(interface)) continue;
        const Secondary *inherited = class_find_secondary(type->super, interface);
        Method **methods =
            select_all(type, interface, inherited ? meta_pointer(inherited->methods) : NULL, adds_interfaces);
        if (meta_ref(methods) == entry->methods) continue;
        if (!own)
            type->secondaries = own = arena_copy(&type->lifetime->arena, first, (end + 1 - first) * sizeof *first);
        own[entry - first].methods = meta_ref(methods);
    }
}

void tables_add_supertypes(Class *type) {
    const Class *super = type->super;
    if (super) memcpy(type->display, super->display, sizeof type->display);
    set_depth(type, !super ? 0 : class_is_interface(type) ? DISPLAY_DEPTH : super->depth + 1);

    bool differs = !super || type->depth == DISPLAY_DEPTH;
    for (int i = 0; !differs && i < type->interface_count; i++) differs = !class_is_subtype(super, type->interfaces[i]);
    Secondary *own = NULL;
    if (differs) {
        __attribute__((cleanup(type_set_free))) TypeSet set = {0};
        if (type->depth == DISPLAY_DEPTH) type_set_add(&set, type);
        for (int i = 0; i < type->interface_count; i++) type_set_add_secondaries(&set, type->interfaces[i]);
        if (super) type_set_add_secondaries(&set, super);
        own = make_secondaries(type, &set);
    } else {
        type->secondaries = super->secondaries;
        type->secondary_mask = super->secondary_mask;
    }
    if (super && !class_is_interface(type)) select_interface_methods(type, own);
}

void tables_add_array_supertypes(Class *array) {
    const Class *component = array->component;
    __attribute__((cleanup(type_set_free))) TypeSet set = {0};
    array->display[0] = meta_ref(known.Object);
    set_depth(array, component->primitive ? 1 : component->depth + 1);
    if (array->depth == DISPLAY_DEPTH) type_set_add(&set, array);
    type_set_add(&set, known.Cloneable);
    type_set_add(&set, known.Serializable);
    for (int depth = 0; depth < component->depth; depth++) {
        const Class *super = meta_pointer(component->display[depth]);
        if (super && depth + 1 < DISPLAY_DEPTH)
            array->display[depth + 1] = meta_ref(super->array_class);
        else if (super)
            type_set_add(&set, super->array_class);
    }
    CLASS_FOR_EACH_SECONDARY(component, entry) {
        const Class *super = meta_pointer(entry->type);
        if (super != component) type_set_add(&set, super->array_class);
    }
    make_secondaries(array, &set);
}
