/* --steps: records each instruction of the program's own classes, and writes a page that plays them at exit. */
#pragma once

/* Returns NULL, or why the file will not do. */
const char *steps_request(const char *file);
void steps_start(const char *class_path); /* Does nothing unless it was requested. */
