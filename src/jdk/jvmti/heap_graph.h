/* The heap as JVMTI shows it: roots, and what each object refers to and holds. All of it runs at a safepoint. */
#pragma once

#include "jdk/jvmti/events.h"

typedef struct {
    jvmtiHeapReferenceKind kind;
    jvmtiHeapReferenceInfo info;
    Object *referrer; /* NULL for a root. */
} HeapEdge;

typedef struct HeapReader {
    /* Either may be NULL. A reference is never null. */
    void (*reference)(struct HeapReader *self, const HeapEdge *edge, Object *object);
    void (*primitive)(struct HeapReader *self, const HeapEdge *edge, jvalue value, char type);
    /* An object that is held in a way that JVMTI has no name for, but whose own references count. */
    void (*hidden)(struct HeapReader *self, Object *object);
    const Environment *environment;
    bool has_stopped;
    Table interface_fields; /* From a class to one more than the number of fields in its interfaces. */
} HeapReader;

void heap_graph_read_roots(HeapReader *reader);
void heap_graph_read_object(HeapReader *reader, Object *object);
