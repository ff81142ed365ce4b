#include "inspect/pages.h"

#include "base/console.h"
#include "inspect/launch.h"
#include "inspect/plain_text.h"

#include <sys/stat.h>

/* The build gives the assembler the folder of these files. Their pages are not touched until one is written. */
#define PART(file) ".incbin \"" file "\"\n"
#define EMBED(name, parts)                                                                     \
    __asm__(".pushsection .rodata.pages, \"a\"\n" #name ":\n" parts ".byte 0\n.popsection\n"); \
    extern const char name[] __attribute__((visibility("hidden")))

/* A page's script is page.js, its NAME_*.js by name, and then NAME.js. scripts/lint joins them in the same way. */
EMBED(shared_style, PART("page.css"));
EMBED(shared_script, PART("page.js"));
EMBED(report_markup, PART("report.html"));
EMBED(report_script, PART("report_charts.js") PART("report_labels.js") PART("report.js"));
EMBED(steps_markup, PART("steps.html"));
EMBED(steps_script, PART("steps_code.js") PART("steps_heap.js") PART("steps_labels.js") PART("steps_model.js")
                        PART("steps_notices.js") PART("steps_stacks.js") PART("steps_values.js") PART("steps.js"));
EMBED(profile_markup, PART("profile.html"));
EMBED(profile_script, PART("profile_labels.js") PART("profile.js"));

static const struct {
    const char *markup, *script;
} parts[] = {
    [PAGE_REPORT] = {report_markup, report_script},
    [PAGE_STEPS] = {steps_markup, steps_script},
    [PAGE_PROFILE] = {profile_markup, profile_script},
};

void page_begin(Page page, FILE *out) {
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
            "script-src 'unsafe-inline'\">\n"
            "<style>\n%s</style>\n%s<script id=\"data\" type=\"application/json\">\n",
            shared_style, parts[page].markup);
}

void page_end(Page page, FILE *out) {
    fprintf(out, "</script>\n<script>\n%s%s</script>\n</html>\n", shared_script, parts[page].script);
}

static bool complain(const char *path) {
    print_line(console_errors(), "Tenure cannot write %s: %m", path);
    return false;
}

bool exit_file_begin(WholeFile *file, const char *path) {
    struct stat old;
    if (launch_has_failed() && stat(path, &old) == 0 && old.st_size > 0) {
        print_line(console_errors(), "Tenure: the program has not run, so %s is left as it was.", path);
        return false;
    }
    return whole_file_begin(file, path) || complain(path);
}

bool exit_file_end(WholeFile *file, const char *path) { return whole_file_end(file) || complain(path); }
