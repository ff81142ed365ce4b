#include "vm/properties.h"

#include "arch/cpu.h"
#include "base/flags.h"
#include "base/release.h"
#include "jdk/vm_info.h"
#include "model/object.h"
#include "vm/options.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Debian's folders, then those of other distributions. */
#define SYSTEM_LIBRARY_PATH                                                                  \
    "/usr/java/packages/lib:/usr/lib/" TRIPLET "/jni:/lib/" TRIPLET ":/usr/lib/" TRIPLET ":" \
    "/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib"

void property_set(const char *key, const char *value) { VECTOR_PUSH(&vm_info.properties, ((Property){key, value})); }

void property_add_numbered(const char *key, const char *value) {
    size_t length = strlen(key);
    int count = 0;
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        const char *other = vm_info.properties.items[i].key;
        count += strncmp(other, key, length) == 0 && other[length] == '.';
    }
    property_set(arena_format(&options_arena, "%s.%d", key, count), value);
}

/* The folder `levels` above the file, if it is a JDK's. */
static const char *home_above(const char *file, int levels) {
    char *folder = arena_format(&options_arena, "%s", file);
    while (levels-- > 0) *TRY(strrchr(folder, '/')) = '\0';
    return access(arena_format(&options_arena, "%s/lib/modules", folder), R_OK) == 0 ? folder : NULL;
}

/* The library is HOME/lib/server/libjvm.so, which in an overlay is a link that must not be followed. */
static const char *find_home(void) {
    Dl_info library;
    const char *home = dladdr(find_home, &library) ? home_above(library.dli_fname, 3) : NULL;
    if (home) return home;
    char *program = TRY(realpath("/proc/self/exe", NULL)); /* With -XXaltjvm. */
    home = home_above(program, 2);
    free(program);
    return home;
}

const char *properties_add_defaults(void) {
    const char *home = find_home(), *user_path = getenv("LD_LIBRARY_PATH");
    if (!home) return "Tenure finds no JDK around libjvm.so. Load it from $(tenure --home)/lib/server.";
    property_set("java.home", home);
    property_set("sun.boot.library.path", arena_format(&options_arena, "%s/lib", home));
    property_set("java.library.path",
                 user_path ? arena_format(&options_arena, "%s:" SYSTEM_LIBRARY_PATH, user_path) : SYSTEM_LIBRARY_PATH);
    property_set("java.class.path", getenv("CLASSPATH") ?: "");
    return release_learn(home);
}

void properties_add_facts(void) {
    /* These steer the JDK's own linking of lambdas. */
    if (vm_info_property("jdk.internal.lambda.dumpProxyClasses") ||
        vm_info_property("jdk.invoke.LambdaMetafactory.dumpProxyClassFiles") ||
        vm_info_property("jdk.internal.lambda.disableEagerInitialization"))
        flags.LinkCommonCallSites = false;
    property_set("java.vm.specification.name", "Java Virtual Machine Specification");
    property_set("java.vm.specification.vendor", "Oracle Corporation");
    property_set("java.vm.specification.version", arena_format(&options_arena, "%d", jdk_release.number));
    property_set("java.vm.name", VM_NAME);
    property_set("java.vm.vendor", "The Tenure project");
    property_set("java.vm.version", TENURE_VERSION);
    property_set("java.vm.info", !flags.UseCompiler    ? "interpreted mode"
                                 : flags.CompileAtOnce ? "compiled mode"
                                                       : "mixed mode");
    property_set("java.vm.compressedOopsMode", ref_encoding_name());
    property_set("jdk.debug", "release");
    if (flags.UseCompiler) property_set("sun.management.compiler", "Tenure compiler");
    if (flags_given.MaxDirectMemorySize)
        property_set("sun.nio.MaxDirectMemorySize", arena_format(&options_arena, "%zu", flags.MaxDirectMemorySize));
}
