/* conf/NAME.options of a bundle: the command line of its application, with one word on each line. */
#pragma once

#include <stdbool.h>

/* As the JDK's launcher library lays out a list. */
typedef struct {
    char **items;
    unsigned long count, capacity;
} Words;

void words_add(Words *words, char *word);

/* An empty line parts the VM's options from the words that name the program. False if there is no such file. */
bool options_file_read(const char *path, const char *bundle, Words *options, Words *program);
