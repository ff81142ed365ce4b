/* From the options of JNI_CreateJavaVM and the environment to `flags` and `vm_info`. Start-up has one thread. */
#pragma once

#include "base/vector.h"

#include <jni.h>
#include <stdio.h>

/* Holds the options' text for good. */
extern Arena options_arena;

typedef struct {
    bool prints_version; /* -Xinternalversion */
    bool has_unknown;
} Options;

extern Options options;

void options_take_hooks(const JavaVMInitArgs *arguments); /* First, so that the embedder gets every message. */
/* False, after a message, if an option is refused. */
bool options_parse(const JavaVMInitArgs *arguments);

/* What follows serves the files that parse options. */
typedef enum { OPTION_TAKEN, OPTION_REFUSED, OPTION_UNKNOWN } OptionVerdict;

OptionVerdict option_refuse(const char *format, ...) PRINTF_LIKE(1, 2);
/* For a request that Tenure cannot meet, and without which the program still runs correctly. */
OptionVerdict option_warn(const char *option, const char *reason);
/* For an option that only tunes HotSpot. */
OptionVerdict option_ignore(const char *option);

typedef VECTOR(const char *) OptionList;

/* Returns NULL, or why it cannot. */
const char *option_file_read(const char *path, const char **text);
/* Options are separated by white space. Single or double quotes protect it, and are dropped. Where an option could
 * start, # starts a comment. False if the text is refused. */
bool option_text_split(OptionList *list, const char *text, const char *origin);
bool option_file_split(OptionList *list, const char *path);

OptionVerdict flag_option_parse(const char *option); /* Starts with -XX: */
const char *flag_option_nearest(const char *option); /* The known name that it most resembles, or NULL. */
OptionVerdict log_option_parse(const char *option);  /* Starts with -Xlog */

/* These two come once all options are known. */
void log_flags_apply(void); /* Those of Java 8. */
void compile_flags_apply(void);

/* Fills in the flags that follow from others. */
void flags_derive(void);
