/* Self-contained HTML pages. Each is its markup, then JSON from the caller, then its scripts: see pages/. */
#pragma once

#include <stdio.h>

typedef enum { PAGE_REPORT, PAGE_STEPS, PAGE_PROFILE } Page;

void page_begin(Page page, FILE *out);
void page_end(Page page, FILE *out);

/* Checks at launch that a file can be written at exit, and leaves what it holds until then. Returns its absolute path
 * for good, or NULL with errno set. */
const char *page_claim_file(const char *path);
