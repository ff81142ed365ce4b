/* The sizes of the parts of a ClassFile that do not state their own. */
#pragma once

#include "classfile/classfile.h"

size_t attributes_bytes(Attributes attributes);
size_t bytecode_bytes(const Bytecode *code);
