/* The part of `tenure --help` that the VM prints, or the command itself when no VM can start. */
#pragma once

#define COMMAND_HELP                                                                                       \
    "Tenure's own options:\n"                                                                              \
    "    --explain[=short|FILE.html|FILE.json]\n"                                                          \
    "        At exit, say where the memory is and what holds it\n"                                         \
    "    --inspect[=FILE.html|FILE.json] [--seconds=N] PID\n"                                              \
    "        The same for a program that is running on Tenure; with --seconds, also what grows\n"          \
    "    --profile[=FILE.html|FILE.collapsed] [--by=cpu|wall|allocation|locks] [--rate=N] [--seconds=N]\n" \
    "        Say where the time and the allocation go; with --pid=PID, in a program that is running\n"     \
    "    --steps=FILE.html\n"                                                                              \
    "        Record the program's own bytecode, and write a page that steps through it\n"                  \
    "    --bundle=FOLDER [--replace] COMMAND LINE\n"                                                       \
    "        Run the program once, then write a folder that runs it without an installed JDK\n"            \
    "    --cache[=clear]\n"                                                                                \
    "        List or empty the start-up cache; TENURE_CACHE=DIR moves it, and =off turns it off\n"         \
    "    --home\n"                                                                                         \
    "        Print a JAVA_HOME whose tools run on Tenure\n"                                                \
    "    --prepare\n"                                                                                      \
    "        Make the JDK's part of the start-up cache for all users, as installing does\n"
