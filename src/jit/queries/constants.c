/* Objects and fields that are constant. The code reaches an object through a root slot of the lifetime from which it
 * was found, so it keeps nothing alive that would not be anyway. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "heap/roots.h"
#include "jit/fold.h"
#include "jit/history.h"
#include "jit/queries/heap_access.h"
#include "jit/queries/queries.h"
#include "jit/stored/transcript.h"
#include "link/modules.h"
#include "model/well_known.h"
#include "runtime/fields.h"
#include "runtime/objects.h"
#include "thread/safepoint.h"

#include <string.h>

Compilation *resume_running(Compilation *c) {
    safe_region_leave(c->thread);
    FOR_EACH (type, c->classes) c->has_failed |= type->lifetime->is_dead;
    return c;
}

MAY_GC static void end_reading(Compilation **c) { safe_region_enter((*c)->thread); }

/* To the end of the block no object moves. The heap may be read unless the compilation has failed. */
#define READING_HEAP(c) __attribute__((cleanup(end_reading))) UNUSED Compilation *reading_ = resume_running(c)

/* `slot` already holds the object, or is NULL. */
static Node *object_node(Compilation *c, const Object *object, Ref *slot, Lifetime *owner) {
    if (!object) return constant_null(&c->graph);
    FOR_EACH (node, c->objects)
        if (*node->object->slot == ref_encode(object)) return node;
    Node *node = node_new(&c->graph, IR_OBJECT, TYPE_REF, 0, NULL);
    node->stamp = (Stamp){.type = object_class(object), .non_null = true, .exact = true};
    node->object = ARENA_NEW(&c->arena, ObjectConstant);
    *node->object =
        (ObjectConstant){.slot = slot ? slot : root_add(&owner->roots, object), .owner = owner, .is_owned = !slot};
    if (node->stamp.type == known.Class) node->object->mirror_of = mirror_class(object);
    VECTOR_PUSH_IN(&c->arena, &c->objects, node);
    return node;
}

MAY_GC static Node *constant_in_root(Compilation *c, Ref *slot, Class *owner) {
    mention_class(c, owner);
    READING_HEAP(c);
    return object_node(c, c->has_failed ? NULL : root_get(slot), slot, owner->lifetime);
}

Node *constant_mirror(Compilation *c, Class *type) {
    FOR_EACH (node, c->objects)
        if (node->object->mirror_of == type) return node;
    Node *mirror = constant_in_root(c, type->mirror, type);
    transcribe_mirror(c, type, mirror);
    return mirror;
}

Node *constant_appendix(Compilation *c, MethodBody *body, const CallSite *site) {
    Node *appendix = site->appendix ? constant_in_root(c, meta_pointer(site->appendix), body->method->holder) : NULL;
    transcribe_adapter(c, body, site, appendix);
    return appendix;
}

static const ObjectConstant *object_of(Node *node) {
    return node_origin(node)->op == IR_OBJECT ? node_origin(node)->object : NULL;
}

static Node *value_node(Compilation *c, char letter, Slot value, Lifetime *owner) {
    if (letter == 'L') return object_node(c, ref_decode(value.ref), NULL, owner);
    return constant(&c->graph, type_of_letter(letter), value.l);
}

/* A dynamic constant of a primitive type is the program's data, so the code is not stored. */
MAY_GC static Node *constant_unboxed(Compilation *c, Ref *slot, Class *owner, char letter) {
    mention_class(c, owner);
    transcript_abandon(c);
    READING_HEAP(c);
    Slot value = {.l = 0};
    if (!c->has_failed) box_value(root_get(slot), &value);
    return value_node(c, letter, value, NULL);
}

