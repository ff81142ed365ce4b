# jni.h and jvmti.h come from an installed JDK. The binary runs under each supported release, whichever it is.

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-jdk
    OUTPUT_VARIABLE JDK_HOME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include_directories(SYSTEM ${JDK_HOME}/include ${JDK_HOME}/include/linux)
file(STRINGS ${JDK_HOME}/release JDK_VERSION REGEX "^JAVA_VERSION=")
string(REGEX MATCH "[0-9]+" JDK_RELEASE "${JDK_VERSION}")

# Compiles the sources of a folder into `output`, which is installed beside the VM. Others depend on the class `main`.
function(add_java_classes folder output main)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.java)
    add_custom_command(OUTPUT ${output}/${main}.class
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${output}
        COMMAND ${JDK_HOME}/bin/javac -J-XX:TieredStopAtLevel=1 --release 17 -Xlint:all -encoding UTF-8 -d ${output} ${sources}
        DEPENDS ${sources})
    install(DIRECTORY ${output} DESTINATION ${VM_FOLDER})
endfunction()
