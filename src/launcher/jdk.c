/* Finding the JDK, and refusing one that Tenure cannot run under. */
#include "launcher/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUPPORTED_RELEASE = 17 };

#define ADVICE "Install OpenJDK 17 (Debian: openjdk-17-jdk-headless), or set JAVA_HOME to it."

typedef struct {
    const char *home;
    char version[64];
} Jdk;

/* Fills in `jdk` if `folder` is the home of a JDK of any release, or an overlay of one. */
static bool read_home(const char *folder, Jdk *jdk) {
    const char *link = text("%s/" OVERLAY_JDK_LINK, folder);
    jdk->home = realpath(access(link, F_OK) == 0 ? link : folder, NULL);
    FILE *release = jdk->home ? fopen(text("%s/release", jdk->home), "re") : NULL;
    if (!release) return false;
    bool found = false;
    char line[256];
    while (!found && fgets(line, sizeof line, release))
        found = sscanf(line, "JAVA_VERSION=\"%63[^\"\n]", jdk->version) == 1;
    fclose(release);
    return found;
}

/* Passes over a `java` that is in no JDK: a wrapper script, or a link to this command. */
static bool search_path(Jdk *jdk) {
    const char *variable = getenv("PATH");
    char *rest = text("%s", variable ? variable : "/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *java = text("%s/java", *folder ? folder : ".");
        const char *real = access(java, X_OK) == 0 ? realpath(java, NULL) : NULL;
        if (real && read_home(parent_of(real, 2), jdk)) return true;
    }
    return false;
}

/* Returns NULL, or why there is no JDK to use. */
static const char *choose(Jdk *jdk) {
    const char *java_home = getenv("JAVA_HOME");
    bool named = java_home && *java_home;
    if (named && !read_home(java_home, jdk))
        return text("JAVA_HOME is %s, which is not a JDK: it has no release file with a version.", java_home);
    if (!named && !search_path(jdk)) return "no JDK was found: JAVA_HOME is not set, and PATH has none.";

    if (strtol(jdk->version, NULL, 10) != SUPPORTED_RELEASE)
        return text("the JDK at %s (from %s) is release %s, and Tenure needs release %d.", jdk->home,
                    named ? "JAVA_HOME" : "PATH", jdk->version, SUPPORTED_RELEASE);

    static const char *const parts[] = {"bin/java", "lib/modules", "lib/libjava.so"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (access(text("%s/%s", jdk->home, parts[i]), R_OK) != 0)
            return text("the JDK at %s has no readable %s.", jdk->home, parts[i]);
    return NULL;
}

const char *jdk_find(const char **problem) {
    Jdk jdk = {0};
    const char *cause = choose(&jdk);
    *problem = cause ? text("%s " ADVICE, cause) : NULL;
    return cause ? NULL : jdk.home;
}

const char *jdk_require(void) {
    const char *problem, *jdk = jdk_find(&problem);
    if (!jdk) fail("%s", problem);
    return jdk;
}
