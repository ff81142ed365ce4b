#include "vm/bundling.h"

#include "base/console.h"
#include "base/flags.h"
#include "base/installation.h"
#include "base/jdk_files.h"
#include "cache/folder.h"
#include "classfile/jimage.h"
#include "jdk/optional_modules.h"
#include "jdk/vm_info.h"
#include "link/modules.h"
#include "runtime/shutdown.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

bool bundling_add_image_options(OptionList *list, const JavaVMInitArgs *arguments) {
    const char *java_home = vm_info_property("java.home"), *problem;
    if (!installation.seal) return true;
    /* They are for the image's application, and not for the training of its cache. */
    for (int i = 0; i < arguments->nOptions; i++)
        if (starts_with(arguments->options[i].optionString, "-XX:WriteJdkArchive=")) return true;
    SCRATCH_ARENA(scratch);
    Jimage *image = jimage_open(arena_format(&scratch, "%s/lib/modules", java_home), &problem);
    if (!image) return true; /* The boot loader will say why. */
    Bytes added = jimage_read(image, &scratch, "java.base", "jdk/internal/vm/options", &problem);
    jimage_close(image);
    return !added.data || option_text_split(list, arena_format(&scratch, "%.*s", (int)added.length, added.data),
                                            "the image's options");
}

static FILE *open_note(const char *path) {
    FILE *file = fopen(path, "we");
    if (file) return file;
    fprintf(console_errors(), "Tenure cannot write %s: %m\n", path);
    _exit(EXIT_FAILURE);
}

static void close_note(FILE *file) {
    if (!(ferror(file) | fclose(file))) return;
    fprintf(console_errors(), "Tenure cannot write a note for the bundle: %m\n");
    _exit(EXIT_FAILURE);
}

/* For bundler/Launch.java. */
static _Noreturn void write_launch(void) {
    static const char *const properties[] = {"sun.java.command", "java.class.path", "jdk.module.main"};
    FILE *file = open_note(flags.WriteLaunch);
    for (size_t i = 0; i < COUNT_OF(properties); i++) fprintf(file, "%s%c", vm_info_property(properties[i]) ?: "", 0);
    for (uint32_t i = 0; i < vm_info.arguments.count; i++) fprintf(file, "%s%c", vm_info.arguments.items[i], 0);
    close_note(file);
    exit(EXIT_SUCCESS);
}

static void write_used_classes(void) {
    SCRATCH_ARENA(scratch);
    FILE *file = open_note(arena_format(&scratch, "%s" USED_CLASSES_SUFFIX, flags.WriteBundleRecords));
    for (const Lifetime *lifetime = LOAD_ACQUIRE(lifetimes); lifetime; lifetime = lifetime->next) {
        if (!lifetime->is_permanent) continue;
        for (const Class *type = LOAD_ACQUIRE(lifetime->classes); type; type = type->next_in_lifetime)
            if (type->file && class_module(type)->name) fprintf(file, "%s\n", type->name->text);
    }
    close_note(file);
}

static void watch_for_absent_modules(const char *home) {
    const char *text;
    if (option_file_read(arena_format(&options_arena, "%s/" ABSENT_PACKAGES, home), &text) || !*text) return;
    optional_modules_watch(arena_format(&options_arena, "%s", text));
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        Property property = vm_info.properties.items[i];
        if (!starts_with(property.key, "jdk.module.addmods.")) continue;
        for (char *list = arena_format(&options_arena, "%s", property.value); list;)
            optional_module_require(strsep(&list, ","), "An option");
    }
}

void bundling_start(const char *java_home) {
    if (flags.WriteLaunch) write_launch();
    if (flags.WriteBundleRecords) shutdown_add_action(write_used_classes);
    if (!installation.seal) return;
    cache_trust_like(&installation.library);
    /* The training of the cache passes over what the bundle lacks. */
    if (!flags.WriteJdkArchive && !flags.WriteJdkRecords) watch_for_absent_modules(java_home);
}
