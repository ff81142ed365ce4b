/* The limits that control groups, version 1 or 2, put on this process. */
#pragma once

#include "base/base.h"

typedef struct {
    size_t memory_bytes; /* SIZE_MAX for no limit. */
    int processors;      /* INT_MAX for no limit. */
} CgroupLimits;

/* The two files have the formats of /proc/self/cgroup and /proc/self/mountinfo. */
CgroupLimits cgroup_limits(const char *groups_file, const char *mounts_file);