Node *constant_in_pool(Compilation *c, MethodBody *body, int index) {
    const Constants *constants = &body->pool->file->constants;
    if (constant_tag(constants, index) == CONSTANT_Class) {
        Class *type = query_pool_class(c, body, index);
        return type ? constant_mirror(c, type) : NULL;
    }
    Ref *slot = TRY(meta_pointer(LOAD_ACQUIRE(body->pool->resolved[index])));
    if (constant_tag(constants, index) == CONSTANT_Dynamic) {
        char letter = descriptor_type(constant_member_descriptor(constants, index)->text);
        if (letter != 'L') return constant_unboxed(c, slot, body->method->holder, letter);
    }
    Node *node = constant_in_root(c, slot, body->method->holder);
    if (node->op == IR_OBJECT && constant_tag(constants, index) == CONSTANT_String) node->object->is_public = true;
    transcribe_pool_object(c, body, index, node);
    return node;
}

static bool is_in_package(const Class *type, const char *prefix) {
    size_t length = strlen(prefix);
    return type->loader == boot_loader && !strncmp(type->name->text, prefix, length) &&
           !strchr(type->name->text + length, '/');
}

enum { STORES_UNKNOWN, STORES_IN_INITIALIZERS, STORES_ELSEWHERE };

static bool stores_final_field(const Method *method) {
    const Bytecode *code = method->kind == METHOD_BYTECODE ? meta_pointer(method->info->bytecode) : NULL;
    const Constants *constants = &method->holder->file->constants;
    for (int bci = 0; code && bci < code->length;) {
        Instruction store = instruction_decode(code, bci);
        bci = store.next;
        if (store.opcode != OP_putstatic && store.opcode != OP_putfield) continue;
        if (method->name == (store.opcode == OP_putstatic ? SYMBOL("<clinit>") : SYMBOL("<init>"))) continue;
        const Field *field = class_declared_field(method->holder, constant_member_name(constants, store.index),
                                                  constant_member_descriptor(constants, store.index));
        if (field && field->access & ACC_FINAL) return true;
    }
    return false;
}

/* Before version 53, any method of a class may store into its final fields, and generated code does. */
static bool is_final_in_fact(const Field *field) {
    Class *holder = field->holder;
    if (!(field->access & ACC_FINAL) || holder->file->major >= JAVA_9) return field->access & ACC_FINAL;
    uint8_t stores = LOAD_WHOLE(holder->final_stores);
    for (int i = 0; stores == STORES_UNKNOWN && i < holder->method_count; i++)
        if (stores_final_field(&holder->methods[i])) stores = STORES_ELSEWHERE;
    STORE_WHOLE(holder->final_stores, stores ?: STORES_IN_INITIALIZERS);
    return stores != STORES_ELSEWHERE;
}

/* Those that HotSpot too takes for constant in a constant object. */
static bool is_value_field(const Field *field) {
    const Class *holder = field->holder;
    if ((field->access & (ACC_FINAL | ACC_STATIC)) != ACC_FINAL) return false;
    return (holder->is_hidden && is_final_in_fact(field)) || holder->file->is_record || holder == known.String ||
           (field->name == SYMBOL("value") && holder->access & ACC_FINAL && is_in_package(holder, "java/lang/"));
}

#define ATOMICS "java/util/concurrent/atomic/"
#define VECTORS "jdk/incubator/vector/"
#define SEGMENTS "jdk/internal/foreign/"

/* Handles, accessors, updaters and memory layouts, whose fields hold offsets and types. */
static bool describes_members(const Class *type) {
    return is_in_package(type, "java/lang/invoke/") || is_in_package(type, "jdk/internal/reflect/") ||
           is_in_package(type, SEGMENTS "layout/") ||
           (is_in_package(type, ATOMICS) && strstr(type->name->text, "FieldUpdater"));
}

static bool is_trusted_final(const Field *field) {
    const Class *holder = field->holder;
    if (!(field->access & ACC_FINAL)) return false;
    if (field->access & ACC_STATIC) /* System.setOut and its kin store into final fields. */
        return class_is_initialized(holder) && holder->name != SYMBOL("java/lang/System") &&
               !LOAD_RECHECKED_BY(assumption_holds, holder->has_loose_finals) && is_final_in_fact(field);
    return is_value_field(field) || describes_members(holder) || is_in_package(holder, ATOMICS) ||
           is_in_package(holder, SEGMENTS) || is_in_package(holder, VECTORS);
}

