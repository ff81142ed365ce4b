/* The `tenure` command: find a JDK, keep an overlay of it that holds our VM, and become the overlay's `java`.
 *
 * The process lives for a fraction of a millisecond and ends in exec, so strings are allocated and never freed. */
#pragma once

#include "base/jdk_files.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Beside the VM's library. */
#define BUNDLED_LAUNCHER "launcher"
#define BUNDLER_FOLDER "bundler"

#define VM_LIST "-server KNOWN\n-client IGNORE\n" /* For lib/jvm.cfg. The JDK's own list may offer other VMs. */

/* Prints one message on stderr and exits with status 1. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

__attribute__((returns_nonnull, format(printf, 1, 2))) char *text(const char *format, ...);

/* The folder `levels` above an absolute path. */
char *parent_of(const char *path, int levels);

/* The real path of the JDK that JAVA_HOME, or else PATH, names. NULL, with `problem` set, if Tenure cannot
 * run under it. */
const char *jdk_find(const char **problem);
/* The same, but it fails with that problem. */
const char *jdk_require(void);
int jdk_release_of(const char *home); /* Of a JDK that one of those has found. */

/* Runs that JDK's `java` on Tenure. It returns only if it cannot, with the reason. */
const char *become_java(const char *jdk, char **argv);

void remove_tree(const char *path);

/* Returns the real path of a folder, made if need be, that only this user can change or replace; else NULL. */
char *private_folder(const char *path);

bool is_option(const char *word, const char *name); /* With a value or without. */

/* attach.c. These fail with a message. The first sends a line of jcmd and returns the answer; `activity` says on a
 * terminal what the wait is for. */
const char *attach_ask(int pid, const char *command, const char *activity);
int attach_pid_of(const char *word, const char *usage);
void write_report(const char *file, const char *report); /* NULL is the standard output. */

/* tenure --profile[=FILE] --pid=PID. The second returns the exit status. */
bool asks_to_profile_process(char **argv);
int profile_process(char **argv);

/* tenure --inspect[=FILE] PID. Returns the exit status. */
int inspect_process(int argc, char **argv);

/* tenure --cache[=clear]. Returns the exit status. */
int cache_command(int argc, char **argv);

/* tenure --prepare, for the library `vm`. Returns the exit status. */
int prepare_jdk_part(int argc, char **argv, const char *vm);

/* Makes the part inside an image that has that VM. False if no program runs there. */
bool prepare_image(const char *vm, const char *home);

/* tenure --bundle=FOLDER, and tenure --into-image FOLDER, which the VM runs for jlink. They return the exit status. */
int bundle_command(int argc, char **argv, const char *vm);
int image_command(int argc, char **argv, const char *vm);
/* These fail with a message. The second changes the working folder. */
void image_add_program(const char *home, const char *vm, const char *name);
void image_put_tenure(const char *home, const char *vm);

/* draft.c. Returns a new, private folder beside `place`, which is removed at exit. */
const char *draft_begin(const char *place);
/* True in the child. The parent waits for its status, and exits if it has been interrupted. */
bool draft_fork(int *status);
void draft_publish(const char *made, const char *place, bool replaces);

/* The home of an overlay of `jdk` whose VM is the library `vm`; or NULL, with a line in `tried` for each place. */
const char *overlay_home(const char *jdk, const char *vm, const char **tried);
/* The same, but it fails if there is none. */
const char *overlay_require_home(const char *jdk, const char *vm);
/* Makes or renews the installation's overlay. The caller keeps other writers out. */
void overlay_write_shared(const char *jdk, const char *vm);
/* Where this user's overlays are made, or NULL. */
const char *overlay_folder(void);

/* The JDK's part of the cache, as a training has left it beside an overlay. */
typedef struct {
    const char *home;
    const char *jdk, *vm; /* NULL for one that is gone. */
    uint64_t bytes;
    time_t used;
} OwnPart;

/* Those in a folder of overlays, the latest used first. */
OwnPart *own_parts_list(const char *folder, int *count);
bool own_part_remove(const OwnPart *part);
/* Removes those whose JDK or VM is gone, and all but the few latest used. */
void own_parts_trim(const char *folder);
