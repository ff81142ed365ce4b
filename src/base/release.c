#include "base/release.h"

#include <limits.h>

/* This value holds until release_learn runs. The parser's unit tests and fuzzers never call that. */
Release jdk_release = {.number = 17, .bit = ONLY_17};

const char *release_learn(const char *java_home) {
    static char problem[PATH_MAX + 128];
    char path[PATH_MAX], version[VERSION_TEXT_BYTES] = "unknown";
    snprintf(path, sizeof path, "%s/release", java_home);
    const Release *found = release_read_version(path, version) ? release_numbered(strtol(version, NULL, 10)) : NULL;
    if (found) {
        jdk_release = *found;
        return NULL;
    }
    snprintf(problem, sizeof problem, "By %s the JDK's release is %s, and Tenure needs " RELEASES_IN_WORDS ".", path,
             version);
    return problem;
}
