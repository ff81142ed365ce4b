/* The overlay: a JDK home, in the user's cache, that is the real JDK in all but its VM.
 *
 * - The JDK's launchers take their home from /proc/self/exe, so those in bin/ are copies. The rest is links.
 * - Its path depends only on the paths of the JDK and the VM, so a JAVA_HOME that names it outlives updates of both.
 * - Beside it lies a stamp: a hash of the state of the JDK and of the overlay, written last. A writer holds the
 *   stamp's lock and replaces each entry by a rename, so programs that run from the overlay are not disturbed.
 * - The installation has one more, for users who can write nowhere. Only `tenure --prepare` writes that. */
#include "launcher/launcher.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct {
    const char *jdk;
    const char *vm; /* As the overlay's link spells it. */
    const char *home;
    const char *stamp;
    const char *draft; /* Where an entry is made before it is renamed into place. */
} Overlay;

/* The folders that are real, each after its parent. */
static const char *const real_folders[] = {"", "/bin", "/lib", "/lib/server"};
enum { REAL_FOLDER_COUNT = sizeof real_folders / sizeof *real_folders };

#define LAYOUT_VERSION "2" /* It rises when an overlay must be written anew for the same JDK. */
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * FNV_PRIME;
    return hash;
}

static uint64_t hash_string(uint64_t hash, const char *string) { return hash_bytes(hash, string, strlen(string) + 1); }

