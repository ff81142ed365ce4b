/* Self-contained HTML pages. Each is its markup, then JSON from the caller, then its scripts: see pages/. */
#pragma once

#include "base/whole_file.h"

typedef enum { PAGE_REPORT, PAGE_STEPS, PAGE_PROFILE } Page;

void page_begin(Page page, FILE *out);
void page_end(Page page, FILE *out);

/* Every file that an option asks for at exit, a page or not, is written to `file->out` between these two. What it held
 * before stays if the writing fails, or if the program has never begun. Both then say so, and return false. */
bool exit_file_begin(WholeFile *file, const char *path);
bool exit_file_end(WholeFile *file, const char *path);
