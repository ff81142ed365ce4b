#include "jdk/linked_image.h"

#include "base/installation.h"
#include "base/jdk_files.h"
#include "jdk/jni/native.h"
#include "model/well_known.h"
#include "runtime/calls.h"
#include "runtime/named_fields.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#define WITHOUT_TENURE "Give -J-XX:-LinkTenure for an image with HotSpot."

static bool run_command(char **words) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK); /* To the empty set. */
    pid_t child;
    int status = posix_spawn(&child, words[0], NULL, &attributes, words, (char *[]){NULL});
    posix_spawnattr_destroy(&attributes);
    if (status != 0) return false;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return false;
    return status == 0;
}

bool linked_image_finish(Thread *t, Handle image) {
    if (installation.seal)
        return throw_new(t, "java/io/IOException",
                         "Only an installed Tenure can put itself into an image. " WITHOUT_TENURE);
    SCRATCH_ARENA(scratch);
    Slot path;
    TRY(call_bound_virtual(t, known.Object, Object_toString,
                           ARGS(slot_object(BOUND_REF(handle_get(image), ExecutableImage_home))), &path));
    char *home = TRY(native_platform_text(t, &scratch, ref_decode(path.ref)));
    char *command = arena_format(&scratch, "%s" COMMAND_FROM_LIBRARY_FOLDER, installation.library_folder);
    safe_region_enter(t);
    bool is_done = run_command((char *[]){command, IMAGE_OPTION, home, NULL});
    safe_region_leave(t);
    return is_done || throw_new(t, "java/io/IOException", "Tenure could not be put into the image. " WITHOUT_TENURE);
}
