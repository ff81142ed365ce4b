/* java.util.zip.Inflater, where its input is a class that the start-up cache has inflated: see link/unpacked.h. All
 * other input goes to the JDK's library, which keeps a z_stream for each inflater.
 *
 * While a record is replayed, zlib sees nothing of the stream, and each call has the very result that zlib would give.
 * At the first call whose result the record does not tell, zlib catches up and takes over. */
#include "base/ledger.h"
#include "base/os.h"
#include "jdk/builtins.h"
#include "jdk/jni/native.h"
#include "link/unpacked.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"

#include <string.h>
#include <zlib.h>

#define INFLATER "java/util/zip/Inflater"
#define MOST_HELD_BYTES (2 * MB) /* A program may leave any number of streams unfinished. */

/* The result of a call has the bytes read, the bytes written and this bit. */
enum { WRITTEN_SHIFT = 31, FINISHED_SHIFT = 62 };

/* It hangs on the stream's `opaque`, which is otherwise NULL and which zlib's own allocator ignores. */
typedef struct {
    enum { ZLIB_WORKS, REPLAYING, REPLAYED } state;
    bool has_record;
    uint64_t key;
    Arena arena; /* It has the record while that is replayed. */
    Unpacked record;
    InflateProgress progress;
} Watch;

typedef struct {
    uint8_t *data;
    uint32_t length;
} Buffer;

static size_t held_bytes; /* By all records that are being replayed. */

static z_stream *stream_at(Slot address) { return (z_stream *)address.l; } /* NOLINT(performance-no-int-to-ptr) */

static void release_record(Watch *watch) {
    __atomic_sub_fetch(&held_bytes, watch->arena.bytes, RELAXED_COUNT);
    arena_free(&watch->arena);
}

static void stop_watching(z_stream *stream) {
    Watch *watch = stream->opaque;
    if (!watch) return;
    release_record(watch);
    os_free(watch);
    stream->opaque = NULL;
}

/* Only a raw stream starts with no checksum. */
static bool is_at_raw_start(const z_stream *stream) { return !stream->opaque && !stream->total_in && !stream->adler; }

static void start_watching(z_stream *stream, Buffer input) {
    uint64_t key = input.length ? unpacked_key((Bytes){input.data, input.length}) : 0;
    if (!key || LOAD_HINT(held_bytes) > MOST_HELD_BYTES || !ledger_take(sizeof(Watch), LINE_OPTIONAL)) return;
    Watch *watch = stream->opaque = os_allocate(sizeof *watch);
    watch->key = key;
    watch->has_record = unpacked_read(&watch->arena, key, &watch->record) && unpacked_has_steps(&watch->record);
    __atomic_add_fetch(&held_bytes, watch->arena.bytes, RELAXED_COUNT);
    if (!watch->has_record) release_record(watch);
    watch->state = watch->has_record ? REPLAYING : ZLIB_WORKS;
}

/* False, with nothing changed, if only zlib can tell the result. */
static bool replay(Watch *watch, Buffer input, Buffer output, Slot *result) {
    InflateProgress before = watch->progress, *now = &watch->progress;
    StepOutcome outcome = watch->state == REPLAYED
                              ? STEP_KNOWN
                              : unpacked_step(&watch->record, now, (Bytes){input.data, input.length}, output.length);
    if (outcome == STEP_OTHER_STREAM) watch->has_record = false; /* The class may have changed past its start. */
    TRY(outcome == STEP_KNOWN);
    uint32_t written = now->written - before.written;
    if (written) memcpy(output.data, watch->record.inflated.data + before.written, written);
    bool is_finished = now->read == watch->record.deflated.length && now->written == watch->record.inflated.length;
    if (is_finished && watch->state == REPLAYING) {
        watch->state = REPLAYED;
        unpacked_note_stream(watch->key, true);
        release_record(watch);
    }
    *result = slot_long((now->read - before.read) | (int64_t)written << WRITTEN_SHIFT |
                        (int64_t)is_finished << FINISHED_SHIFT);
    return true;
}

