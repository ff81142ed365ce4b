/* StringConcatFactory.makeConcatWithConstants. Sites of one shape share a method, and pass it their constant texts as
 * the appendix. It lies in java.lang, to use the JDK's helpers that size the result once and fill it in place.
 *
 * That method joins strings and integers only, and optimized code does the same by itself: see
 * jit/intrinsics/concatenation.c. A site with other arguments calls a second method, which converts them first. */
#include "classfile/descriptor.h"
#include "indy/common.h"
#include "link/loading.h"
#include "link/versions.h"
#include "model/concatenation.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

#define MOST_SLOTS 200
#define MARK_ARGUMENT '\1'
#define MARK_CONSTANT '\2'
#define MAX_STACK 8

#define HELPER "java/lang/StringConcatHelper"
#define STRING "Ljava/lang/String;"

/* One argument, and the text before it; the last has only the text. */
typedef struct {
    char type; /* 0 for the last. */
    int local;
    int text; /* Its place in the appendix, or NO_TEXT. */
} Part;

#define NO_TEXT (-1)

typedef VECTOR(char) Text;

typedef struct {
    Part parts[MOST_SLOTS + 1];
    Text texts[MOST_SLOTS + 1];
    int count, text_count; /* `count` leaves out the last part. */
} Recipe;

static ConcatLock methods_lock;
static Table methods; /* A shape's symbol to the first of its two Methods. */

static bool read_recipe(CommonSite *site, Recipe *recipe) {
    const char *p = constant_text(site->constants, TRY(site_take_argument(site, CONSTANT_String)))->text;
    for (int local = 0;; p++) {
        Text *text = &recipe->texts[recipe->text_count];
        if (*p == MARK_CONSTANT) {
            const Symbol *constant = constant_text(site->constants, TRY(site_take_argument(site, CONSTANT_String)));
            for (int i = 0; i < constant->length; i++) VECTOR_PUSH_IN(site->scratch, text, constant->text[i]);
        } else if (*p && *p != MARK_ARGUMENT) {
            VECTOR_PUSH_IN(site->scratch, text, *p);
        } else {
            Part *part = &recipe->parts[recipe->count];
            *part = (Part){.local = local, .text = text->count ? recipe->text_count++ : NO_TEXT};
            if (!*p || recipe->count == site->type.count)
                return !*p && recipe->count == site->type.count && site->arguments == site->end;
            part->type = class_type(site->type.parameters[recipe->count++]);
            if (part->type == 'B' || part->type == 'S') part->type = 'I';
            local += type_slots(part->type);
        }
    }
}

static Symbol *shape_of(const Recipe *recipe) {
    char shape[2 * COUNT_OF(recipe->parts)], *end = shape;
    for (const Part *part = recipe->parts; part <= recipe->parts + recipe->count; part++) {
        if (part->text != NO_TEXT) *end++ = JOIN_TEXT;
        *end++ = part->type;
    }
    return symbol_permanent(shape);
}

static bool becomes_string(char type) { return type == 'L' || type == 'F' || type == 'D'; }

static const char *value_descriptor(ClassWriter *w, char type) {
    return becomes_string(type) ? STRING : arena_format(w->scratch, "%c", type);
}

static void emit_text(ClassWriter *w, const Part *part, int texts) {
    writer_load(w, 'L', texts);
    writer_int(w, (int16_t)part->text);
    writer_op(w, OP_aaload);
}

static void emit_no_prefix(ClassWriter *w) {
    if (jdk_release.concat_takes_null_prefix)
        writer_op(w, OP_aconst_null);
    else
        writer_string(w, "");
}

static void emit_mix(ClassWriter *w, char type) {
    writer_member_op(w, OP_invokestatic, HELPER, "mix", arena_format(w->scratch, "(J%s)J", value_descriptor(w, type)));
}

static void emit_prepend(ClassWriter *w, char type) {
    writer_member_op(w, OP_invokestatic, HELPER, "prepend",
                     arena_format(w->scratch, "(J[B%s" STRING ")J", value_descriptor(w, type)));
}

static void emit_conversion(ClassWriter *w, char type) {
    if (type == 'L')
        writer_member_op(w, OP_invokestatic, HELPER, "stringOf", "(Ljava/lang/Object;)" STRING);
    else if (becomes_string(type))
        writer_member_op(w, OP_invokestatic, "java/lang/String", "valueOf", type == 'F' ? "(F)" STRING : "(D)" STRING);
}

/* Leaves the result's length and coder, in one long. A null is replaced in its local. */
static void emit_measuring(ClassWriter *w, const Part *parts, const Part *last) {
    writer_member_op(w, OP_invokestatic, HELPER, "initialCoder", "()J");
    for (const Part *part = parts; part <= last; part++) {
        if (part->text != NO_TEXT) {
            emit_text(w, part, last->local);
            emit_mix(w, 'L');
        }
        if (part == last) break;
        writer_load(w, part->type, part->local);
        if (part->type == 'L') {
            emit_conversion(w, 'L');
            writer_op(w, OP_dup);
            writer_store(w, 'L', part->local);
        }
        emit_mix(w, part->type);
    }
}

