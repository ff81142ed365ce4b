/* What the scenarios share. Each is a function that ends with status 0 if all went well. */
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)

#define CHECK(condition) \
    ((condition) ? (void)0 : (dprintf(STDERR_FILENO, "%s:%d: %s\n", __FILE__, __LINE__, #condition), _exit(99)))

/* The host finds it by its name. */
#define SCENARIO(name)                                                 \
    __attribute__((visibility("default"))) void scenario_##name(void); \
    void scenario_##name(void)

extern void *library;
extern JavaVM *vm;

/* With the options of the command line after these. */
jint try_to_create(const JavaVMOption *options, int count);
void create(void);
JNIEnv *attach(void);
bool guest(const char *method); /* Calls one of Guest's, and attaches for that. */
void on_thread(size_t stack_bytes, void *(*body)(void *));
void say(const char *text);
