/* The saved module graph: a header, then one array for each of its lists. Items name each other by index. */
#pragma once

#include "archiver/module_graph.h"
#include "classfile/archive.h"
#include "model/bindings.h"

typedef uint32_t Text; /* An offset in `texts`; 0 for none. */
typedef uint16_t Index;

#define GRAPH_WORD_BYTES sizeof(Ref)
#define HASH_WORD (offsetof(Object, hash) / GRAPH_WORD_BYTES)

typedef enum {
    NODE_INSTANCE,
    NODE_ARRAY,  /* `detail` is its length. */
    NODE_STRING, /* Interned; `detail` is a Text. */
    NODE_STATIC, /* Not saved, as a class keeps it in a final field: `type` is that class, and `detail` a Place. */
} NodeKind;

typedef struct {
    Index field;
    Index element; /* 0 for the field's own value, else one more than an index in the array that it has. */
} Place;

typedef struct {
    uint16_t kind;
    Index type;
    union {
        uint32_t detail;
        Place place;
    };
} Node;

/* The words of an object that are not zero, but for its class and length. */
typedef struct {
    Index node, word;
    uint32_t value;
} Value;

typedef struct {
    Index node, word, target;
} Edge;

typedef struct {
    Text name, version, location;
    Index node, package_count; /* Its packages follow those of the module before it. */
    uint16_t is_open, reads_all_unnamed;
} SavedModule;

typedef struct {
    Text name;
    uint16_t is_exported, is_exported_to_unnamed;
} SavedPackage;

/* The module reads another, or a package is exported to it. */
typedef struct {
    Index module, target;
    uint16_t is_package;
} Grant;

#define GRAPH_LISTS(X)                                                    \
    X(ArchiveSource, sources) /* The classes that have made the graph. */ \
    X(Text, types)                                                        \
    X(Node, nodes)                                                        \
    X(Value, values)                                                      \
    X(SavedModule, modules)                                               \
    X(SavedPackage, packages)                                             \
    X(Edge, edges)                                                        \
    X(Grant, grants)                                                      \
    X(char, texts)

/* The static fields that the JDK expects the VM to fill. Their values are the first nodes. */
static const Binding graph_roots[] = {ArchivedClassLoaders_root, ArchivedBootLayer_root};

#define AS_COUNT(Type, name) uint32_t name;
typedef struct __attribute__((aligned(8))) {
    GRAPH_LISTS(AS_COUNT)
} GraphHeader;
#undef AS_COUNT

static inline const char *graph_text(const char *texts, Text text) { return text ? texts + text : NULL; }
