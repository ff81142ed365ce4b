#include "vm/bundling.h"

#include "base/console.h"
#include "base/flags.h"
#include "base/installation.h"
#include "base/jdk_files.h"
#include "cache/folder.h"
#include "classfile/jimage.h"
#include "jdk/vm_info.h"
#include "link/modules.h"
#include "model/hooks.h"
#include "runtime/shutdown.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each line is a package, or a dash, and a module. The text starts with a line's end too. */
static char *absent_packages;
static bool *is_reported; /* For each module, at the offset of its line with a dash. */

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

/* Says it once for each module, and at once, since a framework may well swallow the error that follows. */
static void report_if_absent(const char *module, int length, const char *need) {
    SCRATCH_ARENA(scratch);
    const char *line = strstr(absent_packages, arena_format(&scratch, "\n- %.*s\n", length, module));
    if (!line || !flags.PrintWarnings || !COMPARE_AND_SET(is_reported[line - absent_packages], false, true)) return;
    fprintf(
        console_errors(),
        "Tenure: %s needs the module %.*s, which this bundle lacks. Make the bundle again with --add-modules %.*s.\n",
        need, length, module, length, module);
}

static void notice_missing_class(const Symbol *name) {
    const char *slash = strrchr(name->text, '/');
    if (!slash) return;
    SCRATCH_ARENA(scratch);
    const char *start = arena_format(&scratch, "\n%.*s ", (int)(slash - name->text), name->text);
    const char *line = strstr(absent_packages, start);
    if (!line) return;
    char *dotted = arena_format(&scratch, "%s", name->text);
    for (char *place = strchr(dotted, '/'); place; place = strchr(place, '/')) *place = '.';
    const char *module = line + strlen(start);
    report_if_absent(module, (int)strcspn(module, "\n"), dotted);
}

static void watch_for_absent_modules(const char *home) {
    const char *text;
    if (option_file_read(arena_format(&options_arena, "%s/" ABSENT_PACKAGES, home), &text) || !*text) return;
    absent_packages = arena_format(&options_arena, "\n%s", text);
    is_reported = ARENA_ARRAY(&options_arena, bool, strlen(absent_packages));
    hooks.boot_class_missing = notice_missing_class;
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        Property property = vm_info.properties.items[i];
        for (const char *list = starts_with(property.key, "jdk.module.addmods.") ? property.value : ""; *list;) {
            size_t length = strcspn(list, ",");
            report_if_absent(list, (int)length, "An option");
            list += length + (list[length] == ',');
        }
    }
}

void bundling_start(const char *java_home) {
    if (flags.WriteLaunch) write_launch();
    if (flags.WriteBundleRecords) shutdown_add_action(write_used_classes);
    if (!installation.seal) return;
    cache_trust_like(&installation.library);
    watch_for_absent_modules(java_home);
}
