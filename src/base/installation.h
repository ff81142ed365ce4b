/* Where this copy of Tenure lies: in an installation of its own, or in an image of the JDK that --bundle or jlink has
 * made. Only start-up changes it. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    const char *library_folder; /* The real one, and not an overlay's. */
    uint64_t seal;              /* In an image, a hash of its modules, which holds wherever it is copied. Else 0. */
    struct stat library;        /* Filled in only in an image. */
} Installation;

extern Installation installation;

#define COMMAND_FROM_LIBRARY_FOLDER "/../../bin/tenure"

void installation_learn(const char *java_home);
