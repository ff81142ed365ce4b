/* A compiled method: its machine code, and what the collector, the unwinder and deoptimization need to know about each
 * place where that code can stop. */
#pragma once

#include "model/method.h"

/* A bytecode position. One in an inlined method has the position of the call as its caller. */
typedef struct {
    MetaRef body; /* A MethodBody. */
    uint16_t bci;
    uint16_t caller; /* An index in Code.positions, or NO_POSITION. */
} Position;

#define NO_POSITION UINT16_MAX

/* Why compiled code gave a frame back to the interpreter, and whether compiling again can avoid it. */
#define TRAP_REASONS(X)                                                                \
    X(UNREACHED, true) /* The code had never run. */                                   \
    X(NULL_CHECK, true)                                                                \
    X(RANGE_CHECK, true)                                                               \
    X(CLASS_CHECK, true) /* A cast or an array store failed. */                        \
    X(ZERO_CHECK, true)                                                                \
    X(RECEIVER, true)     /* A class that the site had not seen. */                    \
    X(EXCEPTION, true)    /* One arrived where none had before. */                     \
    X(INTRINSIC, true)    /* A case that an intrinsic leaves to the Java code. */      \
    X(LOOP_CHECK, true)   /* A check that was moved out of a loop. */                  \
    X(LOOP_RANGE, true)   /* A loop's range checks, made for all its turns. */         \
    X(LOOP_COUNTER, true) /* A counter that might wrap, or is too large for an int. */ \
    X(LOOP_LENGTH, true)  /* A loop was too long to do without a poll. */              \
    X(LOOP_BRANCH, true)  /* A check that left a loop from under a condition. */       \
    X(LOOP_MEMORY, true)  /* Two arrays were one, or an early load had no element. */  \
    X(INTERPRET, false)   /* A linkage error, or another thread's class initialization. */

#define AS_REASON(name, ...) TRAP_##name,
typedef enum { TRAP_REASONS(AS_REASON) TRAP_REASON_COUNT } TrapReason;
#undef AS_REASON

typedef enum {
    SAFEPOINT_TRAP,    /* A failed guard. It has a state but no map: the frame is gone before anything can collect. */
    SAFEPOINT_UNWINDS, /* A call whose exception leaves the frame. */
    SAFEPOINT_LANDS,   /* A call whose exception goes to a landing pad. */
    SAFEPOINT_DEOPTIMIZES, /* A call whose exception the interpreter must handle. */
} SafepointKind;

typedef struct Safepoint {
    uint32_t pc;   /* The offset of the return address, or one more than that of an instruction that may fault. */
    uint32_t data; /* The offset in Code.data of a trap's state, or of a call's record. */
    uint16_t position;
    uint8_t kind : 7;
    bool is_linkable : 1; /* A call that can go straight to its callee: see jit/backend/direct_calls.h. */
    uint8_t reason;       /* Of a trap. For a call or a poll, whether the profile took it to be rare. */
} Safepoint;

/* Code.data is a stream of unsigned LEB128 numbers. A call's mask and slot bits are its OopMap, or stack map: they tell
 * the collector which registers and spill slots hold references. A state is what deoptimization reads.
 *
 *   call:   state, landing pad (for SAFEPOINT_LANDS), mask of registers with references, n, n bytes of slot bits;
 *           and, if the JDK has continuations, the other slots in use: n, n * (slot * 2 + whether it is 64 bits wide)
 *   state:  caller's state + 1 (or 0), position, Resumption, operand count, lock, n, n * (slot index, value)
 *   value:  payload * 4 + ValueTag; for VALUE_BITS the payload says whether the bits follow or are zero
 *   object: its class's index in Code.referents, array length, locks held, n, n * (offset, type letter, value)
 *
 * Last come the locations, and then their offset as 4 plain bytes. Each holds from its pc to that of the next:
 *
 *   location: distance from the last pc * 2 + whether the method changes, if so any position in that method, bci */
typedef enum {
    VALUE_LOCATION, /* A register number, or FIRST_SLOT_LOCATION plus a spill slot. */
    VALUE_BITS,
    VALUE_ROOT,    /* The index of a root slot in Code.referents. */
    VALUE_REMOVED, /* The offset of an object that was never allocated. */
} ValueTag;

/* A removed result of Integer.valueOf or its kin has a second field, at this offset, where no real one can be. It is
 * the JDK's array of the boxes that are shared, which starts with the one for least_cached_box. */
#define BOX_CACHE_OFFSET 0
static inline int least_cached_box(char letter) { return letter == 'C' ? 0 : -128; }

#define FIRST_SLOT_LOCATION SAVED_REGISTER_COUNT /* arch/calls.h */

