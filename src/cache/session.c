#include "cache/session.h"

#include "base/flags.h"
#include "base/installation.h"
#include "base/os.h"
#include "cache/folder.h"
#include "cache/store.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define LONGEST_LABEL 100

extern const ElfW(Ehdr) __ehdr_start; /* NOLINT: the linker's name for this library's header. */

static const char *jdk_problem, *own_problem; /* Why that part was not read. */

/* The notes hold the linker's hash of the whole library. */
static uint64_t hash_build(void) {
    const char *base = (const char *)&__ehdr_start;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    uint64_t hash = 0;
    for (int i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE) hash = hash_content(hash, base + segments[i].p_offset, segments[i].p_filesz);
    return hash;
}

/* Container images keep neither inode numbers nor fractions of a second, and a plain copy keeps no time at all. */
uint64_t cache_identity(const char *java_home) {
    SCRATCH_ARENA(scratch);
    struct stat image = {0};
    stat(arena_format(&scratch, "%s/lib/modules", java_home), &image);
    return hash_word(hash_word(hash_build(), (uint64_t)image.st_size), installation.seal ?: (uint64_t)image.st_mtime);
}

static char *copy_text(const char *text, size_t length) { return memcpy(os_allocate(length + 1), text, length); }

/* With -jar, the command starts with the class path, which may have spaces. */
static char *main_of(Arena *scratch, const Application *application) {
    const char *command = application->command ?: program_invocation_short_name;
    size_t length = strlen(application->class_path ?: "");
    bool is_jar = length && strncmp(command, application->class_path, length) == 0 &&
                  (command[length] == ' ' || !command[length]);
    return arena_format(scratch, "%.*s", (int)(is_jar ? length : strcspn(command, " ")), command);
}

static const char *file_name(const Application *application) {
    SCRATCH_ARENA(scratch);
    char *main = main_of(&scratch, application), *label = basename(main);
    uint64_t hash = hash_text(store.identity, main);
    hash = hash_text(hash_text(hash, application->class_path ?: ""), application->module_path ?: "");
    for (char *p = label; *p; p++)
        if (!isascii(*p) || !(isalnum(*p) || (p != label && strchr(".-", *p)))) *p = '_';
    const char *name = arena_format(&scratch, "%.*s-%016" PRIx64 CACHE_FILE_SUFFIX, LONGEST_LABEL, label, hash);
    return copy_text(name, strlen(name));
}

static const char *open_own(int folder) {
    return record_file_open(&store.file, &store.index, folder, store.name, store.identity, INDEX_COPIED);
}

static void open_named(const char *path) {
    const char *name = basename(path);
    store.folder = name == path ? "." : copy_text(path, (size_t)(name - path));
    store.name = name;
    int folder = open(store.folder, O_PATH | O_CLOEXEC);
    own_problem = open_own(folder);
    if (folder >= 0) close(folder);
}

static void start_training(const char *path) {
    store.is_for_jdk = store.is_written = store.is_awaited = true;
    open_named(path);
    jdk_problem = "this run writes it";
}

/* These records are written under the whole JDK and read under a part of it, so they are tied to the VM alone. */
static void start_bundle(void) {
    store.identity = hash_build();
    store.is_written = store.is_awaited = flags.WriteBundleRecords;
    if (!store.is_written) store.failure = "a bundle is never written to";
    if (store.is_written || !cache_is_off())
        open_named(flags.WriteBundleRecords ?: flags.BundleRecords);
    else
        own_problem = "TENURE_CACHE is off";
}

static void start_application(const Application *application) {
    char path[PATH_MAX];
    own_problem = store.failure = cache_folder_path(path);
    if (own_problem) return;
    store.folder = copy_text(path, strlen(path));
    store.name = file_name(application);
    int folder = cache_folder_open(path);
    if (folder < 0) {
        store.is_written = errno == ENOENT;
        own_problem = errno == ENOENT  ? "there is no file yet"
                      : errno == EPERM ? "another user could write to the folder"
                                       : "the folder cannot be opened";
        if (!store.is_written) store.failure = own_problem;
        return;
    }
    own_problem = open_own(folder);
    store.is_written = faccessat(folder, own_problem ? "." : store.name, W_OK, 0) == 0;
    if (!store.is_written) store.failure = "the cache is read-only";
    close(folder);
}

static const char *open_jdk_part(const char *path) {
    if (!path) return "there is no archive to go with";
    return record_file_open(&store.jdk_file, &store.jdk_index, AT_FDCWD, path, store.identity, INDEX_MAPPED);
}

void cache_start(const Application *application) {
    store.identity = cache_identity(application->java_home);
    if (flags.WriteJdkRecords) {
        start_training(flags.WriteJdkRecords);
    } else {
        jdk_problem = open_jdk_part(flags.JdkRecords ?: application->jdk_records);
        if (flags.WriteBundleRecords || flags.BundleRecords)
            start_bundle();
        else
            start_application(application);
    }
    store.salt = store.file.salt;
    if (store.is_written && !store.file.descriptor.is_open &&
        getrandom(&store.salt, sizeof store.salt, GRND_NONBLOCK) < 0)
        store.salt = (uint64_t)os_nanos();
}

static void print_use(void) {
#define AS_LABEL(name, label) [RECORD_##name] = (label),
    static const char *const labels[] = {RECORD_KINDS(AS_LABEL)};
#undef AS_LABEL
    fprintf(console_errors(), "cache: the JDK's part: %s\n", jdk_problem ?: "loaded");
    fprintf(console_errors(), "cache: the application's part: %s\n", own_problem ?: "loaded");
    if (store.failure) fprintf(console_errors(), "cache: not written: %s\n", store.failure);
    for (RecordKind kind = RECORD_NONE + 1; kind < RECORD_KIND_COUNT; kind++) {
        const RecordCounts *counts = &store.counts[kind];
        fprintf(console_errors(),
                "cache: %s: %u read, %u read from the JDK's, %u refused, %u damaged, %u written, %u dropped\n",
                labels[kind], counts->read, counts->read_from_jdk, counts->refused, counts->damaged, counts->written,
                counts->dropped);
    }
}

void cache_finish(void) {
    flusher_finish();
    if (flags.PrintCacheUse) print_use();
}
