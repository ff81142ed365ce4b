/* The limits that control groups, version 1 or 2, put on this process. */
#pragma once

#include "base/base.h"

typedef struct {
    size_t memory_bytes; /* SIZE_MAX for no limit. */
    int processors;      /* INT_MAX for no limit. */
} CgroupLimits;

/* The two files have the formats of /proc/self/cgroup and /proc/self/mountinfo. */
CgroupLimits cgroup_limits(const char *groups_file, const char *mounts_file);

/* Of this process. A rereading is false if a file cannot be read just now, as when no descriptor is free. */
bool cgroup_can_limit_memory(void);
bool cgroup_reread_memory_limit(size_t *bytes);
