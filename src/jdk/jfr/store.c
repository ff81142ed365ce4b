#include "jdk/jfr/store.h"

#include "base/console.h"
#include "base/file.h"
#include "base/os.h"
#include "base/processor_time.h"
#include "base/table.h"
#include "jdk/vm_info.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define BUFFERED_BYTES (128 * KB)
#define SEGMENTS_IN_MEMORY 8
#define HEADER_BYTES 68
#define STATE_OFFSET 64
enum { DESCRIPTION_RECORD = 0, CHECKPOINT_RECORD = 1 };
enum { STATE_FINISHED = 0, STATE_CHANGING = 255 }; /* The states in between count the flushes. */
enum { HAS_SHORT_NUMBERS = 1, IS_FINAL_CHUNK = 2 };
enum { CHECKPOINT_ENDS_FLUSH = 1, CHECKPOINT_HAS_HEADER = 2 };

struct Constant {
    uint64_t id;
    const RecordType *type;
    uint32_t epoch; /* The latest that has it, which is no later than that of any part. */
    uint32_t part_count, bytes, holds;
    Constant *parts[]; /* Then its content. */
};

typedef struct {
    Buffer events, constants;
    uint32_t constant_count;
} Segment;

RecorderLock recorder_lock;

static bool is_recording;
static Segment filling;
static VECTOR(Segment) sealed; /* The oldest first. */
static size_t memory_limit, chunk_limit;
static Table constants;
static uint32_t epoch;
static uint64_t last_constant_id;
static Buffer description;
static uint64_t description_id;
static int64_t start_wall_nanos, start_ticks; /* Of the chunk, or of the time without one. */

typedef struct {
    char *path; /* NULL if none is open. */
    int descriptor;
    uint64_t bytes, checkpoint_offset, description_offset, description_id;
    uint8_t state, flags;
    bool has_failed;
} Chunk;

static Chunk chunk, flushed; /* The second is the first as its header has it. */

int64_t store_ticks(int64_t nanos) { return nanos - vm_info.start_nanos; }
int64_t store_wall_clock_nanos(void) { return clock_nanos(CLOCK_REALTIME); }
bool store_is_recording(void) { return LOAD_ACQUIRE(is_recording); }
uint64_t constant_id(const Constant *constant) { return constant ? constant->id : 0; }
void constant_hold(Constant *constant) { constant->holds++; }
void constant_release(Constant *constant) { constant->holds--; }

static const void *table_key(uint64_t key) { return (const void *)(key | 1); }
static uint8_t *content_of(Constant *constant) { return (uint8_t *)&constant->parts[constant->part_count]; }

static void begin_pool(Buffer *buffer, const RecordType *type, uint64_t id) {
    buffer_add_number(buffer, (uint64_t)type->id);
    buffer_add_number(buffer, 1);
    buffer_add_number(buffer, id);
}

static void put_into_epoch(Constant *constant) {
    if (constant->epoch == epoch) return;
    constant->epoch = epoch;
    for (uint32_t i = 0; i < constant->part_count; i++) put_into_epoch(constant->parts[i]);
    begin_pool(&filling.constants, constant->type, constant->id);
    buffer_add(&filling.constants, content_of(constant), constant->bytes);
    filling.constant_count++;
}

Constant *store_find_constant(uint64_t key) {
    Constant *constant = TRY(table_get(&constants, table_key(key)));
    put_into_epoch(constant);
    return constant;
}

Constant *store_add_constant(uint64_t key, const RecordType *type, const Buffer *content, const ConstantList *parts) {
    Constant *constant = os_allocate(sizeof(Constant) + parts->count * sizeof(Constant *) + content->count);
    *constant = (Constant){++last_constant_id, type, epoch - 1, parts->count, content->count, 0};
    for (uint32_t i = 0; i < parts->count; i++) constant->parts[i] = parts->items[i];
    memcpy(content_of(constant), content->items, content->count);
    table_put(&constants, table_key(key), constant);
    put_into_epoch(constant);
    return constant;
}

static void begin_epoch(void) {
    Table kept = {0};
    TABLE_FOR_EACH(&constants, entry) {
        if (((Constant *)entry->value)->epoch == epoch)
            table_put(&kept, entry->key, entry->value);
        else
            os_free(entry->value);
    }
    table_free(&constants);
    constants = kept;
    epoch++;
    TABLE_FOR_EACH(&constants, entry)
    if (((Constant *)entry->value)->holds) put_into_epoch(entry->value);
}

