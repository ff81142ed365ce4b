/* Control groups, as made-up files in a folder of the test's own. */
#include "../support/unit.h"
#include "base/cgroup.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIFIED "30 20 0:26 / v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define SEPARATE(root)                                          \
    "31 20 0:27 " root " cpuset rw - cgroup cgroup rw,cpuset\n" \
    "32 20 0:28 " root " memory rw - cgroup cgroup rw,memory\n" \
    "33 20 0:29 " root " cpu rw - cgroup cgroup rw,cpu,cpuacct\n"

static char folder[PATH_MAX];

static int enter_folder(UNUSED void **state) {
    snprintf(folder, sizeof folder, "%s/cgroups-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind, UNUSED struct FTW *place) {
    return remove(path);
}

static int remove_folder(UNUSED void **state) { return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, S_IRWXU);
    }
    FILE *file = fopen(path, "we");
    ASSERT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void assert_limits(const char *groups, const char *mounts, size_t memory_bytes, int processors) {
    put("groups", groups);
    put("mounts", mounts);
    CgroupLimits limits = cgroup_limits("groups", "mounts");
    assert_int_equal(limits.memory_bytes, memory_bytes);
    assert_int_equal(limits.processors, processors);
}

TEST(version_2_rounds_a_quota_up_and_reads_max_as_no_limit) {
    put("v2/memory.max", "max\n");
    put("v2/cpu.max", "max 100000\n");
    assert_limits("0::/\n", UNIFIED, SIZE_MAX, INT_MAX);
    put("v2/memory.max", "268435456\n");
    put("v2/cpu.max", "150000 100000\n");
    assert_limits("0::/\n", UNIFIED, 256 * MB, 2);
}

TEST(the_tightest_ancestor_binds) {
    put("v2/pod/memory.max", "134217728\n");
    put("v2/pod/cpu.max", "400000 100000\n");
    put("v2/pod/app/memory.max", "268435456\n");
    put("v2/pod/app/cpu.max", "300000 100000\n");
    put("v2/other/memory.max", "1048576\n");
    assert_limits("0::/pod/app\n", UNIFIED, 128 * MB, 3);
}

TEST(version_1_has_a_group_for_each_controller) {
    const char *groups = "5:cpuset:/other\n4:memory:/big\n3:cpu,cpuacct:/slow\n1:name=systemd:/\n0::/\n";
    put("memory/big/memory.limit_in_bytes", "8589934592\n");
    put("cpu/slow/cpu.cfs_period_us", "100000\n");
    put("cpu/slow/cpu.cfs_quota_us", "-1\n");
    assert_limits(groups, UNIFIED SEPARATE("/"), 8 * GB, INT_MAX);
    put("cpu/slow/cpu.cfs_quota_us", "50000\n");
    assert_limits(groups, UNIFIED SEPARATE("/"), 8 * GB, 1);
}

TEST(a_container_sees_its_own_group_at_the_mount_point) {
    put("memory/memory.limit_in_bytes", "67108864\n");
    put("memory/inner/memory.limit_in_bytes", "33554432\n");
    assert_limits("4:memory:/docker/1f\n", SEPARATE("/docker/1f"), 64 * MB, INT_MAX);
    assert_limits("4:memory:/docker/1f/inner\n", SEPARATE("/docker/1f"), 32 * MB, INT_MAX);
}

#define MOUNT(root, point) "31 20 0:26 " root " " point " ro - cgroup2 cgroup2 rw\n"

TEST(a_mount_of_another_group_sets_no_limit) {
    put("other/memory.max", "67108864\n");
    put("other/cpu.max", "100000 100000\n");
    assert_limits("0::/\n", MOUNT("/../watched.scope", "other"), SIZE_MAX, INT_MAX);
    assert_limits("0::/pod\n", MOUNT("/pod/child", "other"), SIZE_MAX, INT_MAX);
    assert_limits("0::/pod2\n", MOUNT("/pod", "other"), SIZE_MAX, INT_MAX);
    assert_limits("0::/../moved\n", MOUNT("/", "other"), SIZE_MAX, INT_MAX);
    assert_limits("0::/../../moved\n", MOUNT("/..", "other"), SIZE_MAX, INT_MAX);
    assert_limits("4:memory:/docker/2e\n", "31 20 0:26 /docker/1f other ro - cgroup cgroup rw,memory\n", SIZE_MAX,
                  INT_MAX);
}

TEST(an_ancestor_outside_the_namespace_binds) {
    put("above/memory.max", "67108864\n");
    assert_limits("0::/\n", MOUNT("/../..", "above"), 64 * MB, INT_MAX);
    assert_limits("0::/../moved\n", MOUNT("/../..", "above"), 64 * MB, INT_MAX);
}

TEST(paths_may_have_spaces_and_backslashes) {
    put("my groups/memory.max", "67108864\n");
    assert_limits("0::/a\\x2db.scope\n", MOUNT("/a\\134x2db.scope", "my\\040groups"), 64 * MB, INT_MAX);
}

TEST(missing_or_garbled_files_set_no_limit) {
    CgroupLimits limits = cgroup_limits("absent", "absent");
    assert_true(limits.memory_bytes == SIZE_MAX && limits.processors == INT_MAX);
    put("v2/cpu.max", "100000 0\n");
    assert_limits("\n0\n0::/\n", " - cgroup\n" UNIFIED, SIZE_MAX, INT_MAX);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(version_2_rounds_a_quota_up_and_reads_max_as_no_limit),
        IN_FOLDER(the_tightest_ancestor_binds),
        IN_FOLDER(version_1_has_a_group_for_each_controller),
        IN_FOLDER(a_container_sees_its_own_group_at_the_mount_point),
        IN_FOLDER(a_mount_of_another_group_sets_no_limit),
        IN_FOLDER(an_ancestor_outside_the_namespace_binds),
        IN_FOLDER(paths_may_have_spaces_and_backslashes),
        IN_FOLDER(missing_or_garbled_files_set_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
