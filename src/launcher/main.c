#include "launcher/launcher.h"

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

/* With a value or without. */
static bool is_option(const char *word, const char *name) {
    size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && (!word[length] || word[length] == '=');
}

int main(int argc, char **argv) {
    if (argc > 1 && is_option(argv[1], "--inspect")) return inspect_process(argc, argv);
    if (argc > 1 && is_option(argv[1], "--cache")) return cache_command(argc, argv);
    if (argc > 1 && strcmp(argv[1], PREPARE_OPTION) == 0) return prepare_jdk_part(argc, argv, vm_library());
    bool print_home = argc > 1 && strcmp(argv[1], "--home") == 0;
    if (print_home && argc > 2) fail("--home takes no further arguments.");

    const char *jdk = jdk_find();
    const char *home = overlay_home(jdk, vm_library());
    if (print_home) {
        if (puts(home) == EOF || fflush(stdout) != 0) fail("cannot write to standard output: %s", strerror(errno));
        return 0;
    }

    unsetenv("JDK_ALTERNATE_VM"); /* With it, the JDK's launcher would silently load another VM. */
    argv[0] = text("%s/bin/java", home);
    bool prints_help = argc == 2 && asks_for_help(argv[1]);
    execv(argv[0], prints_help ? (char *[]){argv[0], "-XX:+PrintFlagsHelp", "--help", NULL} : argv);
    fail("cannot run %s: %s", argv[0], strerror(errno));
}
