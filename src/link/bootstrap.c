/* The first classes. They are loaded without mirrors, which need the layout of java.lang.Class, and get them after. */
#include "base/os.h"
#include "link/build.h"
#include "link/fingerprints.h"
#include "link/lifetime.h"

#define PRIMITIVES "ZBCSIJFDV" /* void comes last: see mirrors_can_be_made. */

MAY_GC static const char *load_known_classes(Thread *t) {
#define AS_ROW(name, path) {&known.name, path},
    static const struct {
        Class **place;
        const char *name;
    } rows[] = {KNOWN_CLASSES(AS_ROW)};
#undef AS_ROW
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *rows[i].place = class_find(t, boot_loader, symbol_permanent(rows[i].name));
        if (!*rows[i].place)
            return arena_format(&boot_loader->lifetime->arena, "cannot load the JDK's %s", rows[i].name);
    }
    return NULL;
}

static void find_known_fields(void) {
#define AS_ROW_FOR(releases, holder, name, descriptor, place) \
    {releases, &known.holder, #name, descriptor, &offsets.holder##_##place},
#define AS_ROW(releases, holder, name, descriptor) AS_ROW_FOR(releases, holder, name, descriptor, name)
    static const struct {
        Releases releases;
        Class **holder;
        const char *name, *descriptor;
        uint32_t *offset;
    } rows[] = {BOOT_FIELDS(AS_ROW) DECLARED_IN_PLACE(AS_ROW_FOR)};
#undef AS_ROW
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!release_is_in(rows[i].releases)) continue;
        const Class *holder = *rows[i].holder;
        const Field *field =
            class_declared_field(holder, symbol_permanent(rows[i].name), symbol_permanent(rows[i].descriptor));
        if (!field) fatal("the JDK's %s has no field %s %s", holder->name->text, rows[i].name, rows[i].descriptor);
        uint32_t static_refs;
        if (field->access & ACC_STATIC) layout_statics(field->holder, &static_refs);
        *rows[i].offset = field->offset;
    }
}

static MAY_THROW bool make_first_mirrors(Thread *t) {
    for (Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime)
        TRY(mirror_create(t, type, (Handle){0}, (Handle){0}));
    for (const char *letter = PRIMITIVES; *letter; letter++) {
        Class *type = primitive_class_build(*letter);
        TRY(mirror_create(t, type, (Handle){0}, (Handle){0}));
        lifetime_add_class(type);
        primitive_classes[*letter - 'A'] = type;
        fingerprints_add(type);
        if (*letter != 'V') TRY(class_array_of(t, type));
    }
    return true;
}

const char *loading_bootstrap(Thread *t) {
    metaspace_expect(OS_HUGE_PAGE_BYTES); /* The smallest program fills most of that. */
    boot_loader_create();
    const char *problem = load_known_classes(t);
    if (problem) return problem;
    find_known_fields();
    return make_first_mirrors(t) ? NULL : "the heap is too small for the first classes";
}
