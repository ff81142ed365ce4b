#include "../support/random.h"
#include "../support/unit.h"
#include "base/flags.h"
#include "cache/folder.h"
#include "cache/record_file.h"
#include "cache/records.h"
#include "cache/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { IDENTITY = 7, SALT = 9, KEYS = 200, LONGEST = 3000, HEADER_BYTES = 48 };

static char folder_path[] = "/tmp/records-XXXXXX", file_path[64];

static uint64_t key_of(uint32_t number) { return record_key(RECORD_CODE, hash_word(0, number)); }

/* Each version of each record has its own length and bytes. */
static Bytes content_of(uint32_t number, uint32_t version) {
    static uint8_t data[LONGEST];
    uint64_t hash = hash_word(number, version);
    uint32_t length = number % 16 ? 8 + hash % (LONGEST - 8) : 0;
    for (uint32_t i = 0; i < length; i++) data[i] = (uint8_t)((hash >> i % 57) + i);
    return (Bytes){data, length};
}

static bool is_same(Bytes a, Bytes b) { return a.data && a.length == b.length && !memcmp(a.data, b.data, a.length); }

/* The reader of one file. */

enum { FEW_KEYS = 12 };

/* With `random`, the index is nonsense under a right checksum. */
static void write_file(int descriptor, Random *random) {
    RecordIndex index = {0};
    Descriptor file = descriptor_keep(descriptor);
    assert_true(ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0 && record_file_begin(&file));
    assert_true(record_index_reserve(&index, FEW_KEYS));
    for (uint32_t number = 0; number < FEW_KEYS; number++) {
        uint8_t stored[LONGEST + RECORD_CHECKSUM_BYTES];
        Bytes content = content_of(number, 0);
        content.length %= 40;
        record_store(stored, SALT, key_of(number), content);
        uint32_t offset = record_file_append(&file, stored, record_stored_bytes(content.length));
        record_index_put(&index, (RecordEntry){.key = key_of(number), .offset = offset, .length = content.length});
    }
    for (int i = 0; random && i < 8; i++) random_damage(random, (uint8_t *)index.slots, record_index_bytes(&index));
    assert_true(record_file_commit(&file, IDENTITY, SALT, &index));
    record_index_free(&index);
}

/* Returns how many records it got. Each is right, unless `may_be_empty` lets the index call it empty. */
static int read_file(IndexAccess access, bool may_be_empty) {
    RecordFile file;
    RecordIndex index = {0};
    if (record_file_open(&file, &index, AT_FDCWD, file_path, IDENTITY, access)) return 0;
    int count = 0;
    for (uint32_t number = 0; number < FEW_KEYS + 3; number++) {
        SCRATCH_ARENA(scratch);
        const RecordEntry *entry = record_index_find(&index, key_of(number));
        Bytes found = entry ? record_file_read(&file, &scratch, *entry) : (Bytes){0}, right = content_of(number, 0);
        right.length %= 40;
        assert_true(!found.data || is_same(found, right) || (may_be_empty && !found.length));
        count += found.data != NULL;
    }
    if (access == INDEX_COPIED) record_index_free(&index);
    descriptor_close(&file.descriptor);
    return count;
}

static int open_file(void) { return open(file_path, O_RDWR | O_CREAT | O_TRUNC, 0600); }

TEST(a_flipped_bit_or_a_cut_anywhere_gives_the_right_record_or_none) {
    int descriptor = open_file();
    write_file(descriptor, NULL);
    assert_int_equal(read_file(INDEX_COPIED, false), FEW_KEYS);
    assert_int_equal(read_file(INDEX_MAPPED, false), FEW_KEYS);
    off_t length = lseek(descriptor, 0, SEEK_END);
    Random random = random_seeded(1);
    for (off_t place = 0; place < length; place++) {
        uint8_t byte, flipped;
        assert_int_equal(pread(descriptor, &byte, 1, place), 1);
        flipped = byte ^ 1 << random_below(&random, 8);
        assert_int_equal(pwrite(descriptor, &flipped, 1, place), 1);
        int count = read_file(place % 2 ? INDEX_MAPPED : INDEX_COPIED, false);
        assert_true(count < FEW_KEYS || place < HEADER_BYTES + (off_t)RECORD_CHECKSUM_BYTES); /* The empty record's. */
        assert_int_equal(pwrite(descriptor, &byte, 1, place), 1);
    }
    while (length--) {
        assert_int_equal(ftruncate(descriptor, length), 0);
        assert_int_equal(read_file(length % 2 ? INDEX_MAPPED : INDEX_COPIED, false), 0);
    }
    close(descriptor);
}

TEST(an_index_of_nonsense_is_read_safely) {
    int descriptor = open_file(), count = 0;
    Random random = random_seeded(2);
    for (int round = 0; round < 300; round++) {
        write_file(descriptor, &random);
        count += read_file(INDEX_COPIED, true);
    }
    assert_in_range(count, 1, 300 * FEW_KEYS - 1);
    close(descriptor);
}

