#include "inspect/explain/progress.h"

#include "base/console.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

bool progress_is_wanted;
static bool is_shown;

void progress_show(const char *phase, size_t objects) {
    if (!progress_is_wanted || !isatty(STDERR_FILENO)) return;
    fprintf(console_errors(), ERASE_LINE "Tenure is %s: %zu million objects", phase, objects / 1000000);
    is_shown = true;
}

void progress_clear(void) {
    if (is_shown) fputs(ERASE_LINE, console_errors());
    is_shown = false;
}
