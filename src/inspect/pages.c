#include "inspect/pages.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The build gives the assembler the folders of these files. Their pages are not touched until one is written. */
#define EMBED(name, file)                                                                                  \
    __asm__(".pushsection .rodata.pages, \"a\"\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection\n"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(shared_style, "page.css");
EMBED(shared_script, "page.js");
EMBED(chart_library, "d3.min.js");
EMBED(report_markup, "report.html");
EMBED(report_script, "report.js");
EMBED(steps_markup, "steps.html");
EMBED(steps_labels, "steps_labels.js");
EMBED(steps_script, "steps.js");
EMBED(profile_markup, "profile.html");
EMBED(profile_script, "profile.js");

static const struct {
    const char *markup, *labels, *script;
} parts[] = {
    [PAGE_REPORT] = {report_markup, "", report_script},
    [PAGE_STEPS] = {steps_markup, steps_labels, steps_script},
    [PAGE_PROFILE] = {profile_markup, "", profile_script},
};

#define CHART_LIBRARY_NOTICE "/* D3, copyright Michael Bostock, under the BSD 3-Clause licence: https://d3js.org */"

void page_begin(Page page, FILE *out) {
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
            "script-src 'unsafe-inline' 'unsafe-eval'\">\n"
            "<style>\n%s</style>\n%s<script id=\"data\" type=\"application/json\">\n",
            shared_style, parts[page].markup);
}

void page_end(Page page, FILE *out) {
    fputs("</script>\n", out);
    if (page == PAGE_REPORT) fprintf(out, "<script>\n" CHART_LIBRARY_NOTICE "\n%s\n</script>\n", chart_library);
    fprintf(out, "<script>\n%s%s%s</script>\n</html>\n", shared_script, parts[page].labels, parts[page].script);
}

const char *page_claim_file(const char *path) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return NULL;
    close(descriptor);
    return realpath(path, NULL);
}
