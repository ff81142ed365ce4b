#include "vm/saved_jdk.h"

#include "archiver/module_graph.h"
#include "archiver/snapshot.h"
#include "base/flags.h"
#include "base/hash.h"
#include "base/hooks.h"
#include "base/saved.h"
#include "classfile/archive.h"
#include "jdk/jvmti/agents.h"
#include "link/build.h"
#include "link/lifetime.h"
#include "link/modules.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"
#include "vm/boot_layer.h"
#include "vm/boot_plan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *problem;
SAVED static MethodBody saved_counters; /* Those of a new body. They follow from the engine's flags. */

const char *saved_jdk_problem(void) { return problem; }

/* All that linking the boot loader's classes depends on. A test changes each flag to see that this is so. */
static uint64_t conditions(void) {
    uint64_t values[] = {archive_checksum(),
                         OBJECT_ALIGNMENT,
                         loading_allow_finalizers,
                         flags.LinkCommonCallSites,
                         flags.EnableContended,
                         flags.RestrictContended,
                         (uint64_t)flags.ContendedPaddingWidth};
    return hash_content(0, values, sizeof values);
}

static _Noreturn void fail_to_write(const char *path, const char *reason) {
    fprintf(console_errors(), "Tenure cannot write %s: %s\n", path, reason);
    _exit(EXIT_FAILURE);
}

static void write_plan(void) {
    FILE *out = fopen(flags.WriteBootPlan, "we");
    if (out) boot_plan_write(out);
    if (!out || fclose(out) != 0) fail_to_write(flags.WriteBootPlan, strerror(errno));
}

static void print_unsaved(size_t offset) { fprintf(console_errors(), "cache: not saved: %#zx\n", offset); }

MAY_GC static const char *build_state(Thread *t, FILE *plan) {
    const char *failure = loading_bootstrap(t);
    if (failure) return failure;
    Bytes graph = archive_read_graph();
    bool is_built = graph.data && module_graph_fits(graph) && module_graph_build(t, graph);
    archive_release_graph(graph);
    if (!is_built) return "the archive has no module graph for this JDK";
    return boot_plan_follow(t, plan)
               ?: boot_layer_can_be_adjusted(t) ? NULL
                                                : "the JDK's boot layer cannot be adjusted";
}

MAY_GC static const char *add_snapshot(Thread *t) {
    if (!boot_layer_is_plain()) return "the options change the modules";
    FILE *plan = fopen(flags.AddSnapshot, "re");
    if (!plan) return "the plan cannot be read";
    snapshot_begin();
    method_body_start_counters(&saved_counters);
    const char *failure = archive_checksum() ? build_state(t, plan) : "the archive is not in use";
    fclose(plan);
    if (failure) return failure;
    if (flags.PrintCacheUse) snapshot_visit_unsaved(print_unsaved);
    int file = open(flags.JdkArchiveFile, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0) return strerror(errno);
    off_t length = lseek(file, 0, SEEK_END);
    failure = snapshot_save(file, conditions());
    return failure && ftruncate(file, length) != 0 ? strerror(errno) : failure;
}

static const char *find_obstacle(void) {
    if (!flags.UseSnapshot || flags.WriteJdkArchive || flags.WriteBootPlan) return "it is turned off";
    if (!archive_checksum()) return "there is no archive to go with";
    if (agents_are_requested() || loading_verbose) return "classes are to be seen as they are loaded";
    if (boot_layer_is_plain() && archive_is_of_this_image()) return NULL;
    Bytes graph = archive_read_graph();
    const char *obstacle = boot_layer_find_obstacle(graph);
    archive_release_graph(graph);
    return obstacle;
}

static const char *restore(void) {
    static const char *const problems[] = {[SNAPSHOT_ABSENT] = "there is none",
                                           [SNAPSHOT_DAMAGED] = "it is damaged",
                                           [SNAPSHOT_OTHER_CONDITIONS] = "the options change the classes",
                                           [SNAPSHOT_TOO_LATE] = "an option has made names of classes already",
                                           [SNAPSHOT_NO_ROOM] =
                                               "its address is taken, or the heap or the method area is too small"};
    SnapshotStatus status = snapshot_restore(conditions());
    if (status == SNAPSHOT_DAMAGED && base_hooks.archive_damaged) base_hooks.archive_damaged();
    return problems[status];
}

static bool counts_as_saved(void) {
    MethodBody fresh;
    method_body_start_counters(&fresh);
    return fresh.calls_left == saved_counters.calls_left && fresh.loops_left == saved_counters.loops_left;
}

static void restart_counters(void) {
    for (const Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime)
        for (const Method *method = type->methods; method != type->methods + type->method_count; method++)
            if (method->kind == METHOD_BYTECODE && method->body) method_body_start_counters(method->body);
}

/* In the order of their loading. The list has the latest first. */
static void announce_classes(void) {
    SCRATCH_ARENA(scratch);
    VECTOR(const Class *) types = {0};
    for (const Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime)
        if (type->file) VECTOR_PUSH_IN(&scratch, &types, type);
    while (types.count) loading_note_loaded(types.items[--types.count], NULL);
}

const char *saved_jdk_load(Thread *t, const char *java_home) {
    const char *failure = boot_loader_open(java_home);
    if (failure) return failure;
    string_table_open();
    if (flags.AddSnapshot) {
        failure = flags.JdkArchiveFile ? add_snapshot(t) : "-XX:JdkArchiveFile must name the archive";
        if (failure) fail_to_write("a snapshot", failure);
        _exit(EXIT_SUCCESS);
    }
    if (flags.WriteBootPlan) shutdown_add_action(write_plan);
    problem = find_obstacle() ?: restore();
    if (problem) return loading_bootstrap(t);
    if (!counts_as_saved()) restart_counters();
    announce_classes();
    return NULL;
}
