/* Finding the JDK, and refusing one that Tenure cannot run under. */
#include "launcher/launcher.h"

#include "base/release.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INSTALL_ADVICE "Install OpenJDK " RELEASES_IN_WORDS " (Debian: default-jdk-headless), or set JAVA_HOME to it."
#define SYSTEM_JDKS "/usr/lib/jvm/*"

typedef struct {
    const char *home;
    char version[VERSION_TEXT_BYTES];
} Jdk;

/* Fills in `jdk` if `folder` is the home of a JDK of any release, or an overlay of one. */
static bool read_home(const char *folder, Jdk *jdk) {
    const char *link = text("%s/" OVERLAY_JDK_LINK, folder);
    jdk->home = realpath(access(link, F_OK) == 0 ? link : folder, NULL);
    return jdk->home && release_read_version(text("%s/release", jdk->home), jdk->version);
}

static bool is_supported(const Jdk *jdk) { return release_numbered(strtol(jdk->version, NULL, 10)) != NULL; }

/* Passes over a `java` that is in no JDK: a wrapper script, or a link to this command. */
static bool search_path(Jdk *jdk, bool only_supported) {
    const char *variable = getenv("PATH");
    char *rest = text("%s", variable ? variable : "/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *java = text("%s/java", *folder ? folder : ".");
        const char *real = access(java, X_OK) == 0 ? realpath(java, NULL) : NULL;
        if (real && read_home(parent_of(real, 2), jdk) && (!only_supported || is_supported(jdk))) return true;
    }
    return false;
}

/* Returns NULL, or why there is no JDK to use. */
static const char *choose(Jdk *jdk) {
    const char *java_home = getenv("JAVA_HOME");
    bool named = java_home && *java_home;
    if (named && !read_home(java_home, jdk))
        return text("JAVA_HOME is %s, which is not a JDK: it has no release file with a version.", java_home);
    if (!named && !search_path(jdk, false)) return "no JDK was found: JAVA_HOME is not set, and PATH has none.";

    if (!is_supported(jdk))
        return text("the JDK at %s (from %s) is release %s, and Tenure needs release " RELEASES_IN_WORDS ".", jdk->home,
                    named ? "JAVA_HOME" : "PATH", jdk->version);

    static const char *const parts[] = {"bin/java", "lib/modules", "lib/libjava.so"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (access(text("%s/%s", jdk->home, parts[i]), R_OK) != 0)
            return text("the JDK at %s has no readable %s.", jdk->home, parts[i]);
    return NULL;
}

static bool search_system(Jdk *jdk) {
    glob_t homes;
    if (glob(SYSTEM_JDKS, 0, NULL, &homes) != 0) return false;
    bool found = false;
    for (size_t i = homes.gl_pathc; !found && i-- > 0;)
        found =
            read_home(homes.gl_pathv[i], jdk) && is_supported(jdk) && access(text("%s/bin/java", jdk->home), X_OK) == 0;
    globfree(&homes);
    return found;
}

static const char *advice(const Jdk *refused) {
    Jdk other;
    bool found = search_path(&other, true) || search_system(&other);
    if (!found || (refused->home && strcmp(other.home, refused->home) == 0)) return INSTALL_ADVICE;
    return text("Release %s is installed: set JAVA_HOME to %s.", other.version, other.home);
}

const char *jdk_find(const char **problem) {
    Jdk jdk = {0};
    const char *cause = choose(&jdk);
    *problem = cause ? text("%s %s", cause, advice(&jdk)) : NULL;
    return cause ? NULL : jdk.home;
}

const char *jdk_require(void) {
    const char *problem, *jdk = jdk_find(&problem);
    if (!jdk) fail("%s", problem);
    return jdk;
}

int jdk_release_of(const char *home) {
    Jdk jdk;
    return read_home(home, &jdk) ? (int)strtol(jdk.version, NULL, 10) : 0;
}
