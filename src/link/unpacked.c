/* A record is a Header and the class. One that serves an Inflater has the two tables before the class, and its
 * compressed form after it.
 *
 * zlib stops when it lacks input, or when it has decoded something for which there is no room. It takes no byte before
 * it needs it. So where a call ends depends only on where its two buffers end, and not on the calls before it. */
#include "link/unpacked.h"

#include "base/ledger.h"
#include "cache/records.h"
#include "link/package_access.h"
#include "link/sources.h"

#include <string.h>

#define LONGEST_CLASS MB
/* The JDK's loaders ask for multiples of the first. Its ZipFile passes an entry whole, or in pieces of the second. */
#define OUTPUT_STEP 1024u
#define INPUT_STEP 8192u

typedef struct {
    uint32_t deflated_bytes, inflated_bytes;
    uint64_t content_hash, deflated_hash;
    uint64_t has_steps;
} Header;

typedef struct {
    uint64_t key, content_hash;
    uint32_t bytes;
    char texts[]; /* The class's name, then the URL. */
} Wanted;

static __thread uint64_t last_key;
static __thread bool last_has_record;

static uint64_t key_of(Bytes deflated) {
    return record_key(RECORD_INFLATED, hash_content(0, deflated.data, MIN(deflated.length, INPUT_STEP)));
}

uint64_t unpacked_key(Bytes start) { return has_security_manager() ? 0 : key_of(start); }

/* The multiples of the step that are less than `bytes`. */
static uint32_t mark_count(uint32_t bytes, uint32_t step) { return (bytes + step - 1) / step; }

static size_t record_bytes(Header header) {
    if (!header.has_steps) return sizeof header + header.inflated_bytes;
    size_t marks = mark_count(header.inflated_bytes, OUTPUT_STEP) + mark_count(header.deflated_bytes, INPUT_STEP);
    return sizeof header + marks * sizeof(uint32_t) + header.inflated_bytes + header.deflated_bytes;
}

static Unpacked parts_of(const Header *header) {
    Unpacked parts = {.inflated = {(const uint8_t *)(header + 1), header->inflated_bytes},
                      .content_hash = header->content_hash,
                      .deflated_hash = header->deflated_hash};
    if (!header->has_steps) return parts;
    parts.read_at = (const uint32_t *)(header + 1);
    parts.written_at = parts.read_at + mark_count(header->inflated_bytes, OUTPUT_STEP);
    parts.inflated.data = (const uint8_t *)(parts.written_at + mark_count(header->deflated_bytes, INPUT_STEP));
    parts.deflated = (Bytes){parts.inflated.data + header->inflated_bytes, header->deflated_bytes};
    return parts;
}

bool unpacked_read(Arena *arena, uint64_t key, Unpacked *result) {
    *result = parts_of((const Header *)TRY(record_read(arena, key).data));
    return true;
}

StepOutcome unpacked_step(const Unpacked *stream, InflateProgress *progress, Bytes input, uint32_t room) {
    uint32_t all_input = stream->deflated.length, all_output = stream->inflated.length;
    uint32_t given = MIN(input.length, all_input - progress->read), input_end = progress->read + given;
    if (given && memcmp(input.data, stream->deflated.data + progress->read, given) != 0) return STEP_OTHER_STREAM;
    if (input_end < all_input && input_end % INPUT_STEP) return STEP_UNUSUAL;
    uint32_t most_output = input_end < all_input ? stream->written_at[input_end / INPUT_STEP] : all_output;
    uint32_t output_end = progress->written + MIN(room, all_output - progress->written);
    if (output_end >= most_output)
        *progress = (InflateProgress){input_end, most_output};
    else if (output_end % OUTPUT_STEP == 0)
        *progress = (InflateProgress){stream->read_at[output_end / OUTPUT_STEP], output_end};
    else
        return STEP_UNUSUAL;
    return STEP_KNOWN;
}

static uint64_t hash_of(Bytes bytes) { return hash_content(0, bytes.data, bytes.length); }

static bool inflate_into(Unpacked parts, Bytes deflated) {
    InflateJob job = {deflated.data, (uint8_t *)parts.inflated.data, deflated.length, parts.inflated.length};
    if (!unpacked_has_steps(&parts))
        return !inflate_whole(DEFLATE_RAW, (uint8_t *)job.packed, job.packed_bytes, job.data, job.bytes, "damaged");
    memcpy((uint8_t *)parts.deflated.data, deflated.data, deflated.length);
    TRY(inflate_marking_input(&job, OUTPUT_STEP, (uint32_t *)parts.read_at));
    return deflated.length <= INPUT_STEP || inflate_marking_output(&job, INPUT_STEP, (uint32_t *)parts.written_at);
}

/* NULL unless the stream is sound, and holds so many bytes. */
static const Header *new_record(Arena *arena, Bytes deflated, uint32_t bytes, bool has_steps) {
    Header header = {.deflated_bytes = deflated.length, .inflated_bytes = bytes, .has_steps = has_steps};
    TRY(ledger_take(record_bytes(header), LINE_OPTIONAL));
    Header *record = arena_allocate(arena, record_bytes(header));
    *record = header;
    TRY(inflate_into(parts_of(record), deflated));
    record->content_hash = hash_of(parts_of(record).inflated);
    record->deflated_hash = hash_of(deflated);
    return record;
}

static void write_record(uint64_t key, const Header *record) {
    record_write(key, (Bytes){(const uint8_t *)record, (uint32_t)record_bytes(*record)});
}

Bytes unpacked_inflate(Arena *arena, uint64_t key, Bytes deflated, uint32_t bytes) {
    Unpacked old;
    if (unpacked_read(arena, key, &old) && old.inflated.length == bytes && old.deflated_hash == hash_of(deflated))
        return old.inflated;
    const Header *record = new_record(arena, deflated, bytes, false);
    if (!record) return (Bytes){0};
    if (bytes <= LONGEST_CLASS && records_have_room_for_large()) write_record(key, record);
    return parts_of(record).inflated;
}

void unpacked_note_stream(uint64_t key, bool has_record) {
    last_key = key;
    last_has_record = has_record;
}

uint64_t unpacked_last_stream(void) { return last_key; }

static bool has_key(Bytes deflated, uint64_t key) { return key_of(deflated) == key; }

static void make_record(const void *context) {
    const Wanted *wanted = context;
    SCRATCH_ARENA(scratch);
    Unpacked old;
    if (unpacked_read(&scratch, wanted->key, &old) && unpacked_has_steps(&old) &&
        old.content_hash == wanted->content_hash)
        return;
    const char *name = wanted->texts, *url = name + strlen(name) + 1;
    Bytes deflated = source_find_deflated(&scratch, url, name, has_key, wanted->key);
    const Header *record = deflated.data ? new_record(&scratch, deflated, wanted->bytes, true) : NULL;
    if (record && record->content_hash == wanted->content_hash) write_record(wanted->key, record);
}

void unpacked_note_class(const ClassFile *file, uint32_t bytes, const char *url) {
    uint64_t key = last_key;
    last_key = 0;
    if (!key || last_has_record || !bytes || bytes > LONGEST_CLASS) return;
    SCRATCH_ARENA(scratch);
    const Symbol *name = constant_text(&file->constants, file->this_class);
    size_t wanted_bytes = sizeof(Wanted) + name->length + strlen(url) + 2;
    Wanted *wanted = arena_allocate(&scratch, wanted_bytes);
    *wanted = (Wanted){key, file->content_hash, bytes};
    stpcpy(stpcpy(wanted->texts, name->text) + 1, url);
    record_make_later(make_record, wanted, wanted_bytes);
}
