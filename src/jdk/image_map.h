/* The mapping of lib/modules through which Java code reads it. */
#pragma once

#include "classfile/jimage.h"

/* Where in the file the bytes are; zeros unless they lie in that mapping. It does not touch them. */
JimageRange image_map_range(Bytes bytes);
