#include "launcher/launcher.h"

#include "base/command_help.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *vm_library(void) {
    const char *self = realpath("/proc/self/exe", NULL);
    if (!self) fail("cannot find its own folder through /proc/self/exe: %s", strerror(errno));
    const char *vm = text("%s/" VM_FOLDER "/libjvm.so", parent_of(self, 2));
    if (access(vm, R_OK) != 0) fail("cannot read the VM, %s: %s. Build or install Tenure again.", vm, strerror(errno));
    return vm;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-help") == 0 || strcmp(word, "-h") == 0 ||
           strcmp(word, "-?") == 0;
}

static int print_home(int argc) {
    if (argc > 2) fail("--home takes no further arguments.");
    const char *jdk = jdk_require();
    if (puts(overlay_require_home(jdk, vm_library())) == EOF || fflush(stdout) != 0)
        fail("cannot write to standard output: %s", strerror(errno));
    return 0;
}

const char *become_java(const char *jdk, char **argv) {
    const char *vm = vm_library(), *tried, *home = overlay_home(jdk, vm, &tried);
    /* This variable makes the JDK's launcher load the VM of another folder. Without an overlay, it is the only way in
     * which child processes come to run on Tenure too. */
    if (home) {
        unsetenv("JDK_ALTERNATE_VM");
    } else {
        setenv("JDK_ALTERNATE_VM", parent_of(vm, 1), true);
    }
    argv[0] = text("%s/bin/java", home ?: jdk);
    execv(argv[0], argv);
    return text("cannot run %s: %s", argv[0], strerror(errno));
}

/* The JDK's launcher describes the options of `java`, and the VM its flags. Without a JDK, the rest is still of use. */
static int print_help(void) {
    const char *problem, *jdk = jdk_find(&problem);
    if (jdk) problem = become_java(jdk, (char *[]){NULL, "-XX:+PrintFlagsHelp", "--help", NULL});
    fputs("Usage: tenure [options] <mainclass> | -jar <jarfile> | -m <module> | <sourcefile> [args...]\n"
          "The options are those of java.\n\n" COMMAND_HELP,
          stdout);
    fflush(stdout);
    fprintf(stderr, "tenure: no program can run yet: %s\n", problem);
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1 && is_option(argv[1], "--inspect")) return inspect_process(argc, argv);
    if (asks_to_profile_process(argv)) return profile_process(argv);
    if (argc > 1 && is_option(argv[1], "--cache")) return cache_command(argc, argv);
    if (argc > 1 && strcmp(argv[1], PREPARE_OPTION) == 0) return prepare_jdk_part(argc, argv, vm_library());
    if (argc > 1 && is_option(argv[1], "--bundle")) return bundle_command(argc, argv, vm_library());
    if (argc > 1 && strcmp(argv[1], IMAGE_OPTION) == 0) return image_command(argc, argv, vm_library());
    if (argc > 1 && strcmp(argv[1], "--home") == 0) return print_home(argc);
    if (argc == 2 && asks_for_help(argv[1])) return print_help();
    fail("%s", become_java(jdk_require(), argv));
}