static bool is_call_site_target(const Field *field) {
    return field->name == SYMBOL("target") && field->holder->name == SYMBOL("java/lang/invoke/CallSite");
}

static uint32_t call_site_target_offset;

bool call_site_assumption_holds(const Dependent *assumption) {
    return object_load_ref(root_get(assumption->site), call_site_target_offset) == root_get(assumption->site_target);
}

static void assume_call_site(Compilation *c, ObjectConstant *site, ObjectConstant *target, const Field *field) {
    call_site_target_offset = field->offset;
    site->is_used = target->is_used = true;
    Dependent assumption = {.kind = ASSUMES_CALL_SITE, .site = site->slot, .site_target = target->slot};
    VECTOR_PUSH_IN(&c->arena, &c->assumptions, assumption);
}

static Node *with_stable_rank(Node *node, int rank) {
    if (node->op == IR_OBJECT) node->object->stable_rank = (uint8_t)MAX(node->object->stable_rank, rank);
    return node;
}

/* Whether the value follows from class files and the JDK alone. Stored code may hold no other. */
static bool is_public_field(const ObjectConstant *object, const Field *field) {
    const Class *holder = field->holder;
    if (field->access & ACC_STATIC) {
        /* javac's own: whether assertions are on, and the tables of enums. */
        if (field->access & ACC_SYNTHETIC && strchr("Z[", field->descriptor->text[0])) return true;
        /* That class's salt differs in each run. */
        return holder->loader == boot_loader && class_module(holder)->name && !holder->is_hidden &&
               holder->name != SYMBOL("java/util/ImmutableCollections");
    }
    if (holder->is_hidden || strstr(holder->name->text, "BoundMethodHandle")) return false; /* Bound arguments. */
    if (is_in_package(holder, SEGMENTS)) return false;                                      /* Addresses of this run. */
    return object->is_public || describes_members(holder) || is_in_package(holder, VECTORS);
}

/* Code that holds a number which the program computed must not be stored. */
static bool take_program_number(Compilation *c) {
    TRY(!c->task.is_for_store);
    c->has_program_numbers |= c->transcript != NULL;
    transcript_abandon(c);
    return true;
}

/* Only optimized code gains enough from such a number to be worth that. */
static bool may_fold(Compilation *c, char letter, bool is_public) {
    return is_public || letter == 'L' || (c->task.mode == MODE_OPTIMIZED && take_program_number(c));
}

/* A string in a field of the JDK may be a system property, so only literals count as public strings. */
static Node *with_publicity(Node *node, bool is_public) {
    if (node->op == IR_OBJECT && node->stamp.type != known.String) node->object->is_public |= is_public;
    return node;
}

Node *constant_field(Compilation *c, Node *object, const Field *field) {
    const ObjectConstant *holder = object_of(object);
    bool is_final = holder && is_trusted_final(field);
    if (!holder || (!is_final && !field->is_stable)) return NULL;
    if (!(field->access & ACC_STATIC) && !class_is_subtype(node_origin(object)->stamp.type, field->holder)) return NULL;
    if (is_call_site_target(field) && history_of(c->task.body)->lost_call_sites == MOST_LOST_CALL_SITES) return NULL;
    READING_HEAP(c);
    if (c->has_failed) return NULL;
    Slot value = field_read(field, root_get(holder->slot));
    if (!value.l && (!is_final || is_call_site_target(field))) return NULL;
    bool is_public = is_public_field(holder, field);
    if (!may_fold(c, field->type, is_public)) return NULL;
    if (is_final && field->access & ACC_STATIC && !assume_finals(c, field->holder)) return NULL;
    Node *node = with_publicity(value_node(c, field->type, value, holder->owner), is_public);
    if (field->access & ACC_STATIC) transcribe_state(c, field->holder);
    transcribe_read(c, holder, field->offset, field->type, node);
    if (is_call_site_target(field)) assume_call_site(c, node_origin(object)->object, node->object, field);
    return field->is_stable ? with_stable_rank(node, (int)strspn(field->descriptor->text, "[")) : node;
}

