/* The start and the end of a run's use of the cache. */
#pragma once

#include "base/base.h"

/* A hash of this build of the VM and of the JDK's image: what every cached file is tied to. */
uint64_t cache_identity(const char *java_home);

typedef struct {
    const char *java_home;
    const char *command;                  /* The main class or jar, then the arguments; NULL in an embedded VM. */
    const char *class_path, *module_path; /* May be NULL. */
    const char *jdk_records;              /* The file that goes with the archive in use; may be NULL. */
} Application;

/* Before other threads exist. A cache that cannot be used is left out quietly. */
void cache_start(const Application *application);
/* Waits, briefly, for what has been written to reach the file. Later records are lost. */
void cache_finish(void);
