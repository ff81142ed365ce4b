/* --steps: records each instruction of the program's own classes, and writes a page that plays them at exit. */
#pragma once

#include "base/base.h"

/* Returns NULL, or why the file will not do. */
const char *steps_request(const char *file);
void steps_start(const char *class_path); /* Does nothing unless it was requested. */
bool steps_are_requested(void);

/* The running thread has written this to standard output or standard error. */
void steps_note_output(bool is_error, const char *bytes, size_t count);