Node *hint_field(Compilation *c, Node *object, const Field *field) {
    const ObjectConstant *holder = object_of(object);
    if (!holder || !class_is_subtype(node_origin(object)->stamp.type, field->holder)) return NULL;
    TRY(take_program_number(c));
    READING_HEAP(c);
    return c->has_failed ? NULL : value_node(c, field->type, field_read(field, root_get(holder->slot)), holder->owner);
}

Node *constant_element(Compilation *c, Node *array, Node *index, char letter) {
    const ObjectConstant *holder = object_of(array);
    if (!holder || !holder->stable_rank || !is_constant(index)) return NULL;
    const Class *type = node_origin(array)->stamp.type;
    if (!class_is_array(type) || (type->component->primitive ? type->component->primitive : 'L') != letter) return NULL;
    READING_HEAP(c);
    if (c->has_failed || (uint64_t)index->bits >= (uint64_t)array_length(root_get(holder->slot))) return NULL;
    size_t offset = (size_t)array_base(type->element_shift) + ((size_t)index->bits << type->element_shift);
    Slot value = field_read(&(Field){.type = letter}, (const Object *)((const char *)root_get(holder->slot) + offset));
    if (!value.l || !may_fold(c, letter, holder->is_public)) return NULL;
    Node *node = with_publicity(value_node(c, letter, value, holder->owner), holder->is_public);
    transcribe_element(c, holder, (int32_t)index->bits, node);
    return with_stable_rank(node, holder->stable_rank - 1);
}

Node *constant_literal(Compilation *c, Node *texts, int index) {
    Node *text = TRY(constant_element(c, with_stable_rank(node_origin(texts), 1), constant_int(&c->graph, index), 'L'));
    text->object->is_public = true;
    return text;
}

Node *constant_length(Compilation *c, Node *array) {
    const ObjectConstant *holder = object_of(array);
    if (!holder || !class_is_array(node_origin(array)->stamp.type) || !may_fold(c, 'I', holder->is_public)) return NULL;
    READING_HEAP(c);
    if (c->has_failed) return NULL;
    Node *length = constant_int(&c->graph, array_length(root_get(holder->slot)));
    transcribe_read(c, holder, ARRAY_LENGTH_OFFSET, 'I', length);
    return length;
}

Method *target_of_object(const Object *object) {
    if (object_is_instance(object, known.MethodHandle)) return method_handle_entry(object);
    return FIELD(object, Ref, offsets.MemberName_method) ? member_name_method(object) : NULL;
}

MAY_GC static Method *method_of_object(Compilation *c, Node *node, const Class *type) {
    const ObjectConstant *holder = object_of(node);
    if (!holder || !class_is_subtype(node_origin(node)->stamp.type, type)) return NULL;
    READING_HEAP(c);
    Method *method = c->has_failed ? NULL : target_of_object(root_get(holder->slot));
    if (!method) return NULL;
    mention_class(c, method->holder);
    transcribe_target(c, holder, method);
    return method;
}

Method *constant_handle_entry(Compilation *c, Node *handle) { return method_of_object(c, handle, known.MethodHandle); }

Method *constant_member_method(Compilation *c, Node *member_name) {
    return method_of_object(c, member_name, known.MemberName);
}

void constants_release(Compilation *c, bool all) {
    FOR_EACH (node, c->objects) {
        ObjectConstant *object = node->object;
        if (!object->is_owned || (object->is_used && !all)) continue;
        if (!object->owner->is_dead) root_remove(&object->owner->roots, object->slot);
    }
}
