#include "link/read_ahead.h"

#include "base/helper_thread.h"
#include "base/os.h"
#include "cache/records.h"
#include "classfile/archive.h"
#include "link/footprint.h"
#include "runtime/shutdown.h"

#include <sys/prctl.h>

#define MOST_CLASSES 8192
#define LEAST_CLASSES 64 /* Fewer are not worth a thread, nor a new list. */
#define FILTER_BITS 65536
#define LIST_KEY record_key(RECORD_ORDER, 0)

static Arena old_arena;
static Bytes old_list;                  /* The hashes of the classes' names. */
static uint8_t listed[FILTER_BITS / 8]; /* A bit for each of those, which others may share. */
static uint32_t taken[MOST_CLASSES];    /* This run's list. */
static uint32_t taken_count, unlisted_count;

static uint8_t *filter_byte(uint32_t hash) { return &listed[hash % FILTER_BITS / 8]; }

static void *run(UNUSED void *unused) {
    prctl(PR_SET_NAME, "Cache reader");
    const uint32_t *hashes = (const uint32_t *)old_list.data;
    for (size_t i = 0; i < old_list.length / sizeof *hashes; i++) archive_prepare(hashes[i]);
    return NULL;
}

static void write_list(void) {
    uint32_t count = MIN(LOAD_RELAXED(taken_count), MOST_CLASSES);
    record_write(LIST_KEY, (Bytes){(const uint8_t *)taken, count * sizeof *taken});
}

static void finish(void) {
    size_t old_count = old_list.length / sizeof *taken;
    bool has_many_unused = old_count > 2 * (size_t)taken_count + LEAST_CLASSES;
    if (records_are_written() && (unlisted_count >= LEAST_CLASSES || has_many_unused)) write_list();
}

void read_ahead_start(void) {
    if (records_are_for_jdk()) return;
    shutdown_add_action(finish);
    if (record_exists(LIST_KEY)) old_list = record_read(&old_arena, LIST_KEY);
    const uint32_t *hashes = (const uint32_t *)old_list.data;
    size_t count = old_list.length / sizeof *hashes;
    for (size_t i = 0; i < count; i++) *filter_byte(hashes[i]) |= 1 << hashes[i] % 8;
    if (count >= LEAST_CLASSES && os_processor_count() > 1) helper_thread_start(run, ON_ANOTHER_PROCESSOR);
}

void read_ahead_note(const Symbol *class_name) {
    uint32_t hash = class_name->hash, place = __atomic_fetch_add(&taken_count, 1, __ATOMIC_RELAXED);
    if (place >= MOST_CLASSES || records_are_for_jdk()) return;
    STORE_RELAXED(taken[place], hash);
    if (*filter_byte(hash) >> hash % 8 & 1) return;
    /* A server may be killed, so a list is also written now and then as it grows. */
    uint32_t unlisted = __atomic_add_fetch(&unlisted_count, 1, __ATOMIC_RELAXED);
    if (unlisted % (4 * LEAST_CLASSES) != 0 || !records_are_written()) return;
    write_list();
    footprint_note();
}
