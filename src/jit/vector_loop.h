/* What an IR_VECTOR_LOOP does in each turn. It takes whole vectors from the counter's start for as long as they lie
 * below the limit, and yields the counter's next value. It stops early for a safepoint, and does nothing if a store
 * would overlap another access in part. */
#pragma once

#include "base/base.h"

#define MOST_VECTOR_STEPS 14
#define MOST_VECTOR_STREAMS 4
#define MOST_VECTOR_INPUTS 24

/* The node's first inputs. */
enum { VECTOR_START, VECTOR_LIMIT, VECTOR_INITIAL_VALUE };

/* The elements array[counter + offset]. Both are indices of inputs. */
typedef struct {
    uint8_t array, offset, alias;
} VectorStream;

typedef enum {
    VECTOR_BROADCAST, /* The input a in every lane. */
    VECTOR_LOAD,      /* From the stream a, `immediate` bytes on. */
    VECTOR_STORE,     /* ... to it, the step b. */
    VECTOR_OPERATION, /* `op` on the steps a and b. `immediate` is a shift's count; for a SELECT, whether it is max. */
    VECTOR_REDUCTION, /* `op` on the step a and all that went before. */
} VectorStepKind;

typedef struct {
    uint8_t kind, op, type, a, b;
    int32_t immediate;
} VectorStep;

typedef struct VectorLoop {
    int shift; /* Log2 of a lane's bytes. */
    bool reduces;
    uint32_t stream_count, step_count;
    VectorStream streams[MOST_VECTOR_STREAMS];
    VectorStep steps[MOST_VECTOR_STEPS];
} VectorLoop;
