/* The calls upward from the rooms that lie below model/hooks.h, and the calls out to a program that embeds the VM. */
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

/* Each may be NULL. */
typedef struct {
    /* memory/, for base/ledger.h. Settles the promises whose pages have been touched. It may not ask for memory. */
    void (*find_touched)(void);
    /* memory/. On the thread whose note has passed the ledger's line, which may hold any lock. */
    void (*overdrawn)(void);
    /* memory/. Before the ledger takes a new reading for a request. It may set the limit. */
    void (*check_limit)(void);

    /* vm/. The open archive of classes has turned out to be damaged or out of date. */
    void (*archive_damaged)(void);

    /* archiver/, in the run that saves a snapshot. A block of os_allocate has been made, resized or freed. Where there
     * is none before or after, that address is 0. */
    void (*block_changed)(uintptr_t old_start, void *start, size_t bytes);

    /* The embedder's, from the options "vfprintf", "exit" and "abort" of JNI_CreateJavaVM. */
    int (*host_print)(FILE *stream, const char *format, va_list arguments);
    void (*host_exit)(int status);
    void (*host_abort)(void);
} BaseHooks;

extern BaseHooks base_hooks;
