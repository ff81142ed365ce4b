#include "runtime/classes.h"

#include "model/well_known.h"

#include <string.h>

Class *boot_class(Thread *t, const char *name) {
    SCOPED_SYMBOL *symbol = symbol_intern(name, strlen(name));
    Class *type = TRY(hooks.load_class(t, boot_loader, symbol));
    return class_initialize(t, type) ? type : NULL;
}
