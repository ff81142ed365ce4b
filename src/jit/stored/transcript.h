/* The transcript of a compilation: a list of premises, each of which is one read of the VM's state with its result.
 * Only jit/queries/ calls the transcribe functions. They do nothing unless the code is to be stored. */
#pragma once

#include "classfile/opcodes.h"
#include "jit/compilation.h"

void transcript_begin(Compilation *c);
void transcript_abandon(Compilation *c); /* The code is not to be stored after all. */
void store_code(Compilation *c, const Code *code);

void transcribe_link(Compilation *c, MethodBody *body, const Instruction *instruction);
void transcribe_pool_class(Compilation *c, MethodBody *body, int index);
void transcribe_name(Compilation *c, Class *context, Class *type);
void transcribe_class(Compilation *c, Class *type);   /* It exists. */
void transcribe_state(Compilation *c, Class *type);   /* The code may count on its being initialized, if it is. */
void transcribe_version(Compilation *c, Class *type); /* The code counts on what its methods do. */

/* One of these follows the making of each OBJECT. `value` is that or a CONSTANT. */
void transcribe_mirror(Compilation *c, Class *type, const Node *value);
void transcribe_pool_object(Compilation *c, MethodBody *body, int index, const Node *value);
void transcribe_adapter(Compilation *c, MethodBody *body, const CallSite *site, const Node *appendix);
void transcribe_read(Compilation *c, const ObjectConstant *object, uint32_t offset, char letter, const Node *value);
void transcribe_element(Compilation *c, const ObjectConstant *array, int32_t index, const Node *value);
void transcribe_target(Compilation *c, const ObjectConstant *object, const Method *method);
