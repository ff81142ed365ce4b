#include "base/cgroup.h"

#include "base/flags.h"
#include "base/vector.h"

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
        p = strchr(p, ',');
        if (!p) return false;
    }
}

typedef struct {
    CgroupLimits limits;
    VECTOR(char *) memory_files; /* Each that sets a limit, or could. */
} Findings;

/* Up to two numbers. What is missing, or is the word "max", reads as -1. False if nothing can be read. */
static bool read_numbers_at(const char *path, long long numbers[2]) {
    numbers[0] = numbers[1] = -1;
    char text[64] = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    TRY(descriptor >= 0);
    bool is_read = read(descriptor, text, sizeof text - 1) > 0;
    close(descriptor);
    sscanf(text, "%lld %lld", &numbers[0], &numbers[1]);
    return is_read;
}

static const char *path_in(char path[PATH_MAX], const char *folder, const char *file) {
    return snprintf(path, PATH_MAX, "%s/%s", folder, file) < PATH_MAX ? path : "";
}

static void read_numbers(const char *folder, const char *file, long long numbers[2]) {
    char path[PATH_MAX];
    read_numbers_at(path_in(path, folder, file), numbers);
}

static bool lower_to_file(size_t *bytes, const char *path) {
    long long limit[2];
    TRY(read_numbers_at(path, limit));
    if (limit[0] > 0) *bytes = MIN(*bytes, (size_t)limit[0]);
    return true;
}

static void apply_memory(Findings *found, const char *folder, bool is_unified) {
    char buffer[PATH_MAX];
    const char *path = path_in(buffer, folder, is_unified ? "memory.max" : "memory.limit_in_bytes");
    if (lower_to_file(&found->limits.memory_bytes, path))
        VECTOR_PUSH(&found->memory_files, memcpy(os_allocate(strlen(path) + 1), path, strlen(path)));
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
static void apply_group(Findings *found, FILE *groups, Mount mount, const char *controller) {
    char group[PATH_MAX], folder[2 * PATH_MAX];
    if (!find_group(groups, controller, group)) return;
    const char *place = place_in_mount(group, mount.root);
    if (!place) return;
    snprintf(folder, sizeof folder, "%s%s", mount.point, place);
    bool is_unified = !*controller;
    for (;;) {
        if (strcmp(controller, "cpu") != 0) apply_memory(found, folder, is_unified);
        if (strcmp(controller, "memory") != 0) apply_processors(&found->limits, folder, is_unified);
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
static void apply_mount(Findings *found, FILE *groups, char *line) {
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
    if (strcmp(type, "cgroup2") == 0) apply_group(found, groups, mount, "");
    if (list_contains(controllers, "memory")) apply_group(found, groups, mount, "memory");
    if (list_contains(controllers, "cpu")) apply_group(found, groups, mount, "cpu");
}

static Findings search(const char *groups_file, const char *mounts_file) {
    Findings found = {.limits = {SIZE_MAX, INT_MAX}};
    FILE *groups = fopen(groups_file, "re"), *mounts = fopen(mounts_file, "re");
    char *line = NULL;
    size_t capacity = 0;
    while (groups && mounts && getline(&line, &capacity, mounts) > 0) apply_mount(&found, groups, line);
    free(line);
    if (groups) fclose(groups);
    if (mounts) fclose(mounts);
    return found;
}

CgroupLimits cgroup_limits(const char *groups_file, const char *mounts_file) {
    Findings found = search(groups_file, mounts_file);
    for (uint32_t i = 0; i < found.memory_files.count; i++) os_free(found.memory_files.items[i]);
    VECTOR_FREE(&found.memory_files);
    return found.limits;
}

static Findings own = {.limits = {SIZE_MAX, INT_MAX}};

static void read_own_limits(void) {
    if (flags.UseContainerSupport) own = search("/proc/self/cgroup", "/proc/self/mountinfo");
}

static const CgroupLimits *process_limits(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_own_limits);
    return &own.limits;
}

bool cgroup_can_limit_memory(void) {
    process_limits();
    return own.memory_files.count > 0;
}

bool cgroup_reread_memory_limit(size_t *bytes) {
    *bytes = SIZE_MAX;
    for (uint32_t i = 0; i < own.memory_files.count; i++) TRY(lower_to_file(bytes, own.memory_files.items[i]));
    return true;
}

size_t os_physical_memory(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }

size_t os_memory_limit(void) {
    size_t usable = MIN(os_physical_memory(), os_address_space_limit());
    return MIN(usable, process_limits()->memory_bytes);
}

size_t os_cgroup_memory_limit(void) { return process_limits()->memory_bytes; }

int os_processor_count(void) {
    cpu_set_t allowed;
    bool fits = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    int count = fits ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return MIN(count, process_limits()->processors);
}

int active_processor_count(void) {
    return flags.ActiveProcessorCount > 0 ? (int)MIN(flags.ActiveProcessorCount, INT32_MAX) : os_processor_count();
}
