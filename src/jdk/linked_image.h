/* jlink takes HotSpot from the JDK's jmods. When it runs on Tenure, as a command or inside jpackage or a build tool,
 * the VM has Tenure put into the image as soon as its files are written. */
#pragma once

#include "heap/handles.h"

/* `image` is jlink's own description of it. */
MAY_THROW bool linked_image_finish(Thread *t, Handle image);