static void fail(void) {
    if (!chunk.has_failed)
        fprintf(console_errors(), "Tenure warning: cannot write the recording %s, so events are lost: %m\n",
                chunk.path);
    chunk.has_failed = true;
}

static void write_buffer(const Buffer *buffer) {
    if (!chunk.has_failed && !file_write(chunk.descriptor, buffer->items, buffer->count)) fail();
    chunk.bytes += buffer->count;
}

static void add_big_endian(Buffer *buffer, uint64_t value) {
    value = __builtin_bswap64(value);
    buffer_add(buffer, &value, sizeof value);
}

static void add_header(Buffer *buffer, const Chunk *of, int64_t nanos) {
    buffer_add(buffer, "FLR\0\0\2\0\1", 8); /* Version 2.1. */
    add_big_endian(buffer, of->bytes);
    add_big_endian(buffer, of->checkpoint_offset);
    add_big_endian(buffer, of->description_offset);
    add_big_endian(buffer, (uint64_t)start_wall_nanos);
    add_big_endian(buffer, (uint64_t)nanos);
    add_big_endian(buffer, (uint64_t)start_ticks);
    add_big_endian(buffer, NANOS_PER_SECOND);
    buffer_add(buffer, (uint8_t[]){of->state, 0, 0, of->flags}, 4);
}

static void overwrite(off_t offset, const uint8_t *data, size_t bytes) {
    if (pwrite(chunk.descriptor, data, bytes, offset) != (ssize_t)bytes) fail();
}

/* A reader trusts what it has read between two equal states. */
static void publish_header(int64_t nanos) {
    Buffer header = {0};
    add_header(&header, &flushed, nanos);
    header.items[STATE_OFFSET] = STATE_CHANGING;
    overwrite(STATE_OFFSET, &header.items[STATE_OFFSET], 1);
    overwrite(0, header.items, header.count);
    overwrite(STATE_OFFSET, &flushed.state, 1);
    VECTOR_FREE(&header);
}

/* It will be the next thing in the file. Each checkpoint leads to the one before it. */
static void begin_checkpoint(Buffer *buffer, uint8_t kind, uint32_t pools) {
    buffer_begin_record(buffer, CHECKPOINT_RECORD);
    buffer_add_number(buffer, (uint64_t)store_ticks(os_nanos()));
    buffer_add_number(buffer, 0);
    buffer_add_number(buffer, chunk.checkpoint_offset ? chunk.checkpoint_offset - chunk.bytes : 0);
    buffer_add_byte(buffer, kind);
    buffer_add_number(buffer, pools);
    chunk.checkpoint_offset = chunk.bytes;
}

static void write_record(Buffer *record) {
    buffer_end_record(record, 0);
    write_buffer(record);
    VECTOR_FREE(record);
}

static void free_segment(Segment *segment) {
    VECTOR_FREE(&segment->events);
    VECTOR_FREE(&segment->constants);
    segment->constant_count = 0;
}

static void write_segment(Segment *segment) {
    if (segment->constant_count) {
        Buffer record = {0};
        begin_checkpoint(&record, 0, segment->constant_count);
        buffer_add(&record, segment->constants.items, segment->constants.count);
        write_record(&record);
    }
    write_buffer(&segment->events);
    free_segment(segment);
}

static void write_description(void) {
    Buffer record = {0};
    buffer_begin_record(&record, DESCRIPTION_RECORD);
    buffer_add_number(&record, (uint64_t)store_ticks(os_nanos()));
    buffer_add_number(&record, 0);
    buffer_add_number(&record, description_id);
    buffer_add(&record, description.items, description.count);
    chunk.description_offset = chunk.bytes;
    chunk.description_id = description_id;
    write_record(&record);
}

/* The last record repeats the header, for a client that gets the chunk as a stream. After a failure, the chunk stays as
 * its last flush left it. */
