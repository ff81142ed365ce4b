#include "engine/perf_map.h"

#include "base/file.h"
#include "base/flags.h"
#include "engine/installed.h"
#include "engine/log.h"
#include "runtime/shutdown.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define NAME_BYTES 512

static char path[32];
static File file;
static PerfMapLock lock; /* Guards the file. */

const char *perf_map_path(void) { return path; }

/* Another user may have put a file or a link there, so it is always made anew. */
static bool begin_file(void) {
    LOCK_SCOPE(&lock);
    unlink(path);
    return file_begin_appending(&file, open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path);
}

static void add_line(const Code *code, void *error) {
    char name[NAME_BYTES], line[2 * NAME_BYTES];
    describe_body(code->body, name, sizeof name);
    int length = snprintf(line, sizeof line, "%lx %x %s [%s]\n", (uintptr_t)code->start, code->bytes, name,
                          mode_names[code->mode]);
    LOCK_SCOPE(&lock);
    if (!file_append(&file, line, (size_t)length)) *(int *)error = errno;
}

void perf_map_add(const Code *code) { add_line(code, &(int){0}); }

bool perf_map_write(void) {
    if (flags.PerfMap && file.descriptor.is_open) return true;
    TRY(begin_file());
    int error = 0;
    code_for_each(add_line, &error);
    errno = error;
    return !error;
}

static void warn(void) { fprintf(console_errors(), "Tenure warning: cannot write %s: %m\n", path); }

static void write_at_exit(void) {
    if (!perf_map_write()) warn();
}

void perf_map_start(void) {
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    if (flags.PerfMap && !begin_file()) warn();
    if (flags.DumpPerfMapAtExit) shutdown_add_action(write_at_exit);
}
