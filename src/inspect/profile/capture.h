/* A thread's stack at any instruction, even from a signal handler. Safepoints therefore do not bias a profile.
 *
 * The stack may be half built just then, so nothing read from it is trusted: a walk has a bound, writes only to its
 * own buffer, and is given up if it faults. */
#pragma once

#include "model/thread.h"

#include <ucontext.h>

#define MOST_CAPTURED_FRAMES 1024
#define MOST_C_FRAMES 48

typedef enum {
    IN_INTERPRETER,
    IN_BASELINE_CODE,
    IN_OPTIMIZED_CODE,
    IN_INLINED_CODE,
    IN_NATIVE_METHOD,
    IN_C, /* The VM's own code, or a library's. */
} Whereabouts;

typedef struct {
    union {
        struct {
            MetaRef method, body; /* A native method has no body. */
        };
        const void *pc; /* IN_C */
    };
    uint16_t bci;
    uint8_t whereabouts;
} CapturedFrame;

typedef struct {
    CapturedFrame *frames; /* The youngest first. */
    int count, capacity;
    bool is_cut; /* There are older ones. */
} CapturedStack;

/* The thread is the caller or is stopped. */
void capture_stopped(const Thread *t, CapturedStack *stack);
/* Of the calling thread, which need not be attached. It may fault. */
void capture_interrupted(const ucontext_t *context, CapturedStack *stack);

/* Runs a function that captures or reads a stack. False if that has faulted. */
bool capture_try(void (*work)(void *argument), void *argument);
/* For the handler of faults. It does not return if the fault is within capture_try. */
void capture_give_up(void);