/* zlib writes over the record's copy of the output. The library needs the Inflater only to report bad input. */
static MAY_THROW bool let_zlib_catch_up(Thread *t, z_stream *stream) {
    Watch *watch = stream->opaque;
    if (!watch || watch->state != REPLAYING) return true;
    watch->state = ZLIB_WORKS;
    bool is_done =
        !watch->progress.read ||
        call_bound(t, t->frame->native->holder, Inflater_inflateBufferBuffer,
                   ARGS(slot_object(NULL), SLOTS_LONG((intptr_t)stream),
                        SLOTS_LONG((intptr_t)watch->record.deflated.data), slot_int((int32_t)watch->progress.read),
                        SLOTS_LONG((intptr_t)watch->record.inflated.data), slot_int((int32_t)watch->progress.written)),
                   NULL);
    release_record(watch);
    return is_done;
}

/* Both kinds take three slots: an array, an offset and a length, or an address and a length. */
static Buffer buffer_at(const Slot *args, bool is_array) {
    uint8_t *data = is_array ? ARRAY_DATA(argument_object(args, 0), uint8_t) + args[1].i
                             : (uint8_t *)args[0].l; /* NOLINT(performance-no-int-to-ptr) */
    return (Buffer){data, (uint32_t)args[2].i};
}

MAY_GC static Slot inflate_some(Thread *t, void **function, Slot *args, bool from_array, bool to_array) {
    z_stream *stream = stream_at(args[1]);
    /* Class loaders use arrays. */
    if (from_array && to_array && is_at_raw_start(stream)) start_watching(stream, buffer_at(args + 3, true));
    Watch *watch = stream->opaque;
    Slot result;
    if (watch && watch->state != ZLIB_WORKS &&
        replay(watch, buffer_at(args + 3, from_array), buffer_at(args + 6, to_array), &result))
        return result;
    if (!let_zlib_catch_up(t, stream)) return NO_RESULT;
    result = native_call_library(t, function, args);
    if (watch && !exception_is_pending(t) && result.l >> FINISHED_SHIFT & 1)
        unpacked_note_stream(watch->key, watch->has_record);
    return result;
}

#define INFLATING(function, name, descriptor, from_array, to_array)      \
    BUILTIN(function, INFLATER, name, descriptor) {                      \
        static void *in_library;                                         \
        return inflate_some(t, &in_library, args, from_array, to_array); \
    }

INFLATING(inflate_bytes_to_bytes, "inflateBytesBytes", "(J[BII[BII)J", true, true)
INFLATING(inflate_bytes_to_buffer, "inflateBytesBuffer", "(J[BIIJI)J", true, false)
INFLATING(inflate_buffer_to_bytes, "inflateBufferBytes", "(JJI[BII)J", false, true)
INFLATING(inflate_buffer_to_buffer, "inflateBufferBuffer", "(JJIJI)J", false, false)

/* A dictionary changes what the rest of a stream means. */
#define SETTING_DICTIONARY(function, name, descriptor)                                                           \
    BUILTIN(function, INFLATER, name, descriptor) {                                                              \
        static void *in_library;                                                                                 \
        return let_zlib_catch_up(t, stream_at(args[0])) ? native_call_library(t, &in_library, args) : NO_RESULT; \
    }

SETTING_DICTIONARY(inflater_set_dictionary, "setDictionary", "(J[BII)V")
SETTING_DICTIONARY(inflater_set_dictionary_buffer, "setDictionaryBuffer", "(JJI)V")

BUILTIN(inflater_reset, INFLATER, "reset", "(J)V") {
    static void *in_library;
    stop_watching(stream_at(args[0]));
    return native_call_library(t, &in_library, args);
}

BUILTIN(inflater_end, INFLATER, "end", "(J)V") {
    static void *in_library;
    stop_watching(stream_at(args[0]));
    return native_call_library(t, &in_library, args);
}
