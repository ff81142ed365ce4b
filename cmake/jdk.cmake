# jni.h and jvmti.h come from the installed JDK 17.

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-jdk
    OUTPUT_VARIABLE JDK_HOME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include_directories(SYSTEM ${JDK_HOME}/include ${JDK_HOME}/include/linux)
