/* The overlay's bin/jshell. The JDK's own runs snippets in a second VM that it controls as a debugger does, and Tenure
 * has no JDWP. This script has them run in jshell's VM, which so must get the options meant for the second. */
#include "launcher/launcher.h"

const char jshell_script[] =
    "#!/bin/sh\n"
    "launcher=$(dirname \"$(readlink -f \"$0\")\")/" JSHELL_LAUNCHER "\n"
    "for word; do\n"
    "    case $word in --execution*) exec \"$launcher\" \"$@\" ;; esac\n"
    "done\n"
    "previous=\n"
    "for word; do\n"
    "    case $previous in\n"
    "    --class-path | -class-path | -c) word=--class-path=$word ;;\n"
    "    --module-path | --add-modules | --add-exports) word=$previous=$word ;;\n"
    "    -R) word=-R$word ;;\n"
    "    esac\n"
    "    case $word in\n"
    "    --add-exports=*=* | --class-path=* | --module-path=* | --add-modules=* | --enable-preview)\n"
    "        set -- \"$@\" \"-J$word\" ;;\n"
    "    --add-exports=*) set -- \"$@\" \"-J$word=ALL-UNNAMED\" ;;\n"
    "    -R?*) set -- \"$@\" \"-J${word#-R}\" ;;\n"
    "    esac\n"
    "    previous=$word\n"
    "done\n"
    "[ -z \"$CLASSPATH\" ] || set -- \"-J--class-path=$CLASSPATH\" \"$@\"\n"
    "exec \"$launcher\" -J--add-modules=ALL-DEFAULT --execution local \"$@\"\n";
