/* The JDK's modules that a run may be without. The VM adds some to the boot layer when a tool needs them. A bundle
 * lacks some altogether, and a run that needs one of those is told how to get it. */
#pragma once

#include "model/thread.h"

MAY_THROW bool optional_module_load(Thread *t, const char *module);

/* Takes a bundle's list of what it lacks, which bundler/RuntimeImage.java writes. The text is changed and kept. */
void optional_modules_watch(char *absent);
/* Says that `need` needs the module, if this is a bundle that lacks it. */
void optional_module_require(const char *module, const char *need);
