/* The JDK's lib/modules. Everything is read with pread, so no page of the file counts as resident memory.
 * Any thread may use an open image. */
#pragma once

#include "classfile/classfile.h"

typedef struct Jimage Jimage;

/* On failure returns NULL and sets `problem` to a constant text. */
Jimage *jimage_open(const char *path, const char **problem);
void jimage_close(Jimage *image);

/* Reads a resource such as "java/lang/Object.class" of a module such as "java.base" into `scratch`. If there is none,
 * data is NULL and so is `problem`; if it is there but is damaged or compressed, `problem` says so. */
Bytes jimage_read(const Jimage *image, Arena *scratch, const char *module, const char *name, const char **problem);

/* Where a resource is stored in the file, compressed or not. */
typedef struct {
    uint64_t offset, bytes;
} JimageRange;

JimageRange jimage_locate(const Jimage *image, Arena *scratch, const char *module, const char *name); /* Or zeros. */
Bytes jimage_read_range(const Jimage *image, Arena *scratch, JimageRange range);

/* The module that has a package such as "java/lang", or NULL. */
const char *jimage_package_module(const Jimage *image, Arena *scratch, const char *package, size_t length);

/* For going through all resources: the module and name of one of them, or false if its entry is damaged. */
uint32_t jimage_resource_count(const Jimage *image);
bool jimage_resource_name(const Jimage *image, Arena *scratch, uint32_t index, const char **module, const char **name);
