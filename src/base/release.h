/* The releases of the JDK that Tenure runs under. The VM learns which one it has before it reads an option.
 *
 * No code outside jdk/ asks for the release's number to decide what to do. What differs is data: a fact below, a row
 * of model/bindings.h, or the `Releases` of a builtin or an intrinsic. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* A set of releases. */
typedef enum {
    ONLY_17 = 1,
    ONLY_21 = 2,
    FROM_25 = 4,
    UNTIL_21 = ONLY_17 | ONLY_21,
    FROM_21 = ONLY_21 | FROM_25,
    ALL_RELEASES = ONLY_17 | FROM_21,
} Releases;

#define RELEASES_IN_WORDS "17, 21 or 25"

typedef struct {
    int number;
    Releases bit;
    int jni_version;
    bool concat_takes_null_prefix;                          /* Else StringConcatHelper.prepend needs an empty string. */
    const char *exit_log_tags;                              /* Under which -Xlog describes the heap at exit. */
    const char *event_settings_field, *event_settings_type; /* See link/event_classes.h. */
} Release;

/* NULL if Tenure does not run under it. */
static inline const Release *release_numbered(long number) {
    static const Release releases[] = {
        {17, ONLY_17, 0x000a0000, true, "gc,heap,exit", "eventHandler", "Ljdk/jfr/internal/handlers/EventHandler;"},
        {21, ONLY_21, 0x00150000, true, "gc,heap,exit", "eventConfiguration",
         "Ljdk/jfr/internal/event/EventConfiguration;"},
        {25, FROM_25, 0x00180000, false, "gc,exit", "eventConfiguration",
         "Ljdk/jfr/internal/event/EventConfiguration;"},
    };
    for (size_t i = 0; i < sizeof releases / sizeof *releases; i++)
        if (releases[i].number == number) return &releases[i];
    return NULL;
}

enum { VERSION_TEXT_BYTES = 64 };

/* Reads the version, such as 21.0.4, from a JDK's file `release`. False if there is none. */
static inline bool release_read_version(const char *path, char version[VERSION_TEXT_BYTES]) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool found = false;
    char line[256];
    while (!found && fgets(line, sizeof line, file)) found = sscanf(line, "JAVA_VERSION=\"%63[^\"\n]", version) == 1;
    fclose(file);
    return found;
}

extern Release jdk_release; /* That of the JDK around the VM. */

static inline bool release_is_in(Releases releases) { return jdk_release.bit & releases; }
static inline int release_class_file_version(void) { return jdk_release.number + 44; }

/* Sets `jdk_release`. Returns NULL, or why the VM cannot run under that JDK. */
const char *release_learn(const char *java_home);
