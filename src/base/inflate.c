#include "base/inflate.h"

#include "base/optional_library.h"

#include <libdeflate.h>
#include <zlib.h>

#define ZLIB_FUNCTIONS(X) X(inflateInit2_) X(inflate) X(inflateEnd)
OPTIONAL_LIBRARY(zlib, "libz.so.1", ZLIB_FUNCTIONS)

#define LIBDEFLATE_FUNCTIONS(X) \
    X(libdeflate_alloc_decompressor) X(libdeflate_deflate_decompress) X(libdeflate_free_decompressor)
OPTIONAL_LIBRARY(libdeflate, "libdeflate.so.0", LIBDEFLATE_FUNCTIONS)

/* More than twice as fast as zlib, which is left to say what is wrong. */
static bool inflate_quickly(const uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes) {
    TRY(libdeflate_load());
    struct libdeflate_decompressor *state = TRY(libdeflate.libdeflate_alloc_decompressor());
    bool is_whole =
        libdeflate.libdeflate_deflate_decompress(state, packed, packed_bytes, data, bytes, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate.libdeflate_free_decompressor(state);
    return is_whole;
}

const char *inflate_whole(DeflateFormat format, uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes,
                          const char *damaged) {
    if (format == DEFLATE_RAW && inflate_quickly(packed, packed_bytes, data, bytes)) return NULL;
    if (!zlib_load()) return "cannot load libz.so.1";
    z_stream stream = {.next_in = packed, .avail_in = (uInt)packed_bytes, .next_out = data, .avail_out = (uInt)bytes};
    if (zlib.inflateInit2_(&stream, format == DEFLATE_RAW ? -MAX_WBITS : MAX_WBITS, ZLIB_VERSION, sizeof stream) !=
        Z_OK)
        return "cannot start zlib";
    bool is_whole = zlib.inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    zlib.inflateEnd(&stream);
    return is_whole ? NULL : damaged;
}

static bool inflate_marking(const InflateJob *job, bool steps_input, uint32_t step, uint32_t *marks) {
    z_stream stream = {.next_in = (uint8_t *)job->packed, .next_out = job->data};
    TRY(zlib_load() && zlib.inflateInit2_(&stream, -MAX_WBITS, ZLIB_VERSION, sizeof stream) == Z_OK);
    uint32_t all = steps_input ? job->packed_bytes : job->bytes;
    int status = Z_OK;
    for (uint32_t end = 0; status == Z_OK || status == Z_BUF_ERROR; end = MIN(end + step, all)) {
        stream.avail_in = (steps_input ? end : job->packed_bytes) - (uInt)stream.total_in;
        stream.avail_out = (steps_input ? job->bytes : end) - (uInt)stream.total_out;
        status = zlib.inflate(&stream, Z_SYNC_FLUSH);
        if (end == all) break;
        *marks++ = (uint32_t)(steps_input ? stream.total_out : stream.total_in);
    }
    zlib.inflateEnd(&stream);
    return status == Z_STREAM_END && stream.total_in == job->packed_bytes && stream.total_out == job->bytes;
}

bool inflate_marking_input(const InflateJob *job, uint32_t step, uint32_t *read_at) {
    return inflate_marking(job, false, step, read_at);
}

bool inflate_marking_output(const InflateJob *job, uint32_t step, uint32_t *written_at) {
    return inflate_marking(job, true, step, written_at);
}
