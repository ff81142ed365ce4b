#include "base/installation.h"

#include "base/file.h"
#include "base/jdk_files.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Installation installation;

static void read_seal(const char *path) {
    File file;
    if (!file_open(&file, path)) return;
    if (!file_read(&file, 0, &installation.seal, sizeof installation.seal)) installation.seal = 0;
    file_close(&file);
}

void installation_learn(const char *java_home) {
    static char library[PATH_MAX];
    SCRATCH_ARENA(scratch);
    Dl_info self;
    if (!dladdr(installation_learn, &self) || !realpath(self.dli_fname, library))
        snprintf(library, sizeof library, "%s/lib/server/libjvm.so", java_home);
    read_seal(arena_format(&scratch, "%s/" IMAGE_SEAL, java_home));
    if (installation.seal && stat(library, &installation.library) != 0) installation.seal = 0;
    *(strrchr(library, '/') ?: library) = '\0';
    installation.library_folder = library;
}
