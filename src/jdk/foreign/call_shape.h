/* The shape of a call between Java and C: where each argument goes, and what happens around the call. Builtins, JNI
 * methods, downcalls and upcalls are all described in this way.
 *
 * Compiled code calls C through a stub that is generated from the shape (stub.c), and that becomes the method's
 * `entry`. A stub knows no method, function or class, so all methods of one shape share it, and it is never freed. */
#pragma once

#include "arch/register_file.h"
#include "classfile/names.h"
#include "jdk/jni/support.h"
#include "thread/compiled_frame.h"

typedef enum {
    FROM_INT, /* Or a narrower type. C gets it extended to 64 bits. */
    FROM_LONG,
    FROM_FLOAT,     /* Or a double. */
    FROM_REFERENCE, /* C gets a jobject. */
    FROM_SEGMENT,   /* An array or null, and an offset in the next slot. C gets their sum. */
    FROM_ENV,
    FROM_CLASS, /* That of a static method. */
} MoveSource;

typedef enum {
    TO_REGISTER,
    TO_STACK,
    TO_FUNCTION,      /* The address to call. */
    TO_RETURN_BUFFER, /* The address for a result that has several registers. */
    TO_ERRNO,         /* The address at which to store errno. */
} MoveTarget;

/* An upcall's moves go the other way. */
typedef struct {
    uint8_t source, target;
    char type;     /* Of the Java argument. JNI leaves it 0, so that more methods share a stub. */
    uint16_t slot; /* Of the Java argument. */
    int32_t place; /* A Register, or a byte offset in the stack's arguments. */
} Move;

#define MOST_MOVES (MAX_ARGUMENT_SLOTS + 4)

typedef struct CallShape {
    Move *moves;
    uint32_t move_count, stack_bytes;
    char result_type;
    uint8_t buffered_count; /* Registers that go to the return buffer. */
    int8_t buffered[MOST_RESULT_REGISTERS];
    bool is_jni;
    bool is_builtin;             /* It takes the arguments where the stub has stored them, so there are no moves. */
    bool is_critical;            /* The thread stays running, so no collection can start. */
    bool may_allocate, may_copy; /* See jdk/jni/native_memory.h. */
} CallShape;

static inline MoveSource move_source_of(char type) {
    return type == 'L' ? FROM_REFERENCE : type == 'J' ? FROM_LONG : type == 'F' || type == 'D' ? FROM_FLOAT : FROM_INT;
}

/* `moves` has room for MOST_MOVES. */
static inline void call_shape_add(CallShape *shape, Move move) {
    shape->moves[shape->move_count++] = move;
    if (move.target == TO_STACK) shape->stack_bytes = MAX(shape->stack_bytes, (uint32_t)move.place + sizeof(Slot));
}

/* NULL if there is none. */
static inline const Move *call_shape_find(const CallShape *shape, MoveTarget target) {
    for (uint32_t i = 0; i < shape->move_count; i++)
        if (shape->moves[i].target == target) return &shape->moves[i];
    return NULL;
}

static inline Register call_shape_result_register(const CallShape *shape) {
    return move_source_of(shape->result_type) == FROM_FLOAT ? FIRST_FLOAT_REGISTER : C_RESULT;
}

/* The JDK leaves room for a whole vector register. */
static inline int32_t return_buffer_offset(const CallShape *shape, int index) {
    return index * (register_is_float(shape->buffered[0]) ? 16 : 8);
}

/* C leaves the bits above a narrow value undefined. */
static inline Slot slot_from_c(char type, uint64_t bits) {
    switch (type) {
    case 'L': return slot_object(jni_object((jobject)bits));
    case 'Z': return slot_int((uint8_t)bits != 0);
    case 'B': return slot_int((int8_t)bits);
    case 'C': return slot_int((uint16_t)bits);
    case 'S': return slot_int((int16_t)bits);
    default: return slot_long((int64_t)bits);
    }
}

/* The lasting method that stands for all calls with this shape and these parameters.
 * Its kind is METHOD_DOWNCALL, and it has a copy of the shape. */
Method *call_shape_method(const CallShape *shape, const char *descriptor, bool is_static);

/* Gives a result of call_shape_method its stub, and returns that. In a full code cache it is the interpreter's. */
const void *call_shape_stub(Method *method);

void stub_generate(Assembler *a, const Method *method); /* stub.c */
