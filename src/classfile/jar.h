/* Jars on the boot path: zip files, with zip64 and with anything in front of them, such as a shell script.
 * An open jar is immutable, and any thread may use it. The last part serves jars that the JDK has opened. */
#pragma once

#include "classfile/classfile.h"

typedef struct Jar Jar;

/* On failure returns NULL and sets `problem` to a constant text. */
Jar *jar_open(const char *path, const char **problem);
void jar_close(Jar *jar);
/* Turns the jar into one that it holds uncompressed. If there is none, closes it and returns NULL. */
Jar *jar_enter(Jar *jar, const char *name);
/* For a jar that is seldom read: it keeps its directory but no descriptor, and cannot be read until it is resumed. */
void jar_suspend(Jar *jar);
bool jar_resume(Jar *jar, const char *path);
size_t jar_memory_bytes(const Jar *jar);

/* Reads an entry such as "a/B.class" into `scratch`. If there is none, data is NULL and so is `problem`; if it is
 * there but cannot be read, `problem` says why. */
Bytes jar_read(const Jar *jar, Arena *scratch, const char *name, const char **problem);
/* The entry's raw deflate stream. `data` is NULL unless it is there, compressed, and can be read. */
Bytes jar_read_deflated(const Jar *jar, Arena *scratch, const char *name);

/* An entry of a central directory. */
typedef struct {
    const char *name; /* Not terminated. */
    uint32_t next;    /* The place of the entry after it. */
    uint16_t name_length;
    bool is_deflated, is_stored; /* Neither, if it is encrypted or has another method. */
    uint64_t offset, packed_bytes, bytes;
} JarItem;

bool jar_item_at(Bytes directory, uint32_t place, JarItem *item); /* False if no whole entry starts there. */
/* Its bytes as the file has them, as a rule by one system call. `data` is NULL if they cannot be read. */
Bytes jar_item_read(int descriptor, Arena *scratch, const JarItem *item);
