/* The forms in which a profile is written. The command and the VM both choose one by a file's name. */
#pragma once

#include <string.h>
#include <strings.h>

typedef enum { PROFILE_TABLE, PROFILE_PAGE, PROFILE_COLLAPSED, PROFILE_FORM_COUNT } ProfileForm;

#define PROFILE_FILE_ADVICE "its name must end in .html, or for collapsed stacks in .collapsed, .folded or .txt"

static inline const char *profile_form_name(ProfileForm form) {
    return form == PROFILE_PAGE ? "html" : form == PROFILE_COLLAPSED ? "collapsed" : "text";
}

/* `file` is NULL for the terminal. PROFILE_FORM_COUNT if its name fits no form. */
static inline ProfileForm profile_form_of(const char *file) {
    if (!file) return PROFILE_TABLE;
    const char *end = strrchr(file, '.') ?: "";
    if (strcasecmp(end, ".html") == 0) return PROFILE_PAGE;
    return strcasecmp(end, ".collapsed") == 0 || strcasecmp(end, ".folded") == 0 || strcasecmp(end, ".txt") == 0
               ? PROFILE_COLLAPSED
               : PROFILE_FORM_COUNT;
}
