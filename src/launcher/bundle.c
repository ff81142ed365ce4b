/* tenure --bundle=FOLDER: runs an application once, and writes a folder that runs it by itself. See docs/shipping.md.
 *
 * The application's files are copied before it runs, so nothing that it writes is among them. Its records are made
 * under the whole JDK, and hold in the bundle because that has the same classes. */
#include "launcher/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REPLACE_OPTION "--replace"
#define USAGE "give --bundle=FOLDER, then " REPLACE_OPTION " if it exists, then the command line that runs the program."

typedef struct {
    const char *jdk, *vm;
    const char *folder, *notes; /* Both in the draft. The names of the notes are shared with bundler/. */
    char **words;               /* The user's command line for java. */
    int count;
} Bundling;

/* They belong to this user and this machine, so they do not become the bundle's. */
static void forget_options_of_environment(void) {
    unsetenv("JDK_JAVA_OPTIONS");
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
}

static _Noreturn void become_application(const Bundling *bundling, char *option) {
    char **command = calloc((size_t)bundling->count + 3, sizeof *command);
    if (!command) fail("out of memory");
    command[0] = "tenure";
    command[1] = option;
    memcpy(command + 2, bundling->words, (size_t)bundling->count * sizeof *command);
    fail("%s", become_java(bundling->jdk, command));
}

/* The JDK's launcher knows best what its argument files, wildcards and short options mean. */
static void describe_launch(const Bundling *bundling) {
    int status;
    if (draft_fork(&status)) {
        forget_options_of_environment();
        setenv("CLASSPATH", "", false); /* Else the launcher's default would look like -cp . */
        become_application(bundling, text("-XX:WriteLaunch=%s/launch", bundling->notes));
    }
    if (status) exit(status);
}

static void run_bundler(const Bundling *bundling, char *step) {
    int status;
    if (draft_fork(&status)) {
        forget_options_of_environment();
        setenv("LC_ALL", "C.UTF-8", true);
        umask(S_IWGRP | S_IWOTH);
        char *class_path = text("%s/" BUNDLER_FOLDER, parent_of(bundling->vm, 1));
        fail("%s", become_java(bundling->jdk, (char *[]){"tenure", "-XX:-LinkTenure",
                                                         "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED",
                                                         "-cp", class_path, "Bundler", step, (char *)bundling->jdk,
                                                         (char *)bundling->folder, (char *)bundling->notes, NULL}));
    }
    if (status) exit(status);
}

static void run_application(const Bundling *bundling) {
    const char *records = text("%s/records", bundling->notes);
    int status;
    if (draft_fork(&status)) become_application(bundling, text("-XX:WriteBundleRecords=%s", records));
    if (status) {
        fprintf(stderr, "tenure: the program has ended with status %d, so no folder was written.\n", status);
        exit(status);
    }
    if (access(text("%s" USED_CLASSES_SUFFIX, records), F_OK) != 0)
        fail("the program has ended without shutting its VM down, so no folder was written.");
}

static const char *application_name(const Bundling *bundling) {
    FILE *file = fopen(text("%s/name", bundling->notes), "re");
    char *name = NULL;
    size_t capacity = 0;
    if (!file || getdelim(&name, &capacity, '\0', file) <= 0)
        fail("cannot read the program's name: %s", strerror(errno));
    fclose(file);
    return name;
}

static void add_tenure(const Bundling *bundling, const char *name) {
    int status;
    if (draft_fork(&status)) {
        umask(S_IWGRP | S_IWOTH);
        const char *const programs[] = {name, "java", "tenure"};
        for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
            image_add_program(bundling->folder, bundling->vm, programs[i]);
        const char *records = text("%s/records", bundling->notes);
        const char *used = text("%s/lib/server/used-classes", bundling->folder); /* For training/Training.java. */
        rename(text("%s" USED_CLASSES_SUFFIX, records), used);
        image_put_tenure(bundling->folder, bundling->vm);
        unlink(used);
        if (chmod(records, 0644) != 0 || rename(records, text("%s/" BUNDLE_RECORDS, bundling->folder)) != 0)
            fputs("tenure: the run has left no start-up cache, so the bundle starts as a first run does.\n", stderr);
        exit(0);
    }
    if (status) exit(status);
}

static uint64_t total_bytes;

static int count_bytes(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)path;
    (void)place;
    if (kind == FTW_F) total_bytes += (uint64_t)status->st_size;
    return 0;
}

/* An absolute path whose last part is the folder's own name, even if that is a link. */
static const char *place_of(const char *given) {
    char *path = text("%s", given);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';) path[--end] = '\0';
    const char *name = basename(path), *above = name == path ? "." : parent_of(path, 1), *real = realpath(above, NULL);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) fail("--bundle needs the name of a new folder.");
    if (!real) fail("cannot write to %s: %s", above, strerror(errno));
    const char *place = text("%s/%s", strcmp(real, "/") == 0 ? "" : real, name);
    if (strchr(place, ':')) fail("Java cannot run from %s, because that path has a colon.", place);
    return place;
}

static void check_place(const char *place, const char *given, bool replaces) {
    struct stat status;
    if (lstat(place, &status) != 0) return;
    if (!S_ISDIR(status.st_mode) || access(text("%s/" ABSENT_PACKAGES, place), F_OK) != 0)
        fail("%s exists, and is not a bundle. Remove it, or name another folder.", given);
    if (!replaces) fail("%s exists. To replace it, give " REPLACE_OPTION " after --bundle=%s.", given, given);
}

int bundle_command(int argc, char **argv, const char *vm) {
    const char *equals = strchr(argv[1], '=');
    bool replaces = argc > 2 && strcmp(argv[2], REPLACE_OPTION) == 0;
    int skipped = replaces ? 3 : 2;
    if (!equals || !equals[1] || argc == skipped) fail(USAGE);
    const char *given = equals + 1, *place = place_of(given), *jdk = jdk_require();
    check_place(place, given, replaces);
    const char *draft = draft_begin(place);
    Bundling bundling = {jdk, vm, text("%s/bundle", draft), draft, argv + skipped, argc - skipped};

    describe_launch(&bundling);
    run_bundler(&bundling, "gather");
    run_application(&bundling);
    run_bundler(&bundling, "link");
    const char *name = application_name(&bundling);
    add_tenure(&bundling, name);
    check_place(place, given, replaces);
    draft_publish(bundling.folder, place, replaces);
    nftw(place, count_bytes, 16, FTW_PHYS);
    fprintf(stderr, "tenure: wrote %s, %.0f MB. Its program is bin/%s.\n", given, (double)total_bytes / 1e6, name);
    return 0;
}
