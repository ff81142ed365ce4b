#include "inspect/explain/application.h"

#include "base/flags.h"
#include "base/text.h"
#include "inspect/explain/heap_graph.h"
#include "link/modules.h"
#include "model/well_known.h"
#include "runtime/named_fields.h"
#include "runtime/strings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define CACHED_VERDICTS 1024

/* Widely used libraries. One jar may hold them together with the application, or their class may be the main one. */
static const char library_packages[] =
    "akka,ch.qos,clojure,com.amazonaws,com.fasterxml,com.github.benmanes,com.google,com.hazelcast,com.mongodb,"
    "com.mysql,com.sun,com.zaxxer,groovy,io.grpc,io.micrometer,io.micronaut,io.netty,io.opentelemetry,io.quarkus,"
    "io.reactivex,io.undertow,io.vertx,jakarta,javax,junit,kotlin,kotlinx,net.bytebuddy,okhttp3,okio,org.apache,"
    "org.codehaus,org.eclipse,org.glassfish,org.gradle,org.h2,org.hibernate,org.jboss,org.junit,org.postgresql,"
    "org.slf4j,org.springframework,org.yaml,reactor,scala,software.amazon";

static const char *main_jar; /* Its file's name after a slash, or NULL. */
/* The first two parts of the application's packages, each with a comma after it. It changes only at a safepoint. */
static char own_packages[512];
static uint64_t verdicts[CACHED_VERDICTS];

/* `packages` are separated by commas, and each includes those below it. */
static bool is_in_packages(const char *dotted_name, const char *packages) {
    for (size_t length; *packages; packages += length + (packages[length] == ',')) {
        length = strcspn(packages, ",");
        if (strncmp(dotted_name, packages, length) == 0 && dotted_name[length] == '.') return true;
    }
    return false;
}

static void add_own_package(const char *dotted_name) {
    const char *dot = strchr(dotted_name, '.');
    if (!dot || is_in_packages(dotted_name, own_packages)) return;
    size_t used = strlen(own_packages), length = (size_t)((strchr(dot + 1, '.') ?: dot) - dotted_name);
    if (used + length + 1 >= sizeof own_packages) return;
    memcpy(own_packages + used, dotted_name, length);
    own_packages[used + length] = ',';
    memset(verdicts, 0, sizeof verdicts);
}

void application_start(const char *command, const char *class_path) {
    static Arena arena;
    if (!command || !*command) return;
    if (class_path && *class_path && starts_with(command, class_path) && ends_with(class_path, ".jar")) {
        const char *slash = strrchr(class_path, '/');
        main_jar = arena_format(&arena, "/%s", slash ? slash + 1 : class_path);
        return;
    }
    char *name = arena_format(&arena, "%.*s", (int)strcspn(command, " "), command), *slash = strrchr(name, '/');
    add_own_package(slash ? slash + 1 : name); /* A module's name may come first. */
}

bool class_is_of_jdk(const Class *type) {
    const char *location = class_module(type)->location;
    return type->loader->is_privileged || type->loader->is_for_reflection ||
           (location && starts_with(location, "jrt:"));
}

const Object *class_location(const Class *type) {
    const Object *mirror = TRY(type->mirror ? class_mirror(type) : NULL); /* It has none while it is being defined. */
    const Object *domain = TRY(object_load_ref(mirror, offsets.Class_vm_protection_domain));
    const Object *source = TRY(BOUND_REF(domain, ProtectionDomain_codesource));
    return BOUND_REF(source, CodeSource_location);
}

char *url_decode(Arena *arena, const char *text) {
    char *path = arena_allocate(arena, strlen(text) + 1);
    for (char *end = path; *text; end++) {
        bool is_escape = *text == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2]);
        if (!is_escape || sscanf(text + 1, "%2hhx", (unsigned char *)end) != 1) *end = *text;
        text += is_escape ? 3 : 1;
    }
    return path;
}

/* Without the marks that a URL into a jar ends with. NULL if there is none. */
static const char *location_path(Arena *arena, const Class *type) {
    const Object *url = TRY(class_location(type)), *text = TRY(BOUND_REF(url, URL_path));
    char *path = url_decode(arena, string_to_utf8(arena, text));
    for (char *end = path + strlen(path); end > path && (end[-1] == '/' || end[-1] == '!');) *--end = '\0';
    return path;
}

static bool judge(const Class *type) {
    SCRATCH_ARENA(scratch);
    const char *name = name_with_dots(&scratch, type->name);
    if (strstr(name, "$$") || strstr(name, "$Proxy")) return false; /* Generated. */
    if (*flags.ApplicationPackages) return is_in_packages(name, flags.ApplicationPackages);
    const char *path = location_path(&scratch, type);
    if (path && !ends_with(path, ".jar")) return true;
    if (is_in_packages(name, library_packages)) return false;
    if (!strchr(name, '.') || is_in_packages(name, own_packages)) return true;
    return path ? main_jar && ends_with(path, main_jar) : lifetime_is_lasting(type->lifetime);
}

/* A verdict is kept in one word with its class and that class's name, as another class may get the address. */
bool class_is_of_application(const Class *type) {
    if (type->is_hidden || type->component || type->primitive || class_is_of_jdk(type)) return false;
    uint64_t key = (uint64_t)meta_ref(type) << 32 | (uint32_t)((uintptr_t)type->name << 1);
    uint64_t *slot = &verdicts[meta_ref(type) / CLASS_ALIGNMENT % CACHED_VERDICTS], verdict = LOAD_WHOLE(*slot);
    if (verdict >> 1 != key >> 1) {
        verdict = key | judge(type);
        STORE_WHOLE(*slot, verdict);
    }
    return verdict & 1;
}

void application_learn_packages(void) {
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) {
            SCRATCH_ARENA(scratch);
            if (class_is_of_application(type)) add_own_package(name_with_dots(&scratch, type->name));
        }
    }
}
