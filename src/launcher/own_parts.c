/* The JDK's parts of the cache that lie beside a user's overlays. They may go while programs use them. The overlays
 * themselves are small and stay, since a program may be running from one. */
#include "launcher/launcher.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PARTS = 8 };

#define OWN_ARCHIVE OVERLAY_PART_SUFFIX ARCHIVE_SUFFIX
#define OWN_RECORDS OVERLAY_PART_SUFFIX RECORDS_SUFFIX

static int is_archive(const struct dirent *entry) { return fnmatch("home-*" OWN_ARCHIVE, entry->d_name, 0) == 0; }

static OwnPart describe(const char *home) {
    struct stat archive = {0}, records = {0};
    lstat(text("%s" OWN_ARCHIVE, home), &archive);
    lstat(text("%s" OWN_RECORDS, home), &records);
    return (OwnPart){.home = home,
                     .jdk = realpath(text("%s/" OVERLAY_JDK_LINK, home), NULL),
                     .vm = realpath(text("%s/lib/server/libjvm.so", home), NULL),
                     .bytes = (uint64_t)(archive.st_size + records.st_size),
                     .used = archive.st_atime > archive.st_mtime ? archive.st_atime : archive.st_mtime};
}

static int latest_first(const void *a, const void *b) {
    const OwnPart *first = a, *second = b;
    return (first->used < second->used) - (first->used > second->used);
}

OwnPart *own_parts_list(const char *folder, int *count) {
    struct dirent **entries;
    *count = scandir(folder, &entries, is_archive, NULL);
    if (*count < 0) fail("cannot read %s: %s", folder, strerror(errno));
    OwnPart *parts = calloc((size_t)*count + 1, sizeof *parts);
    if (!parts) fail("out of memory");
    for (int i = 0; i < *count; i++) {
        const char *name = entries[i]->d_name;
        parts[i] = describe(text("%s/%.*s", folder, (int)(strlen(name) - strlen(OWN_ARCHIVE)), name));
        free(entries[i]);
    }
    free(entries);
    qsort(parts, (size_t)*count, sizeof *parts, latest_first);
    return parts;
}

bool own_part_remove(const OwnPart *part) {
    static const char *const suffixes[] = {OVERLAY_PART_SUFFIX ATTEMPT_SUFFIX, OWN_RECORDS, OWN_ARCHIVE};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (unlink(text("%s%s", part->home, suffixes[i])) != 0 && errno != ENOENT) return false;
    return true;
}

void own_parts_trim(const char *folder) {
    int count, kept = 0;
    OwnPart *parts = own_parts_list(folder, &count);
    for (int i = 0; i < count; i++)
        if (!parts[i].jdk || !parts[i].vm || ++kept > MOST_PARTS) own_part_remove(&parts[i]);
    free(parts);
}
