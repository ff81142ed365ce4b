#include "base/inflate.h"

#include <dlfcn.h>
#include <pthread.h>
#include <zlib.h>

static struct {
    __typeof__(inflateInit2_) *begin;
    __typeof__(inflate) *run;
    __typeof__(inflateEnd) *end;
} zlib;

static void load_zlib(void) {
    void *library = dlopen("libz.so.1", RTLD_LAZY);
    if (!library) return;
    zlib.begin = dlsym(library, "inflateInit2_");
    zlib.run = dlsym(library, "inflate");
    zlib.end = dlsym(library, "inflateEnd");
}

const char *inflate_whole(DeflateFormat format, uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes,
                          const char *damaged) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zlib);
    if (!zlib.begin) return "cannot load libz.so.1";
    z_stream stream = {.next_in = packed, .avail_in = (uInt)packed_bytes, .next_out = data, .avail_out = (uInt)bytes};
    if (zlib.begin(&stream, format == DEFLATE_RAW ? -MAX_WBITS : MAX_WBITS, ZLIB_VERSION, sizeof stream) != Z_OK)
        return "cannot start zlib";
    bool is_whole = zlib.run(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    zlib.end(&stream);
    return is_whole ? NULL : damaged;
}
