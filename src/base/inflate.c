#include "base/inflate.h"

#include "base/optional_library.h"

#include <zlib.h>

#define ZLIB_FUNCTIONS(X) X(inflateInit2_) X(inflate) X(inflateEnd)
OPTIONAL_LIBRARY(zlib, "libz.so.1", ZLIB_FUNCTIONS)

const char *inflate_whole(DeflateFormat format, uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes,
                          const char *damaged) {
    if (!zlib_load()) return "cannot load libz.so.1";
    z_stream stream = {.next_in = packed, .avail_in = (uInt)packed_bytes, .next_out = data, .avail_out = (uInt)bytes};
    if (zlib.inflateInit2_(&stream, format == DEFLATE_RAW ? -MAX_WBITS : MAX_WBITS, ZLIB_VERSION, sizeof stream) !=
        Z_OK)
        return "cannot start zlib";
    bool is_whole = zlib.inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    zlib.inflateEnd(&stream);
    return is_whole ? NULL : damaged;
}
