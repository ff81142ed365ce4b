/* The recorded bytes.
 *
 * A recording is a sequence of chunks. Each has events, the constants that they refer to, and the JDK's description of
 * their types. While a chunk file is open, events gather in a small buffer on their way to it. Otherwise they stay in
 * memory, in segments of which the oldest are dropped.
 *
 * Each chunk and each segment must have its own copy of the constants that it needs, and so begins a new *epoch*.
 * A constant is encoded when it is first used, and refers to nothing of the VM. So classes can be unloaded at any time.
 * One that a whole epoch has not used is forgotten.
 *
 * The caller of any function here holds `recorder_lock`. */
#pragma once

#include "base/lock.h"
#include "classfile/classfile.h"
#include "jdk/jfr/schema.h"

extern RecorderLock recorder_lock;

typedef struct Constant Constant;
typedef VECTOR(Constant *) ConstantList;

/* A key is a hash of what the constant stands for. Both put the constant into this epoch. It stays valid until an event
 * is added or the lock is released. */
Constant *store_find_constant(uint64_t key); /* NULL if there is none. */
Constant *store_add_constant(uint64_t key, const RecordType *type, const Buffer *content, const ConstantList *parts);
uint64_t constant_id(const Constant *constant); /* 0 for NULL. No other constant ever has the same. */
/* In between, the constant stays valid and is put into every epoch that begins. */
void constant_hold(Constant *constant);
void constant_release(Constant *constant);

void store_add_event(const void *data, size_t bytes);

int64_t store_ticks(int64_t nanos);   /* A recording's time, for one from os_nanos. It needs no lock. */
int64_t store_wall_clock_nanos(void); /* Nor does this. */
bool store_is_recording(void);        /* Nor this. */

void store_begin(void);
void store_end(void); /* Ends the chunk, and frees everything. */
/* Ends the chunk, and begins another with what is in memory. After a NULL `path`, events stay in memory. */
void store_set_output(const char *path);
void store_flush(void); /* Makes the events so far visible to those who read the open chunk. */
void store_mark_final(void);
void store_set_description(Bytes description);
void store_set_chunk_limit(size_t bytes);
void store_set_memory_limit(size_t bytes);
bool store_chunk_is_full(void);
int64_t store_chunk_start(void); /* On the wall clock. */
