/* -XX:DumpLoadedClassList: the classes that the boot, platform and application loaders load, one on each line. */
#pragma once

void class_list_start(void); /* Before any class is loaded. */
