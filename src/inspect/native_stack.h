/* The native stack of a thread that is in a signal handler. Nothing here calls malloc, and all of it may fault. */
#pragma once

#include <stdio.h>
#include <ucontext.h>

#define MOST_NATIVE_FRAMES 64

typedef struct {
    int count;
    struct {
        const char *pc;
        void **fp;
    } frames[MOST_NATIVE_FRAMES]; /* The youngest first. */
} NativeStack;

/* What it has found before a fault stays valid. */
void native_stack_capture(const ucontext_t *context, NativeStack *stack);
/* With the name of the compiled method, or of the library and the function. */
void native_frame_print(FILE *out, const NativeStack *stack, int index);
/* Such as "inflate (libz.so.1)", or only the library if that does not name the function. */
void native_function_name(const void *pc, char *text, size_t capacity);