/* How the interpreter goes on from a state. */
typedef enum {
    RESUME_AT,    /* Runs the instruction. */
    RESUME_AFTER, /* The invoke instruction is under way, and its arguments are gone. */
    RESUME_THROW, /* Throws the only operand at the instruction. */
} Resumption;

/* The word below a frame pointer keeps the return address of a frame that awaits deoptimization. Spill slots follow. */
static inline int32_t spill_slot_offset(uint32_t slot) { return -16 - 8 * (int32_t)slot; }

typedef enum { MODE_BASELINE, MODE_PROFILING, MODE_OPTIMIZED } CompileMode;

typedef enum {
    CODE_INSTALLED,
    CODE_RETIRED, /* Nothing enters it, but its frames may finish. */
    CODE_INVALID, /* An assumption has failed: its frames are deoptimized before they run again. */
} CodeState;

typedef enum {
    ASSUMES_TARGET,       /* Every concrete subclass of `type` selects `target` for `method`. */
    ASSUMES_NO_SUBCLASS,  /* `type` has no subclass. */
    ASSUMES_NO_FINALIZER, /* Neither `type` nor a subclass has one. */
    ASSUMES_CALL_SITE,    /* The java.lang.invoke.CallSite in `site` has the target in `site_target`. */
    ASSUMES_VERSION,      /* `type` is not redefined: the code has inlined a method of it. */
    ASSUMES_FINALS,       /* The static final fields of `type` keep their values. */
} AssumptionKind;

typedef struct Dependent {
    struct Dependent *next, **link; /* In the list of its class, or in that of all call sites. */
    Code *code;
    AssumptionKind kind;
    Class *type;
    union {
        struct {
            Method *method, *target;
        };
        struct {
            Ref *site, *site_target;
        };
    };
} Dependent;

/* Code for on-stack replacement (OSR) is entered at the loop header `osr_bci`. Ordinary code has this there. */
#define NO_OSR (-1)

struct Code {
    Code *next, **link; /* In the list of all code. */
    Code *next_osr;     /* Of the same method. */
    MethodBody *body;
    uint8_t *start;
    uint32_t bytes, metadata_bytes, frame_bytes, id;
    int32_t osr_bci;
    uint32_t traps;
    uint32_t work; /* An estimate of the operations in one call, without those of its callees. */
    uint8_t mode, state;
    bool has_countdown;
    bool is_thorough;           /* See CompileTask. */
    bool is_outdated;           /* It has trapped so often that new code has been asked for. */
    bool has_linked_callers;    /* Or has had. */
    bool is_on_stack;           /* Valid during a sweep. */
    bool has_old_profile;       /* It was optimized by an earlier run's counts: see engine/stale_profiles.h. */
    bool has_program_numbers;   /* That is why it was not stored. */
    bool lacks_program_numbers; /* It was stored in place of such code. */
    uint8_t samples;            /* Of such code: rises while it is found in places that were to be rare. */
    uint8_t sightings;          /* Of such code without a countdown: all its samples. */
    int32_t countdown_at_sweep; /* Of counting code: its counter when a sweep last looked. */

    uint32_t safepoint_count, position_count, data_bytes, dependent_count, root_count, class_count, referent_count;
    const Safepoint *safepoints; /* By rising pc. */
    const Position *positions;
    const uint8_t *data;
    Dependent *dependents;
    MetaRef *roots;   /* Root slots that it owns, each in the set of a lifetime that it mentions. */
    MetaRef *classes; /* One of each lifetime that it mentions and that can end. */
    const MetaRef *referents;
    struct FrameShape *shapes; /* See engine/frame_shapes.h. */
    Ref *keeper;               /* A weak root, or NULL: see code_keeper in engine/installed.h. */
};

static inline uint64_t read_number(const uint8_t **cursor) {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
}

const Safepoint *code_safepoint(const Code *code, const void *pc); /* NULL if there is none. */

/* Where any pc in the code comes from. It may be called from a signal handler. */
Position code_locate(const Code *code, const void *pc);

typedef struct {
    const uint8_t *state;
    const void *landing_pad;
    uint32_t register_mask, slot_bytes;
    const uint8_t *slot_bits;
} SafepointRecord;

SafepointRecord code_record(const Code *code, const Safepoint *safepoint);

typedef struct {
    ValueTag tag;
    uint64_t payload;
} StateValue;

/* One interpreter frame's worth of a state. */
typedef struct {
    const uint8_t *caller; /* NULL for the outermost. */
    const Position *position;
    Resumption resumption;
    uint32_t operand_count, value_count;
    StateValue lock;
    const uint8_t *values; /* Read each with read_number, for its index, and code_read_value. */
} StateRecord;

StateRecord code_read_state(const Code *code, const uint8_t *state);
StateValue code_read_value(const uint8_t **cursor);
