/* java.util.zip.Inflater, where its input is a class that the start-up cache has inflated: see link/unpacked.h. All
 * other input goes to the JDK's library, which keeps a z_stream for each inflater.
 *
 * A stream is recognized only if the first call has all of it, as with the entries of a jar. zlib then never sees it.
 * Its last byte counts as unread until all output has been taken, so that the caller does not look for more input. */
#include "base/os.h"
#include "cache/records.h"
#include "jdk/builtins.h"
#include "jdk/jni/native.h"
#include "link/unpacked.h"
#include "runtime/exceptions.h"

#include <string.h>
#include <zlib.h>

#define INFLATER "java/util/zip/Inflater"

/* The result of a call has the bytes read, the bytes written and this bit. */
enum { WRITTEN_SHIFT = 31, FINISHED_SHIFT = 62 };

/* It hangs on the stream's `opaque`, which is otherwise NULL and which zlib's own allocator ignores. */
typedef struct {
    Arena arena;
    Bytes output;    /* What is left of it. */
    uint32_t unread; /* Of the input. */
    uint64_t key;
    bool is_replaying; /* Else zlib is at work. */
} Watch;

typedef struct {
    uint8_t *data;
    uint32_t length;
} Buffer;

static z_stream *stream_at(Slot address) { return (z_stream *)address.l; } /* NOLINT(performance-no-int-to-ptr) */

static void stop_watching(z_stream *stream) {
    Watch *watch = stream->opaque;
    if (!watch) return;
    arena_free(&watch->arena);
    os_free(watch);
    stream->opaque = NULL;
}

/* Only a raw stream starts with no checksum. */
static bool is_at_raw_start(const z_stream *stream) { return !stream->opaque && !stream->total_in && !stream->adler; }

static void start_watching(z_stream *stream, Buffer input) {
    uint64_t key = input.length ? unpacked_key((Bytes){input.data, input.length}) : 0;
    if (!key) return;
    Watch *watch = stream->opaque = os_allocate(sizeof *watch);
    watch->key = key;
    watch->unread = input.length;
    watch->output = record_read(&watch->arena, key);
    watch->is_replaying = watch->output.data != NULL;
}

static Slot replay(Watch *watch, Buffer input, Buffer output) {
    uint32_t written = MIN(output.length, watch->output.length);
    if (written) memcpy(output.data, watch->output.data, written);
    watch->output = (Bytes){watch->output.data + written, watch->output.length - written};
    uint32_t read = MIN(input.length, watch->output.length ? watch->unread - 1 : watch->unread);
    watch->unread -= read;
    return slot_long(read | (int64_t)written << WRITTEN_SHIFT | (int64_t)!watch->unread << FINISHED_SHIFT);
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
    if (watch && watch->is_replaying)
        return replay(watch, buffer_at(args + 3, from_array), buffer_at(args + 6, to_array));
    Slot result = native_call_library(t, function, args);
    bool is_finished = !exception_is_pending(t) && result.l >> FINISHED_SHIFT & 1;
    if (watch && is_finished && stream->total_in == watch->unread) unpacked_note_miss(watch->key);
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
