#include "classfile/descriptor.h"

#include <string.h>

const char *primitive_name(char type) {
    switch (type) {
    case 'Z': return "boolean";
    case 'B': return "byte";
    case 'C': return "char";
    case 'S': return "short";
    case 'I': return "int";
    case 'J': return "long";
    case 'F': return "float";
    case 'D': return "double";
    case 'V': return "void";
    default: return NULL;
    }
}

static const char *wider_types(char type) {
    switch (type) {
    case 'B': return "SIJFD";
    case 'S':
    case 'C': return "IJFD";
    case 'I': return "JFD";
    case 'J': return "FD";
    case 'F': return "D";
    default: return "";
    }
}

bool type_widens_to(char from, char to) { return strchr(wider_types(from), to) != NULL; }
