# jni.h and jvmti.h come from an installed JDK. The binary runs under each supported release, whichever it is.

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-jdk
    OUTPUT_VARIABLE JDK_HOME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include_directories(SYSTEM ${JDK_HOME}/include ${JDK_HOME}/include/linux)
file(STRINGS ${JDK_HOME}/release JDK_VERSION REGEX "^JAVA_VERSION=")
string(REGEX MATCH "[0-9]+" JDK_RELEASE "${JDK_VERSION}")
