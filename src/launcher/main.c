#include <stdio.h>

int main(void) {
    fputs("tenure: the launcher is not built yet\n", stderr);
    return 1;
}