static void flush(uint8_t state, int64_t nanos) {
    write_segment(&filling);
    if (chunk.description_id != description_id) write_description();
    Buffer record = {0};
    begin_checkpoint(&record, CHECKPOINT_ENDS_FLUSH | CHECKPOINT_HAS_HEADER, 1);
    begin_pool(&record, RECORD_TYPE("jdk.types.ChunkHeader"), 1);
    buffer_add_number(&record, HEADER_BYTES);
    chunk.state = state;
    Chunk whole = chunk;
    whole.bytes += record.count + HEADER_BYTES;
    add_header(&record, &whole, nanos);
    write_record(&record);
    if (!chunk.has_failed) flushed = chunk;
    flushed.state = state;
    flushed.flags = chunk.flags;
    publish_header(nanos);
}

static int64_t nanos_since_start(void) {
    return MAX(store_wall_clock_nanos(), start_wall_nanos + 1) - start_wall_nanos;
}

void store_flush(void) {
    if (chunk.path) flush(chunk.state % (STATE_CHANGING - 1) + 1, nanos_since_start());
}

/* A chunk that was never flushed has no description, and would make the whole recording unreadable. */
static void cut_back_to_last_flush(void) {
    if (ftruncate(chunk.descriptor, flushed.description_offset ? (off_t)flushed.bytes : 0) != 0) fail();
}

/* A reader finds the next chunk by the time at which this one ends. */
static void end_chunk(void) {
    int64_t nanos = nanos_since_start(), ticks = store_ticks(os_nanos());
    if (chunk.path) {
        flush(STATE_FINISHED, nanos);
        if (chunk.has_failed) cut_back_to_last_flush();
        if (chunk.descriptor >= 0) close(chunk.descriptor);
        os_free(chunk.path);
        chunk = (Chunk){0};
        begin_epoch();
    }
    start_wall_nanos += nanos;
    start_ticks = ticks;
}

void store_set_output(const char *path) {
    end_chunk();
    if (!path) return;
    chunk = (Chunk){.path = strcpy(os_allocate(strlen(path) + 1), path),
                    .descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                    .bytes = HEADER_BYTES,
                    .state = 1,
                    .flags = HAS_SHORT_NUMBERS};
    flushed = chunk;
    if (chunk.descriptor < 0 || lseek(chunk.descriptor, HEADER_BYTES, SEEK_SET) < 0) fail();
    Buffer header = {0};
    add_header(&header, &chunk, 0);
    overwrite(0, header.items, header.count);
    VECTOR_FREE(&header);
    for (uint32_t i = 0; i < sealed.count; i++) write_segment(&sealed.items[i]);
    VECTOR_FREE(&sealed);
}

static void seal_segment(void) {
    if (sealed.count == SEGMENTS_IN_MEMORY - 1) {
        free_segment(&sealed.items[0]);
        memmove(sealed.items, sealed.items + 1, --sealed.count * sizeof(Segment));
    }
    VECTOR_PUSH(&sealed, filling);
    filling = (Segment){0};
    begin_epoch();
}

void store_add_event(const void *data, size_t bytes) {
    if (!is_recording) return;
    buffer_add(&filling.events, data, bytes);
    size_t filled = filling.events.count + filling.constants.count;
    if (chunk.path && filled >= BUFFERED_BYTES) write_segment(&filling);
    if (!chunk.path && filled >= MAX(memory_limit / SEGMENTS_IN_MEMORY, BUFFERED_BYTES)) seal_segment();
}

void store_begin(void) { STORE_RELEASE(is_recording, true); }

void store_end(void) {
    STORE_RELEASE(is_recording, false);
    if (chunk.path) end_chunk();
    for (uint32_t i = 0; i < sealed.count; i++) free_segment(&sealed.items[i]);
    VECTOR_FREE(&sealed);
    free_segment(&filling);
    begin_epoch();
    begin_epoch();
}

void store_set_description(Bytes bytes) {
    description.count = 0;
    buffer_add(&description, bytes.data, bytes.length);
    description_id++;
}

void store_mark_final(void) { chunk.flags |= IS_FINAL_CHUNK; }
void store_set_chunk_limit(size_t bytes) { chunk_limit = bytes; }
void store_set_memory_limit(size_t bytes) { memory_limit = bytes; }
bool store_chunk_is_full(void) { return chunk.path && chunk.bytes > chunk_limit; }
int64_t store_chunk_start(void) { return start_wall_nanos; }