/* From the end backwards. The long on the stack counts down. */
static void emit_filling(ClassWriter *w, const Part *parts, const Part *last, int buffer) {
    if (last->text != NO_TEXT) {
        writer_load(w, 'L', buffer);
        emit_text(w, last, last->local);
        emit_no_prefix(w);
        emit_prepend(w, 'L');
    }
    for (const Part *part = last; part-- > parts;) {
        writer_load(w, 'L', buffer);
        writer_load(w, part->type, part->local);
        if (part->text == NO_TEXT)
            emit_no_prefix(w);
        else
            emit_text(w, part, last->local);
        emit_prepend(w, part->type);
    }
}

static const char *descriptor_of(Arena *scratch, const Recipe *recipe, const char *reference) {
    char *descriptor = arena_allocate(scratch, (recipe->count + 3) * sizeof STRING), *end = stpcpy(descriptor, "(");
    for (const Part *part = recipe->parts; part->type; part++)
        end = stpcpy(end, part->type == 'L' ? reference : (char[]){part->type, 0});
    stpcpy(stpcpy(end, recipe->text_count ? "[" STRING : ""), ")" STRING);
    return descriptor;
}

/* The recipe with strings in the place of all that is converted. */
static const Recipe *converted(Arena *scratch, const Recipe *original) {
    Recipe *recipe = arena_copy(scratch, original, sizeof *recipe);
    for (Part *part = recipe->parts; part->type; part++) {
        if (becomes_string(part->type)) part->type = 'L';
        part[1].local = part->local + type_slots(part->type);
    }
    return recipe;
}

static void add_join(ClassWriter *w, const Recipe *recipe, const char *name, const char *descriptor) {
    const Part *last = &recipe->parts[recipe->count];
    int buffer = last->local + 1, rest = buffer + 1;
    emit_measuring(w, recipe->parts, last);
    writer_op(w, OP_dup2);
    writer_member_op(w, OP_invokestatic, HELPER, "newArray", "(J)[B");
    writer_store(w, 'L', buffer);
    emit_filling(w, recipe->parts, last, buffer);
    writer_store(w, 'J', rest);
    writer_load(w, 'L', buffer);
    writer_load(w, 'J', rest);
    writer_member_op(w, OP_invokestatic, HELPER, "newString", "([BJ)" STRING);
    writer_return(w, 'L');
    writer_add_method(w, ACC_STATIC, name, descriptor, MAX_STACK, rest + 2);
}

MAY_GC static Method *method_new(Thread *t, Arena *scratch, const Recipe *recipe) {
    ClassWriter w = writer_begin(scratch, CONCATENATION_CLASS);
    const Recipe *of_strings = converted(scratch, recipe);
    const char *name = arena_format(scratch, JOIN_PREFIX "%s", shape_of(of_strings)->text);
    const char *descriptor = descriptor_of(scratch, of_strings, STRING);
    add_join(&w, of_strings, name, descriptor);

    const Part *part = recipe->parts;
    for (; part->type; part++) {
        writer_load(&w, part->type, part->local);
        emit_conversion(&w, part->type);
    }
    if (recipe->text_count) writer_load(&w, 'L', part->local);
    writer_member_op(&w, OP_invokestatic, CONCATENATION_CLASS, name, descriptor);
    writer_return(&w, 'L');
    writer_add_method(&w, ACC_STATIC, "concatenate", descriptor_of(scratch, recipe, "Ljava/lang/Object;"),
                      part->local + 1, part->local + 1);
    return TRY(site_define_class(t, versions_first_pool(known.String), &w))->methods;
}

/* Threads that race each make a method, and any of them will do. */
MAY_GC static Method *method_for(Thread *t, Arena *scratch, const Recipe *recipe) {
    const Symbol *shape = shape_of(recipe);
    lock_acquire(&methods_lock);
    Method *method = table_get(&methods, shape);
    lock_release(&methods_lock);
    if (method) return method;
    method = TRY(method_new(t, scratch, recipe));
    LOCK_SCOPE(&methods_lock);
    table_put(&methods, shape, method);
    return method;
}

MAY_THROW static Object *text_array(Thread *t, const Recipe *recipe) {
    HANDLE_SCOPE(t);
    Handle array = handle_new(t, TRY(array_new(t, TRY(class_array_of(t, known.String)), recipe->text_count)));
    for (int i = 0; i < recipe->text_count; i++) {
        const Object *string = TRY(string_from_utf8(t, recipe->texts[i].items, recipe->texts[i].count));
        array_store_ref(handle_get(array), i, string);
    }
    return handle_get(array);
}

bool link_concatenation(Thread *t, CommonSite *site, DynamicLink *link) {
    if (site->type.result != known.String || descriptor_parameter_slots(site->descriptor->text) > MOST_SLOTS)
        return false;
    Recipe *recipe = ARENA_NEW(site->scratch, Recipe);
    TRY(read_recipe(site, recipe));
    bool converts = false;
    for (int i = 0; i < site->type.count; i++)
        converts |= becomes_string(class_type(site->type.parameters[i])) && site->type.parameters[i] != known.String;
    link->adapter = TRY(method_for(t, site->scratch, recipe)) + converts;
    link->appendix = recipe->text_count ? TRY(text_array(t, recipe)) : NULL;
    return true;
}
