/* The VM's share in making a bundle, and in running from one or from an image of jlink. See docs/shipping.md. */
#pragma once

#include "vm/options.h"

/* Adds what jlink's --add-options has put into the image. False, after a message, if that is refused. */
bool bundling_add_image_options(OptionList *list, const JavaVMInitArgs *arguments);
/* Once the options are known. Under -XX:WriteLaunch it ends the process. */
void bundling_start(const char *java_home);