static uint64_t hash_file_state(uint64_t hash, const char *home, const char *entry) {
    struct stat status = {0};
    stat(text("%s%s", home, entry), &status);
    int64_t state[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return hash_bytes(hash, state, sizeof state);
}

static uint64_t jdk_state(const Overlay *overlay) {
    uint64_t hash = hash_string(FNV_BASIS, TENURE_VERSION " " LAYOUT_VERSION);
    hash = hash_file_state(hash, overlay->jdk, "/release");
    hash = hash_file_state(hash, overlay->jdk, "/bin/java");
    for (int i = 0; i < REAL_FOLDER_COUNT; i++) hash = hash_file_state(hash, overlay->jdk, real_folders[i]);
    return hash;
}

/* The overlay's folders count too. If a cleaner of old files took libjava.so, `java` would go back to HotSpot. */
static uint64_t stamp_for(const Overlay *overlay, uint64_t jdk) {
    uint64_t hash = jdk;
    for (int i = 0; i < REAL_FOLDER_COUNT; i++) hash = hash_file_state(hash, overlay->home, real_folders[i]);
    return hash;
}

static bool is_current(const Overlay *overlay) {
    int file = open(overlay->stamp, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    uint64_t stamp;
    bool whole = read(file, &stamp, sizeof stamp) == sizeof stamp;
    close(file);
    return whole && stamp == stamp_for(overlay, jdk_state(overlay));
}

static bool publish_draft(const Overlay *overlay, const char *entry) {
    return rename(overlay->draft, text("%s%s", overlay->home, entry)) == 0;
}

static int open_draft(const Overlay *overlay, mode_t mode) {
    return open(overlay->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

static bool put_link(const Overlay *overlay, const char *entry, const char *target) {
    return symlink(target, overlay->draft) == 0 && publish_draft(overlay, entry);
}

static bool put_text(const Overlay *overlay, const char *entry, const char *content) {
    int file = open_draft(overlay, 0644);
    if (file < 0) return false;
    bool written = dprintf(file, "%s", content) >= 0;
    return close(file) == 0 && written && publish_draft(overlay, entry);
}

static bool put_program(const Overlay *overlay, const char *entry, const char *original) {
    int from = open(original, O_RDONLY | O_CLOEXEC);
    if (from < 0) return false;
    int to = open_draft(overlay, 0755);
    ssize_t copied = 1;
    while (to >= 0 && copied > 0) copied = sendfile(to, from, NULL, INT32_MAX);
    close(from);
    return to >= 0 && close(to) == 0 && copied == 0 && publish_draft(overlay, entry);
}

/* Whether the overlay has its own `entry`, whatever the JDK holds there. */
static bool is_own(const char *entry) {
    for (int i = 0; i < REAL_FOLDER_COUNT; i++)
        if (strcmp(entry, real_folders[i]) == 0) return true;
    return strcmp(entry, "/lib/jvm.cfg") == 0 || strcmp(entry, "/" OVERLAY_JDK_LINK) == 0;
}

static bool adopt_entry(const Overlay *overlay, const char *entry) {
    const char *original = text("%s%s", overlay->jdk, entry);
    struct stat status;
    if (strcmp(parent_of(entry, 1), "/bin") == 0 && stat(original, &status) == 0 && S_ISREG(status.st_mode))
        return put_program(overlay, entry, original);
    return put_link(overlay, entry, original);
}

static bool drop_entry_if_gone(const Overlay *overlay, const char *entry) {
    struct stat status;
    return lstat(text("%s%s", overlay->jdk, entry), &status) == 0 || remove(text("%s%s", overlay->home, entry)) == 0;
}

static bool visit_entries(const Overlay *overlay, const char *home, const char *folder,
                          bool (*visit)(const Overlay *, const char *entry)) {
    DIR *listing = opendir(text("%s%s", home, folder));
    if (!listing) return false;
    bool ok = true;
    for (const struct dirent *found = readdir(listing); ok && found; found = readdir(listing)) {
        const char *entry = text("%s/%s", folder, found->d_name);
        if (found->d_name[0] != '.' && !is_own(entry)) ok = visit(overlay, entry);
    }
    closedir(listing);
    return ok;
}

static bool mirror_folder(const Overlay *overlay, const char *folder) {
    return visit_entries(overlay, overlay->home, folder, drop_entry_if_gone) &&
           visit_entries(overlay, overlay->jdk, folder, adopt_entry);
}

static bool write_entries(const Overlay *overlay) {
    unlink(overlay->draft); /* From a writer that was killed. */
    for (int i = 0; i < REAL_FOLDER_COUNT; i++)
        if (mkdir(text("%s%s", overlay->home, real_folders[i]), 0755) != 0 && errno != EEXIST) return false;
    /* bin/ comes last: a launcher is never there without the VM. */
    return put_link(overlay, "/" OVERLAY_JDK_LINK, overlay->jdk) &&
           put_link(overlay, "/lib/server/libjvm.so", overlay->vm) && put_text(overlay, "/lib/jvm.cfg", VM_LIST) &&
           mirror_folder(overlay, "") && mirror_folder(overlay, "/lib") && mirror_folder(overlay, "/bin");
}

static bool write_overlay(const Overlay *overlay, int stamp_file) {
    uint64_t jdk = jdk_state(overlay); /* Taken first, so that an update during the copy leaves the stamp stale. */
    if (!write_entries(overlay)) return false;
    uint64_t stamp = stamp_for(overlay, jdk);
    return write(stamp_file, &stamp, sizeof stamp) == sizeof stamp;
}

static bool bring_up_to_date(const Overlay *overlay) {
    if (is_current(overlay)) return true;
    int stamp_file = open(overlay->stamp, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (stamp_file < 0) return false;
    bool ok = flock(stamp_file, LOCK_EX) == 0 && (is_current(overlay) || write_overlay(overlay, stamp_file));
    close(stamp_file);
    return ok;
}

/* The JDK splits library paths at colons, and decodes java.home in whatever locale a run happens to have. */
static bool suits_java_home(const char *path) {
    for (; *path; path++)
        if (*path == ':' || (unsigned char)*path > '~') return false;
    return true;
}

/* Why no program can run from an overlay in `folder`, or NULL. */
static const char *unfit_for_overlays(const char *folder) {
    struct statvfs file_system;
    if (!suits_java_home(folder)) return "its path has a colon or is not ASCII";
    bool is_noexec = statvfs(folder, &file_system) == 0 && (file_system.f_flag & ST_NOEXEC);
    return is_noexec ? "its file system is mounted noexec" : NULL;
}

/* The real path of the folder `cache`; or NULL, with `problem` set, if no overlay can be kept there. */
static const char *suitable_folder(const char *cache, const char **problem) {
    const char *folder = private_folder(cache);
    *problem = folder ? unfit_for_overlays(folder) : "it cannot be made, or other users could change it";
    return *problem ? NULL : folder;
}

static Overlay overlay_at(const char *home, const char *jdk, const char *vm) {
    return (Overlay){jdk, vm, home, text("%s.stamp", home), text("%s.draft", home)};
}

static const char *overlay_in(const char *cache, const char *jdk, const char *vm, const char **problem) {
    const char *folder = suitable_folder(cache, problem);
    if (!folder) return NULL;
    const char *home = text("%s/home-%016" PRIx64, folder, hash_string(hash_string(FNV_BASIS, jdk), vm));
    Overlay overlay = overlay_at(home, jdk, vm);
    if (bring_up_to_date(&overlay)) return home;
    *problem = strerror(errno);
    return NULL;
}

/* `entry` under the folder that an environment variable names; NULL if it names none. */
static const char *under_variable(const char *variable, const char *entry) {
    const char *folder = getenv(variable);
    return folder && folder[0] == '/' ? text("%s/%s", folder, entry) : NULL;
}

enum { CACHE_COUNT = 5 };
typedef struct {
    const char *paths[CACHE_COUNT]; /* The best first; NULL where the environment names none. */
} Caches;

static Caches possible_caches(void) {
    const char *user_home = under_variable("HOME", "");
    const char *per_user = text("tenure-%u", geteuid());
    return (Caches){{
        under_variable("XDG_CACHE_HOME", "tenure"),
        user_home && access(user_home, F_OK) == 0 ? text("%s.cache/tenure", user_home) : NULL,
        under_variable("TMPDIR", per_user),
        text("/tmp/%s", per_user),
        text("/var/tmp/%s", per_user),
    }};
}

const char *overlay_folder(void) {
    Caches caches = possible_caches();
    for (int i = 0; i < CACHE_COUNT; i++) {
        const char *problem, *folder = caches.paths[i] ? suitable_folder(caches.paths[i], &problem) : NULL;
        if (folder && access(folder, W_OK) == 0) return folder;
    }
    return NULL;
}

static const char *shared_home(const char *vm) { return text("%s/" SHARED_OVERLAY, parent_of(vm, 3)); }

/* It has no stamp, since copying a prefix into an image changes the times that a stamp is made of. */
static const char *shared_overlay(const char *jdk, const char *vm, const char **problem) {
    const char *home = shared_home(vm), *its_jdk = realpath(text("%s/" OVERLAY_JDK_LINK, home), NULL);
    if (!its_jdk || access(text("%s/bin/java", home), X_OK) != 0) {
        *problem = "`tenure " PREPARE_OPTION "` has not made it";
    } else {
        *problem = strcmp(its_jdk, jdk) == 0 ? unfit_for_overlays(home) : "it is for another JDK";
    }
    return *problem ? NULL : home;
}

void overlay_write_shared(const char *jdk, const char *vm) {
    /* The link is relative, so that the prefix may be moved. */
    Overlay overlay = overlay_at(shared_home(vm), jdk, "../../../../../" VM_FOLDER "/libjvm.so");
    umask(S_IWGRP | S_IWOTH);
    mkdir(parent_of(overlay.home, 2), 0755);
    mkdir(parent_of(overlay.home, 1), 0755);
    if (!write_entries(&overlay)) fail("cannot write to %s: %s", overlay.home, strerror(errno));
}

const char *overlay_home(const char *jdk, const char *vm, const char **tried) {
    Caches caches = possible_caches();
    const char *problem;
    *tried = "";
    for (int i = 0; i < CACHE_COUNT; i++) {
        if (!caches.paths[i]) continue;
        const char *home = overlay_in(caches.paths[i], jdk, vm, &problem);
        if (home) return home;
        *tried = text("%s\n  %s: %s", *tried, caches.paths[i], problem);
    }
    const char *home = shared_overlay(jdk, vm, &problem);
    if (!home) *tried = text("%s\n  %s: %s", *tried, shared_home(vm), problem);
    return home;
}

const char *overlay_require_home(const char *jdk, const char *vm) {
    const char *tried, *home = overlay_home(jdk, vm, &tried);
    if (home) return home;
    fail("no folder can hold its view of the JDK. Set XDG_CACHE_HOME to a private, writable folder. Tried:%s", tried);
}
