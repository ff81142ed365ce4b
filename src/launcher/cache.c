/* tenure --cache: lists or empties the user's start-up cache. */
#include "cache/folder.h"
#include "launcher/launcher.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double megabytes(uint64_t bytes) { return (double)bytes / (1024 * 1024); }

/* The name of a file is its application's, a dash and a hash. */
static const char *application_of(CacheFile *file) {
    if (file->is_draft) return "(being written)";
    file->name[strlen(file->name) - strlen(CACHE_FILE_SUFFIX)] = 0;
    char *dash = strrchr(file->name, '-');
    if (dash) *dash = 0;
    for (char *p = file->name; *p; p++)
        if (!isprint((unsigned char)*p)) *p = '?';
    return file->name;
}

static void print_row(uint64_t bytes, time_t used, const char *name) {
    char day[32] = "";
    struct tm time;
    if (localtime_r(&used, &time)) strftime(day, sizeof day, "%F", &time);
    printf("%7.1f MB  %s  %s\n", megabytes(bytes), day, name);
}

static void print_total(bool clears, int count, const char *noun, uint64_t bytes, const char *path) {
    printf("%s%d %s%s, %.1f MB, in %s\n", clears ? "Removed " : "", count, noun, count == 1 ? "" : "s",
           megabytes(bytes), path);
}

static void list(CacheFile *files, int count) {
    if (count) puts("      SIZE  LAST USED   APPLICATION");
    for (int i = 0; i < count; i++) print_row(files[i].bytes, files[i].used, application_of(&files[i]));
}

static void clear(const char *path, int folder, const CacheFile *files, int count) {
    for (int i = 0; i < count; i++)
        if (unlinkat(folder, files[i].name, 0) != 0 && errno != ENOENT)
            fail("cannot empty the cache in %s: %s", path, strerror(errno));
}

static void visit_applications(bool clears) {
    char path[PATH_MAX];
    const char *problem = cache_folder_path(path);
    if (problem) {
        printf("There is no cache of applications: %s.\n", problem);
        return;
    }
    int folder = cache_folder_open(path), count = 0;
    if (folder < 0 && errno == EPERM)
        fail("the cache in %s is not used, because another user could write there.", path);
    CacheFile *files = folder < 0 ? NULL : cache_folder_list(folder, &count);
    if (!files && errno != ENOENT) fail("cannot read the cache in %s: %s", path, strerror(errno));
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++) bytes += files[i].bytes;
    if (clears)
        clear(path, folder, files, count);
    else
        list(files, count);
    free(files);
    print_total(clears, count, "file", bytes, path);
}

static void visit_own_parts(const char *folder, bool clears) {
    int count;
    OwnPart *parts = own_parts_list(folder, &count);
    uint64_t bytes = 0;
    if (count && !clears) puts("\n      SIZE  LAST USED   THE JDK'S PART FOR");
    for (const OwnPart *part = parts; part != parts + count; part++) {
        bytes += part->bytes;
        if (!clears)
            print_row(part->bytes, part->used,
                      text("%s under %s", part->vm ? parent_of(part->vm, 3) : "a removed Tenure",
                           part->jdk ?: "a removed JDK"));
        else if (!own_part_remove(part))
            fail("cannot empty the cache in %s: %s", folder, strerror(errno));
    }
    free(parts);
    if (count) print_total(clears, count, "archive", bytes, folder);
}

int cache_command(int argc, char **argv) {
    bool clears = strcmp(argv[1], "--cache=clear") == 0;
    if (argc > 2 || (!clears && strcmp(argv[1], "--cache") != 0))
        fail("give --cache or --cache=clear, with no further arguments. TENURE_CACHE=DIR chooses the folder.");
    visit_applications(clears);
    /* Whoever names a folder means only that one. */
    const char *chosen = getenv("TENURE_CACHE"), *folder = chosen && chosen[0] ? NULL : overlay_folder();
    if (folder) visit_own_parts(folder, clears);
    if (fflush(stdout) != 0) fail("cannot write to standard output: %s", strerror(errno));
    return 0;
}
