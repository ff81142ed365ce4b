/* What tools can ask of a running VM. The table of commands is in vm/tools.c. */
#pragma once

#include "model/thread.h"

#include <stdio.h>

typedef struct {
    Thread *thread;
    FILE *out;      /* A stream in memory, so it may be written at a safepoint. */
    Arena *scratch; /* Lasts as long as the request. */
    /* The words after a jcmd command's name, or the three arguments of an operation, which may be empty. */
    const char *const *words;
    int word_count;
} Request;

typedef enum {
    COMMAND_IS_OPERATION = 1,   /* Named by the attach protocol itself, as "load" is, and not by a line of jcmd. */
    COMMAND_RUNS_JAVA = 2,      /* Its thread needs a java.lang.Thread. The others work on a full heap. */
    COMMAND_IS_NOT_FOR_JMX = 4, /* It writes files, runs code or opens ports, which a remote client must not ask for. */
} CommandTraits;

typedef struct {
    const char *name;
    /* It runs inside a handle scope. False is failure: `out` says why, or an exception is pending. */
    MAY_GC bool (*run)(const Request *request);
    const char *usage; /* Of the words. NULL: there may be none. Not for operations. */
    const char *summary;
    CommandTraits traits;
} Command;

void commands_install(const Command *table, size_t count);
void commands_allow_java(void); /* Once the class library has started. Until then, commands that need it wait. */
const Command *command_at(size_t index); /* NULL past the last. */
const Command *command_find(const char *name, bool is_operation);

/* Both leave no exception pending. */
MAY_GC bool command_run(const Command *command, const Request *request);
MAY_GC bool command_run_line(Thread *t, const char *line, FILE *out);

/* Prints a line and returns false. */
bool request_refuse(const Request *request, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether a word is `option` or `option`=true. */
bool request_has(const Request *request, const char *option);
/* Refuses the first word that is neither one of the `options`, which end with NULL, nor that with =true or =false. */
bool request_allows_only(const Request *request, const char *const *options);

MAY_GC bool command_jcmd(const Request *request); /* The operation that carries jcmd's lines. */
bool command_help(const Request *request);
