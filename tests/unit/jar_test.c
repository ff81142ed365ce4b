#include "../support/memory_file.h"
#include "../support/random.h"
#include "../support/subject.h"
#include "../support/unit.h"
#include "classfile/jar.h"

#define LE16(value) (uint8_t)(value), (uint8_t)((value) >> 8)
#define LE32(value) LE16(value), LE16((value) >> 16)
#define LE64(value) LE32(value), LE32(0)
#define NAME 'A', '.', 'c', 'l', 'a', 's', 's'

typedef struct {
    const char *prefix, *comment;
    bool is_deflated, is_zip64, is_encrypted;
} Zip;

static void put_string(Buffer *out, const char *text) {
    buffer_put(out, (Bytes){(const uint8_t *)text, (uint32_t)strlen(text)});
}

/* Its one entry, A.class, holds "aaaaaaaaaa". */
static Buffer *write_zip(Zip zip) {
    static Buffer out;
    out.length = 0;
    put_string(&out, zip.prefix ?: "");
    uint32_t start = out.length, method = zip.is_deflated ? 8 : 0;
    Bytes data = zip.is_deflated ? BYTES(0x4b, 0x4c, 0x84, 0x01, 0x00) : (Bytes){(const uint8_t *)"aaaaaaaaaa", 10};
    PUT(&out, 'P', 'K', 3, 4, LE32(0), LE16(method), LE64(0), LE64(0), LE16(7), LE16(0), NAME);
    buffer_put(&out, data);

    uint32_t directory = out.length - start, size = zip.is_zip64 ? UINT32_MAX : 10;
    PUT(&out, 'P', 'K', 1, 2, LE32(0), LE16(zip.is_encrypted), LE16(method), LE64(0), LE32(data.length), LE32(size),
        LE16(7), LE16(zip.is_zip64 * 12), LE16(0), LE64(0), LE32(0), NAME);
    if (zip.is_zip64) PUT(&out, LE16(1), LE16(8), LE64(10));
    uint32_t end = out.length - start, directory_bytes = end - directory;
    if (zip.is_zip64) {
        PUT(&out, 'P', 'K', 6, 6, LE64(44), LE32(0), LE64(0), LE64(1), LE64(1), LE64(directory_bytes), LE64(directory));
        PUT(&out, 'P', 'K', 6, 7, LE32(0), LE64(end), LE32(1));
        directory = directory_bytes = UINT32_MAX;
    }
    const char *comment = zip.comment ?: "";
    PUT(&out, 'P', 'K', 5, 6, LE32(0), LE16(1), LE16(1), LE32(directory_bytes), LE32(directory), LE16(strlen(comment)));
    put_string(&out, comment);
    return &out;
}

/* The entry's text, or the problem. */
static const char *read_from(Arena *scratch, const Buffer *file, const char *name) {
    const char *problem;
    Jar *jar = jar_open(memory_file(file->bytes, file->length), &problem);
    if (!jar) return problem;
    Bytes entry = jar_read(jar, scratch, name, &problem);
    jar_close(jar);
    return entry.data ? arena_format(scratch, "%.*s", (int)entry.length, entry.data) : problem ?: "absent";
}

static Zip variant(int number) {
    return (Zip){number & 1 ? "#!/bin/sh\nexec java -jar \"$0\"\n" : NULL, number & 2 ? "Built on Tuesday" : NULL,
                 number & 4, number & 8, false};
}

TEST(an_entry_is_found_with_a_prefix_a_comment_compression_and_zip64) {
    SCRATCH_ARENA(scratch);
    for (int i = 0; i < 16; i++) {
        assert_string_equal(read_from(&scratch, write_zip(variant(i)), "A.class"), "aaaaaaaaaa");
        assert_string_equal(read_from(&scratch, write_zip(variant(i)), "A.clas"), "absent");
    }
}

TEST(what_cannot_be_read_says_why) {
    SCRATCH_ARENA(scratch);
    assert_contains(read_from(&scratch, write_zip((Zip){.is_encrypted = true}), "A.class"), "encrypted");
    Buffer *file = write_zip((Zip){0});
    while (file->length--) assert_contains(read_from(&scratch, file, "A.class"), "not a jar");
}

TEST(a_damaged_jar_does_no_harm) {
    Random random = random_seeded(3);
    int intact = 0, attempts = 4000;
    for (int i = 0; i < attempts; i++) {
        SCRATCH_ARENA(scratch);
        Buffer *file = write_zip(variant(i));
        random_damage(&random, file->bytes, file->length);
        intact += strcmp(read_from(&scratch, file, "A.class"), "aaaaaaaaaa") == 0;
    }
    assert_in_range(intact, attempts / 10, attempts * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_is_found_with_a_prefix_a_comment_compression_and_zip64),
        cmocka_unit_test(what_cannot_be_read_says_why),
        cmocka_unit_test(a_damaged_jar_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
