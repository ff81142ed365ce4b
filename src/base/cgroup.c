#include "base/cgroup.h"

#include "base/flags.h"
#include "base/os.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool list_contains(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *p = list;; p++) {
        if (strncmp(p, word, length) == 0 && (p[length] == ',' || p[length] == 0)) return true;
        if (!(p = strchr(p, ','))) return false;
    }
}

/* Up to two numbers. What is missing, or is the word "max", reads as -1. */
static void read_numbers(const char *folder, const char *file, long long numbers[2]) {
    numbers[0] = numbers[1] = -1;
    char path[PATH_MAX], text[64] = {0};
    if (snprintf(path, sizeof path, "%s/%s", folder, file) >= (int)sizeof path) return;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    if (read(descriptor, text, sizeof text - 1) > 0) sscanf(text, "%lld %lld", &numbers[0], &numbers[1]);
    close(descriptor);
}

static void apply_memory(CgroupLimits *limits, const char *folder, bool is_unified) {
    long long limit[2];
    read_numbers(folder, is_unified ? "memory.max" : "memory.limit_in_bytes", limit);
    if (limit[0] > 0) limits->memory_bytes = MIN(limits->memory_bytes, (size_t)limit[0]);
}

static void apply_processors(CgroupLimits *limits, const char *folder, bool is_unified) {
    long long quota[2], period[2];
    read_numbers(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (quota[0] <= 0) return;
    if (is_unified)
        period[0] = quota[1];
    else
        read_numbers(folder, "cpu.cfs_period_us", period);
    if (period[0] > 0) limits->processors = (int)MIN(limits->processors, (quota[0] - 1) / period[0] + 1);
}

/* The path of this process's group for a version 1 controller or, for "", in the unified hierarchy. */
static bool find_group(FILE *groups, const char *controller, char path[PATH_MAX]) {
    char line[PATH_MAX];
    rewind(groups);
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || !list_contains(controllers, controller)) continue;
        strcpy(path, strsep(&rest, "\n"));
        return true;
    }
    return false;
}

typedef struct {
    const char *root, *point;
} Mount;

/* What is left of `path` after the folders of `prefix`, or NULL if it does not start with them. */
static const char *path_below(const char *path, const char *prefix) {
    size_t length = strcmp(prefix, "/") == 0 ? 0 : strlen(prefix);
    if (strncmp(path, prefix, length) != 0 || (path[length] && path[length] != '/')) return NULL;
    return strcmp(path + length, "/") == 0 ? "" : path + length;
}

/* The group's path within the mount, or NULL if the mount shows another part of the hierarchy. In a cgroup namespace
 * both paths may start with "/..". The names on the way down from there are hidden, so only the top can be read. */
static const char *place_in_mount(const char *group, const char *root) {
    const char *place = path_below(group, root);
    if (place) return path_below(place, "/..") ? NULL : place;
    while (*root && path_below(root, "/..")) {
        root = path_below(root, "/..");
        group = path_below(group, "/..") ?: group;
    }
    return *root || path_below(group, "/..") ? NULL : "";
}

/* A group is bound by its ancestors too, as far as the mount shows them. */
static void apply_group(CgroupLimits *limits, FILE *groups, Mount mount, const char *controller) {
    char group[PATH_MAX], folder[2 * PATH_MAX];
    if (!find_group(groups, controller, group)) return;
    const char *place = place_in_mount(group, mount.root);
    if (!place) return;
    snprintf(folder, sizeof folder, "%s%s", mount.point, place);
    bool is_unified = !*controller;
    for (;;) {
        if (strcmp(controller, "cpu") != 0) apply_memory(limits, folder, is_unified);
        if (strcmp(controller, "memory") != 0) apply_processors(limits, folder, is_unified);
        char *last = strrchr(folder + strlen(mount.point), '/');
        if (!last) return;
        *last = 0;
    }
}

/* The kernel writes spaces and backslashes in a path as three octal digits. */
static const char *unescape(char *path) {
    char *to = TRY(path);
    for (const char *from = path; *from; to++) {
        bool is_escape = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0') : from[0]);
        from += is_escape ? 4 : 1;
    }
    *to = 0;
    return path;
}

/* ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE CONTROLLERS */
static void apply_mount(CgroupLimits *limits, FILE *groups, char *line) {
    char *tail = strstr(line, " - cgroup");
    if (!tail) return;
    *tail = 0;
    tail += strlen(" - ");
    for (int i = 0; i < 3; i++) strsep(&line, " ");
    Mount mount;
    mount.root = unescape(strsep(&line, " "));
    mount.point = unescape(strsep(&line, " "));
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    const char *controllers = strsep(&tail, "\n");
    if (!mount.point || !controllers) return;
    if (strcmp(type, "cgroup2") == 0) apply_group(limits, groups, mount, "");
    if (list_contains(controllers, "memory")) apply_group(limits, groups, mount, "memory");
    if (list_contains(controllers, "cpu")) apply_group(limits, groups, mount, "cpu");
}

CgroupLimits cgroup_limits(const char *groups_file, const char *mounts_file) {
    CgroupLimits limits = {SIZE_MAX, INT_MAX};
    FILE *groups = fopen(groups_file, "re"), *mounts = fopen(mounts_file, "re");
    char *line = NULL;
    size_t capacity = 0;
    while (groups && mounts && getline(&line, &capacity, mounts) > 0) apply_mount(&limits, groups, line);
    free(line);
    if (groups) fclose(groups);
    if (mounts) fclose(mounts);
    return limits;
}

static CgroupLimits own_limits;

static void read_own_limits(void) {
    own_limits = flags.UseContainerSupport ? cgroup_limits("/proc/self/cgroup", "/proc/self/mountinfo")
                                           : (CgroupLimits){SIZE_MAX, INT_MAX};
}

static const CgroupLimits *process_limits(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_own_limits);
    return &own_limits;
}

size_t os_memory_limit(void) {
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t usable = MIN(physical, os_address_space_limit());
    return MIN(usable, process_limits()->memory_bytes);
}

size_t os_cgroup_memory_limit(void) { return process_limits()->memory_bytes; }

int os_processor_count(void) {
    cpu_set_t allowed;
    bool fits = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    int count = fits ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return MIN(count, process_limits()->processors);
}
