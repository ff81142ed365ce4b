/* Where this library's variables lie. */
#pragma once

/* Those that have a first value in the file come before those that start as zero. */
typedef struct {
    char *start, *zeros, *end;
} OwnVariables;

OwnVariables own_variables(void);
char *library_start(void); /* Its code and constants lie between this and its variables. */
