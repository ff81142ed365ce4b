/* Data flow over verified bytecode. Apart from subroutines_inline, it takes code that has no jsr. */
#pragma once

#include "classfile/classfile.h"

/* Returns code that does the same without jsr and ret, with its handlers and line numbers, or `code` itself if it has
 * none. So neither engine nor collector ever sees a return address. NULL if the result would not fit a method. */
const Bytecode *subroutines_inline(Arena *arena, const Constants *constants, const Bytecode *code);

/* A frame map is the interpreter's OopMap, also called a stack map or GC map: which slots the collector must visit just
 * before the instruction at `bci` runs. It is computed from the code, and has nothing to do with the StackMapTable. */
typedef struct {
    uint16_t stack_depth;
    /* Bit i for local i, and bit max_locals + i for operand i, if it holds a reference on every path. A local counts
     * even if it is never read again: programs rely on that to keep a lock file or a logger alive in main. */
    const uint64_t *bits;
} FrameMap;

typedef struct FrameMaps FrameMaps;

/* Analyses the method once. The result is compact, and lives in `arena`. */
const FrameMaps *frame_maps_compute(Arena *arena, const Constants *constants, const MemberInfo *method,
                                    const Bytecode *code);
/* `bits` has (max_locals + max_stack) / 64 + 1 words, and is what the result points to. */
FrameMap frame_maps_at(const FrameMaps *maps, int bci, uint64_t *bits);

/* Whether on every path each monitorexit undoes the latest monitorenter, and the method ends with none left. False
 * also where that cannot be shown. */
bool monitors_pair_up(const Constants *constants, const Bytecode *code);

/* A compiler gives each synchronized block a handler for any exception, which loads the lock from a local, unlocks it
 * and throws the exception again. */
enum { NO_LOCAL = -1 };
typedef struct {
    int lock_local;      /* NO_LOCAL if the handler does not start that way. */
    int exception_local; /* NO_LOCAL if the exception stays on the operand stack. */
    int after_unlock;    /* The bci that follows the monitorexit. */
    int rethrow_bci;     /* Of its athrow, or 0 if it does more than that. */
} UnlockHandler;
UnlockHandler handler_as_unlock(const Bytecode *code, const Handler *handler);

/* The text that says what was null at `bci`, as in JEP 358, or NULL if that instruction throws no such exception. */
const char *null_pointer_message(Arena *scratch, const Constants *constants, const MemberInfo *method,
                                 const Bytecode *code, int bci);
