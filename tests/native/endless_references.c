/* The native half of EndlessReferences.java. */
#include <jni.h>

#define MOST_REFERENCES 50000000

JNIEXPORT void Java_EndlessReferences_make(JNIEnv *env, jclass self, jboolean are_global) {
    for (int count = 0; count < MOST_REFERENCES; count++)
        if (!(are_global ? (*env)->NewGlobalRef : (*env)->NewLocalRef)(env, self)) return;
}