TEST(a_search_of_a_full_index_ends) {
    RecordEntry slots[] = {{.key = 1}, {.key = 2}};
    assert_null(record_index_find(&(RecordIndex){slots, COUNT_OF(slots), 0}, 3));
}

/* The store, over many runs. Each is a process. */

static uint32_t *versions; /* Of each record, 0 if there is none. Shared with the runs. */

static void run_as(const char *application, void (*body)(Random *random), unsigned short seed) {
    pid_t child = fork();
    if (!child) {
        cache_start(&(Application){.java_home = JDK_HOME, .command = application});
        body((Random[]){random_seeded(seed)});
        cache_finish();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool has_latest(uint32_t number) {
    SCRATCH_ARENA(scratch);
    Bytes found = record_read(&scratch, key_of(number));
    return is_same(found, content_of(number, versions[number]));
}

static void check_all(UNUSED Random *random) {
    for (uint32_t number = 0; number < KEYS; number++)
        ASSERT(versions[number] ? has_latest(number) : !record_exists(key_of(number)));
}

static void write_next(uint32_t number) {
    versions[number] = ++versions[KEYS];
    record_write(key_of(number), content_of(number, versions[number]));
}

static void change_some(Random *random) {
    check_all(random);
    for (uint32_t steps = random_below(random, 600); steps; steps--) {
        uint32_t number = random_below(random, KEYS);
        if (random_below(random, 5)) {
            write_next(number);
        } else {
            versions[number] = 0;
            record_drop(key_of(number));
        }
        number = random_below(random, KEYS);
        ASSERT(versions[number] ? has_latest(number) : !record_exists(key_of(number)));
    }
}

static uint64_t folder_bytes(void) {
    int folder = cache_folder_open(folder_path), count;
    CacheFile *files = cache_folder_list(folder, &count);
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++) bytes += files[i].bytes;
    free(files);
    close(folder);
    return bytes;
}

TEST(runs_see_the_latest_records_and_the_file_does_not_grow_with_replaced_ones) {
    for (unsigned short seed = 0; seed < 40; seed++) {
        run_as("Changes", change_some, seed);
        assert_true(folder_bytes() < 3 * MB);
    }
    run_as("Changes", check_all, 0);
}

static void write_two(UNUSED Random *random) {
    write_next(1);
    write_next(2);
}

static void use_one_and_write_another(UNUSED Random *random) {
    ASSERT(record_exists(key_of(1)));
    write_next(3);
}

static void check_unused_is_gone(UNUSED Random *random) { ASSERT(has_latest(1) && !record_exists(key_of(2))); }

TEST(a_record_that_goes_unused_is_dropped) {
    run_as("Ages", write_two, 0);
    for (int run = 0; run < 32; run++) run_as("Ages", use_one_and_write_another, 0);
    run_as("Ages", check_unused_is_gone, 0);
}

TEST(an_application_replaces_and_hides_records_of_the_jdk_for_itself_alone) {
    uint32_t trained[KEYS];
    flags.WriteJdkRecords = file_path;
    run_as("Training", change_some, 1);
    run_as("Other", change_some, 2);
    flags.WriteJdkRecords = NULL;
    flags.JdkRecords = file_path;
    memcpy(trained, versions, sizeof trained);
    run_as("First", change_some, 3);
    run_as("First", check_all, 0);
    memcpy(versions, trained, sizeof trained);
    run_as("Second", check_all, 0);
}

static int empty_folder(UNUSED void **state) {
    int folder = cache_folder_open(folder_path);
    cache_folder_trim(folder, "", 0);
    close(folder);
    unlink(file_path);
    memset(versions, 0, KEYS * sizeof *versions);
    return 0;
}

int main(void) {
    ASSERT(mkdtemp(folder_path) && setenv("TENURE_CACHE", folder_path, true) == 0);
    snprintf(file_path, sizeof file_path, "%s/file", folder_path);
    versions = mmap(NULL, (KEYS + 1) * sizeof *versions, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    flags.JdkRecords = "";
#define ALONE(test) cmocka_unit_test_teardown(test, empty_folder)
    const struct CMUnitTest tests[] = {
        ALONE(a_flipped_bit_or_a_cut_anywhere_gives_the_right_record_or_none),
        ALONE(an_index_of_nonsense_is_read_safely),
        ALONE(a_search_of_a_full_index_ends),
        ALONE(runs_see_the_latest_records_and_the_file_does_not_grow_with_replaced_ones),
        ALONE(a_record_that_goes_unused_is_dropped),
        ALONE(an_application_replaces_and_hides_records_of_the_jdk_for_itself_alone),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder_path);
    return failed;
}
